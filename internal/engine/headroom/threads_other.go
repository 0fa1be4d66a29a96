//go:build !linux || !cgo

package headroom

// Go's own threads take their stacks from the heap, and no C library reserves memory for them.
const threadBytes = 0

func shareMallocArenas() {}
