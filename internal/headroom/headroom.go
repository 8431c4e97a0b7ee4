// Package headroom puts off garbage collection until main begins.
//
// The libraries' inits allocate 11 MB, and Go would collect four times on the way, for a quarter of a start's
// CPU. This package starts before the costly ones, as long as it imports nothing more.
package headroom

import "runtime/debug"

var usual = debug.SetGCPercent(-1)

// End turns collection on again, at the pace that GOGC asks for. Only package main may import this package, and must call it.
func End() { debug.SetGCPercent(usual) }
