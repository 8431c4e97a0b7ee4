package headroom_test

import (
	"go/build"
	"runtime"
	"testing"

	. "github.com/onsi/gomega"

	"assay.dev/assay/internal/headroom"
)

func TestStartsBeforeTheLibraries(t *testing.T) {
	NewWithT(t).Expect(build.ImportDir(".", 0)).To(HaveField("Imports", BeEmpty()))
}

func TestReleaseGivesTheRoomBack(t *testing.T) {
	live := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := live()
	headroom.Release()
	NewWithT(t).Expect(before - live()).To(BeNumerically("~", 16<<20, 1<<20))
}
