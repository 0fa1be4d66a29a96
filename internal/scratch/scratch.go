// Package scratch lends temporary memory, so that warm calls allocate nothing.
package scratch

import (
	"sync"
	"unsafe"
)

// A Buffer hands out slices that are valid until Release.
type Buffer struct {
	memory []cacheLine
	used   int
}

type cacheLine [8]uint64

var pool = sync.Pool{New: func() any { return new(Buffer) }}

// Get returns an empty Buffer.
func Get() *Buffer { return pool.Get().(*Buffer) }

// Release gives b back.
func (b *Buffer) Release() {
	b.used = 0
	pool.Put(b)
}

// Take returns n elements with arbitrary contents. T must hold no pointers.
func Take[T any](b *Buffer, n int) []T {
	var element T
	const lineSize = int(unsafe.Sizeof(cacheLine{}))
	lines := n*int(unsafe.Sizeof(element))/lineSize + 1
	if b.used+lines > len(b.memory) {
		// Earlier slices keep the old memory. Next time, all will fit in the new.
		b.memory = make([]cacheLine, max(b.used+lines, minimumLines))
	}
	b.used += lines
	return unsafe.Slice((*T)(unsafe.Pointer(&b.memory[b.used-lines])), n)
}

// Repeat returns n elements that are row over and over. A row that is nil or long enough is returned as it is.
func Repeat[T any](b *Buffer, row []T, n int) []T {
	if row == nil || n <= len(row) {
		return row
	}
	all := Take[T](b, n)
	for filled := copy(all, row); filled < n; filled *= 2 {
		copy(all[filled:], all[:filled])
	}
	return all
}

// minimumLines covers most uses, and is enough for the allocator to align to a page.
const minimumLines = 1024
