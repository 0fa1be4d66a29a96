package memory

import (
	"sync"
	"unsafe"
)

// A Scratch hands out slices that are valid until Release.
type Scratch struct {
	memory []cacheLine
	used   int
	large  *largeBlock // a list of those that it has taken
}

type cacheLine [8]uint64

var pool = sync.Pool{New: func() any { return new(Scratch) }}

// Borrow returns an empty Scratch.
func Borrow() *Scratch { return pool.Get().(*Scratch) }

// Release gives b back.
func (b *Scratch) Release() {
	b.used = 0
	if b.large != nil {
		b.releaseLarge()
	}
	pool.Put(b)
}

// Take returns n elements with arbitrary contents. T must hold no pointers.
func Take[T any](b *Scratch, n int) []T {
	var element T
	const lineSize = int(unsafe.Sizeof(cacheLine{}))
	lines := n*int(unsafe.Sizeof(element))/lineSize + 1
	if b.used+lines > len(b.memory) {
		if lines >= largeLines {
			return unsafe.Slice((*T)(b.takeLarge(lines)), n)
		}
		// Earlier slices keep the old memory. Next time, all will fit in the new.
		b.memory = make([]cacheLine, max(b.used+lines, minimumLines))
	}
	b.used += lines
	return unsafe.Slice((*T)(unsafe.Pointer(&b.memory[b.used-lines])), n)
}

// Repeat returns n elements that are row over and over. A row that is nil or long enough is returned as it is.
func Repeat[T any](b *Scratch, row []T, n int) []T {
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
