// Package headroom tells how much more memory the process may use. Go cannot recover from a failed
// allocation, so a command that sizes its work from its input asks first, and refuses what cannot fit.
//
// Sizes are in bytes. They are floats, since the size of a job that is refused may overflow an integer.
package headroom

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// A limit is the most memory that Go's runtime should hold.
type limit struct {
	bytes  float64
	source string // what sets it, as the end of a sentence
}

// systemLimit is the lowest of the limits that the system sets.
var systemLimit = sync.OnceValue(func() limit {
	limits := append(processLimits(), limit{0.8 * math.MaxInt, "in the address space"})
	const share = 0.8 // other processes need the rest
	if bytes, err := memlimit.FromSystem(); err == nil {
		limits = append(limits, limit{share * float64(bytes), "on this machine"})
	}
	if bytes, err := memlimit.FromCgroup(); err == nil {
		limits = append(limits, limit{share * float64(bytes), "in this container"})
	}
	return slices.MinFunc(limits, func(a, b limit) int { return cmp.Compare(a.bytes, b.bytes) })
})

func currentLimit() limit {
	if bytes := float64(debug.SetMemoryLimit(-1)); bytes < math.Floor(systemLimit().bytes) {
		return limit{bytes, "under GOMEMLIMIT"}
	}
	return systemLimit()
}

// Enforce makes the garbage collector keep the heap within the limit. A program calls it
// first in main, since under "ulimit -v" it may start the program again.
func Enforce() {
	shareMallocArenas()
	const least = 32 << 20 // with less, even a small job would do little but collect garbage
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), int64(max(systemLimit().bytes, least))))
}

// Free returns how many more bytes the process may use. It collects garbage first.
func Free() float64 {
	runtime.GC()
	return freeNow()
}

func freeNow() float64 {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return max(currentLimit().bytes-float64(m.Sys-m.HeapIdle), 0)
}

// Check returns an error unless the process may use that many more bytes. The error is a sentence whose
// subject is job, as in "the table needs about 1.2 GB of memory, and only 600 MB is free under ulimit -v".
func Check(job string, bytes float64) error {
	if bytes < 1<<20 || bytes <= freeNow()/4 { // not worth a collection
		return nil
	}
	if free := Free(); bytes > free {
		return fmt.Errorf("%s needs about %s of memory, and only %s is free %s", job, Format(bytes), Format(free), currentLimit().source)
	}
	return nil
}

// Format spells a size as 120 MB or 1.25 GB.
func Format(bytes float64) string {
	switch {
	case bytes < 999.5e6:
		return fmt.Sprintf("%.0f MB", bytes/1e6)
	case bytes < 100e9:
		return fmt.Sprintf("%.3g GB", bytes/1e9)
	}
	return fmt.Sprintf("%.0f GB", bytes/1e9)
}
