//go:build unix

package testkit

import (
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Guarded returns at least n elements, between two guard pages, so that any access
// outside the slice faults. T must hold no pointers, and its size must divide the page
// size. The memory is freed when the test ends.
func Guarded[T any](tb testing.TB, n int) []T {
	tb.Helper()
	page, element := os.Getpagesize(), int(unsafe.Sizeof(*new(T)))
	size := (n*element/page + 1) * page
	all, err := unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := unix.Munmap(all); err != nil {
			tb.Error(err)
		}
	})
	if err := unix.Mprotect(all[page:page+size], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		tb.Fatal(err)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&all[page])), size/element)
}
