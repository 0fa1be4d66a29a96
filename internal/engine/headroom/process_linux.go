package headroom

import (
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// processLimits returns what "ulimit -v" and "ulimit -d" leave for Go's heap. They count
// mappings, used or not, and the runtime's own tables reserve 1.2 GB of addresses.
func processLimits() (limits []limit) {
	var allPages, dataPages, other float64
	if statm, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(statm), &allPages, &other, &other, &other, &other, &dataPages)
	}
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	// The runtime will start more threads, and map more tables.
	reserve := float64(runtime.GOMAXPROCS(0)+1)*threadBytes + 8<<20
	add := func(resource int, pages, step float64, source string) {
		if bytes, ok := resourceLimit(resource); ok {
			// The collector's limit is soft, and free memory may lie in pieces that are too small to use.
			const share = 0.9
			left := bytes - pages*float64(os.Getpagesize()) - step - reserve
			limits = append(limits, limit{float64(m.Sys) + share*max(left, 0), source})
		}
	}
	// The heap reserves addresses 64 MiB at a time, and makes them writable 4 MiB at a time.
	add(unix.RLIMIT_AS, allPages, 64<<20, "under ulimit -v")
	add(unix.RLIMIT_DATA, dataPages, 4<<20, "under ulimit -d")
	return limits
}

func resourceLimit(resource int) (bytes float64, ok bool) {
	var r unix.Rlimit
	err := unix.Getrlimit(resource, &r)
	return float64(r.Cur), err == nil && r.Cur != unix.RLIM_INFINITY
}
