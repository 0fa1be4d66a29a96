package memory

import "unsafe"

// MakeHuge is make([]T, n), on huge pages where the system has them. They fault in
// sooner, and stream faster.
func MakeHuge[T any](n int) []T {
	const pageSize = 2 << 20
	s := make([]T, n)
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(n)*unsafe.Sizeof(s[0]))
	skip := int(-uintptr(unsafe.Pointer(unsafe.SliceData(s))) % pageSize)
	if pages := (len(bytes) - skip) / pageSize; pages > 0 {
		advise(bytes[skip:][:pages*pageSize])
	}
	return s
}
