package cli

import (
	"os"
	"runtime/debug"
)

// ballast is never written, so it takes no real memory. It counts as live heap,
// which spares a small run most collections, while a large run still grows only
// to twice what it holds, as it would not with a higher GOGC.
var ballast []byte

// relaxCollector leaves the collector alone if the user has tuned it.
func relaxCollector() {
	if !isCollectorTuned() && ballast == nil {
		ballast = make([]byte, 96<<20)
	}
}

// tightenCollector is for a command that holds two outputs, and would otherwise grow to
// four times the size of one. It returns the function that undoes it.
func tightenCollector() (undo func()) {
	if isCollectorTuned() {
		return func() {}
	}
	before := debug.SetGCPercent(50)
	return func() { debug.SetGCPercent(before) }
}

func isCollectorTuned() bool { return os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" }
