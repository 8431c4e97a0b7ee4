package headroom_test

import (
	"runtime"
	"testing"

	. "github.com/onsi/gomega"

	"assay.dev/assay/internal/headroom"
)

// garbage makes each allocation reach the heap.
var garbage []byte

func TestCollectionWaitsForEnd(t *testing.T) {
	collections := func() uint32 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for range 64 {
			garbage = make([]byte, 1<<20)
		}
		runtime.KeepAlive(garbage)
		runtime.ReadMemStats(&after)
		return after.NumGC - before.NumGC
	}
	g := NewWithT(t)
	g.Expect(collections()).To(BeZero())
	headroom.End()
	g.Expect(collections()).NotTo(BeZero())
}
