package memory

import "unsafe"

const hugePageSize = 2 << 20

// MakeHuge is make([]T, n), on huge pages where the system offers them. They take
// fewer page faults and TLB misses. T must hold no pointers.
func MakeHuge[T any](n int) []T {
	s := make([]T, n)
	start := unsafe.Pointer(unsafe.SliceData(s))
	bytes := unsafe.Slice((*byte)(start), uintptr(n)*unsafe.Sizeof(s[0]))
	skip := int(-uintptr(start) % hugePageSize)
	if pages := (len(bytes) - skip) / hugePageSize; pages > 0 {
		useHugePages(bytes[skip:][:pages*hugePageSize])
	}
	return s
}
