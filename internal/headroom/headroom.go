// Package headroom puts off garbage collection while the program starts.
//
// The libraries allocate 11 MB before main, and Go would collect four times on the way, for a quarter of the
// start's CPU. Their inits run before any code that could call debug.SetGCPercent, but after this package,
// as long as it imports nothing.
package headroom

// ballast is never touched, so it takes no memory. The collector counts it as live, and waits for the heap to double.
// Twice as much would also cover the loading of manifests, but add 15 MiB to an eval's peak.
var ballast = make([]byte, 16<<20)

// Release lets the next collection set the usual pace again.
func Release() { ballast = nil }
