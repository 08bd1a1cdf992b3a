package cli

import (
	"os"
	"runtime/debug"
)

// tuneForOneShot trades memory for speed: parsing allocates some 90 times its input, and
// little of that lives. Near the limit the collector works harder, so a run fits in 2 GiB.
func tuneForOneShot() {
	setGCPercent(400)
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(1 << 30)
	}
}

// tuneForServer keeps the heap close to what is live, since a server stays all day.
func tuneForServer() { setGCPercent(75) }

func setGCPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
