package memory

import "unsafe"

const hugePageSize = 2 << 20

// MakeHuge is make([]T, n), on huge pages where the system offers them. They take
// fewer page faults and TLB misses. T must hold no pointers.
//
// Each huge page that starts inside the slice is used, even if it runs past the end. A model's
// matrices are a few megabytes each and follow one another in the heap, so the next gets the rest.
// A slice of many pages gains too little from its last one to risk that rest going unused.
func MakeHuge[T any](n int) []T {
	const leastSize, manyPages = hugePageSize / 4, 16 * hugePageSize
	s := make([]T, n)
	start := unsafe.Pointer(unsafe.SliceData(s))
	bytes := unsafe.Slice((*byte)(start), uintptr(n)*unsafe.Sizeof(s[0]))
	if skip := int(-uintptr(start) % hugePageSize); len(bytes) >= leastSize && skip < len(bytes) {
		if bytes = bytes[skip:]; len(bytes) >= manyPages {
			bytes = bytes[:len(bytes)/hugePageSize*hugePageSize]
		}
		useHugePages(bytes)
	}
	return s
}
