//go:build unix

package testkit

import (
	"runtime/debug"
	"testing"
	"unsafe"
)

func TestGuardedFaultsJustOutside(t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	s := Guarded[byte](t, 5000)
	for offset, want := range map[int]bool{-1: true, 0: false, len(s) - 1: false, len(s): true} {
		func() {
			defer func() {
				if faulted := recover() != nil; faulted != want {
					t.Errorf("byte %d of %d faulted: %t", offset, len(s), faulted)
				}
			}()
			*(*byte)(unsafe.Add(unsafe.Pointer(&s[0]), offset)) = 1
		}()
	}
}
