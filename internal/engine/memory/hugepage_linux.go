package memory

import (
	"bytes"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// hugePagesOnRequest reports whether the system gives huge pages to programs that ask. In its
// other modes, "always" and "never", there is nothing to ask for.
var hugePagesOnRequest = sync.OnceValue(func() bool {
	modes, _ := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled")
	return bytes.Contains(modes, []byte("[madvise]"))
})

// useHugePages moves zeroed, aligned memory to huge pages. The memory is part of the program's
// heap, so this uses MADV_COLLAPSE: MADV_HUGEPAGE would leave a mark that outlasts the slice.
// The kernel refuses before Linux 6.1, and under GODEBUG=disablethp=1; the pages then stay small.
func useHugePages(zeroed []byte) {
	if !hugePagesOnRequest() {
		return
	}
	for first := 0; first < len(zeroed); first += hugePageSize {
		zeroed[first] = 0 // the kernel collapses only a range that has a page already
	}
	_ = unix.Madvise(zeroed, unix.MADV_COLLAPSE)
}
