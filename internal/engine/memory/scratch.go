package memory

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// A Scratch hands out slices that are valid until Release. They come from 256 KiB of its own,
// and after that from the blocks that all share.
type Scratch struct {
	own, unused []cacheLine
	blocks      *block // a list of those that it has taken
	id          int
}

type cacheLine [8]uint64

const ownLines = 4096

var (
	lastID    atomic.Int32
	scratches = sync.Pool{New: func() any { return &Scratch{own: make([]cacheLine, ownLines), id: int(lastID.Add(1))} }}
)

// Borrow returns an empty Scratch. One that is never released, as after a panic, is only garbage.
func Borrow() *Scratch {
	b := scratches.Get().(*Scratch)
	b.unused = b.own
	return b
}

// Release gives b back.
func (b *Scratch) Release() {
	if b.blocks != nil {
		spare.put(b.blocks)
		b.blocks, b.unused = nil, nil
	}
	scratches.Put(b)
}

// Take returns n elements with arbitrary contents. T must hold no pointers.
func Take[T any](b *Scratch, n int) []T { return take[T](b, n, ownLines) }

// TakeRows is Take for the rows that a layer keeps while it calls others. More than a few come from the shared
// blocks. Otherwise, texts of many lengths would fill a Scratch for each level of calls on each processor.
func TakeRows(b *Scratch, rows, width int) []float32 {
	if rows == 1 {
		return Take[float32](b, width)
	}
	return take[float32](b, rows*width, ownLines/8)
}

func take[T any](b *Scratch, n, mostOwnLines int) []T {
	var element T
	const lineSize = int(unsafe.Sizeof(cacheLine{}))
	lines := n*int(unsafe.Sizeof(element))/lineSize + 1
	memory := b.unused
	if lines <= min(len(memory), mostOwnLines) {
		b.unused = memory[lines:]
	} else {
		memory = b.takeBlock(lines)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[0])), n)
}

// takeBlock takes at least this many lines. If they are few, later slices get the rest of the block.
func (b *Scratch) takeBlock(lines int) []cacheLine {
	const leastLines = ownLines / 2
	taken := spare.take(max(lines, leastLines), b.id)
	taken.next, b.blocks = b.blocks, taken
	if leastLines-lines > len(b.unused) {
		b.unused = taken.memory[lines:leastLines]
	}
	return taken.memory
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
