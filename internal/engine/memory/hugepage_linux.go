package memory

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// hugePagesOnRequest reports whether the system gives huge pages only to programs that ask, and the
// user allows Go's heap to have them. In the modes "always" and "never" there is nothing to ask for.
func hugePagesOnRequest() bool {
	modes, _ := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled")
	return bytes.Contains(modes, []byte("[madvise]")) && !slices.Contains(strings.Split(os.Getenv("GODEBUG"), ","), "disablethp=1")
}

// useHugePages faults in zeroed, aligned memory as huge pages. It is part of the program's heap, which
// will reuse it, so the request is withdrawn at once: the pages stay, and later faults get small ones.
// MADV_COLLAPSE would need no withdrawing, but zeroes every page on one thread under a lock.
func useHugePages(zeroed []byte) {
	if !hugePagesOnRequest() || syscall.Madvise(zeroed, syscall.MADV_HUGEPAGE) != nil {
		return
	}
	const timeToZero = 50 * time.Microsecond
	pages := len(zeroed) / hugePageSize
	parallel.For(pages, time.Duration(pages)*timeToZero, func(page int) { zeroed[page*hugePageSize] = 0 })
	_ = syscall.Madvise(zeroed, syscall.MADV_NOHUGEPAGE) // it cannot fail on a range that was just advised
}
