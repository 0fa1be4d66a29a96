//go:build !unix

package testkit

import "testing"

// Guarded returns n elements of ordinary memory: only Unix systems get guard pages.
func Guarded[T any](_ testing.TB, n int) []T { return make([]T, n) }
