package memory

import "unsafe"

// An Extent is the memory of a slice.
type Extent struct{ start, size uintptr }

// ExtentOf returns the extent of s.
func ExtentOf[T any](s []T) Extent {
	return Extent{uintptr(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s)) * unsafe.Sizeof(s[0])}
}

// Overlaps reports whether a and b have a byte in common.
func (a Extent) Overlaps(b Extent) bool {
	return a.start < b.start+b.size && b.start < a.start+a.size && a.size > 0 && b.size > 0
}

// CheckOutput panics unless out is either in or apart from it.
func CheckOutput(out, in Extent) {
	if out != in && out.Overlaps(in) {
		panic("ogive: an output partly overlaps an input")
	}
}
