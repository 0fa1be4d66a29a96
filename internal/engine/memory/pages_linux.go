package memory

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// hugePagesOnRequest reports whether the system gives huge pages only to programs that ask, and the
// user allows Go's heap to have them. In the modes "always" and "never" there is nothing to ask for.
func hugePagesOnRequest() bool {
	modes, _ := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled")
	return bytes.Contains(modes, []byte("[madvise]")) && !slices.Contains(strings.Split(os.Getenv("GODEBUG"), ","), "disablethp=1")
}

// useHugePages faults in zeroed memory, which starts a huge page, as such pages. It is part of the program's heap, which
// will reuse it, so the request is withdrawn at once: the pages stay, and later faults get small ones.
// MADV_COLLAPSE would need no withdrawing, but zeroes every page on one thread under a lock.
func useHugePages(zeroed []byte) {
	pages := (len(zeroed) + hugePageSize - 1) / hugePageSize
	// The last page may reach past the slice. Advice does not change what memory holds.
	advise := func(advice uintptr) bool {
		_, _, errno := syscall.Syscall(syscall.SYS_MADVISE, uintptr(unsafe.Pointer(&zeroed[0])), uintptr(pages)*hugePageSize, advice)
		return errno == 0
	}
	if !hugePagesOnRequest() {
		return
	}
	defer advise(syscall.MADV_NOHUGEPAGE)
	if advise(syscall.MADV_HUGEPAGE) {
		const timeToZero = 50 * time.Microsecond
		parallel.For(pages, time.Duration(pages)*timeToZero, func(page int) { zeroed[page*hugePageSize] = 0 })
	}
}

// returnToSystem frees the pages of garbage now, and not when the collector gets to it.
func returnToSystem(garbage []cacheLine) {
	all := unsafe.Slice((*byte)(unsafe.Pointer(&garbage[0])), uintptr(len(garbage))*unsafe.Sizeof(garbage[0]))
	page := os.Getpagesize()
	all = all[min(int(-uintptr(unsafe.Pointer(&all[0]))%uintptr(page)), len(all)):]
	_ = syscall.Madvise(all[:len(all)/page*page], syscall.MADV_DONTNEED) // if it fails, they go later
}
