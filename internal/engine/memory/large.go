package memory

import (
	"math/bits"
	"sync"
	"unsafe"
)

// Large slices come from pools of their own, one for each size class. A Scratch goes to one borrower
// after another, so if it held them itself, every Scratch would grow to the largest need of any.

// largeLines is the least size of a large slice: 256 KiB.
const largeLines = 4096

type largeBlock struct {
	memory []cacheLine
	next   *largeBlock
}

var largePools [2 * bits.UintSize]sync.Pool

// sizeClass rounds lines up to 3 or 4 times a power of two.
func sizeClass(lines int) (class, rounded int) {
	shift := bits.Len(uint(lines-1)) - 2
	multiple := (lines-1)>>shift + 1
	return 2*shift + multiple - 3, multiple << shift
}

func (b *Scratch) takeLarge(lines int) unsafe.Pointer {
	class, rounded := sizeClass(lines)
	block, ok := largePools[class].Get().(*largeBlock)
	if !ok {
		block = &largeBlock{memory: make([]cacheLine, rounded)}
	}
	block.next, b.large = b.large, block
	return unsafe.Pointer(&block.memory[0])
}

func (b *Scratch) releaseLarge() {
	for b.large != nil {
		block := b.large
		b.large, block.next = block.next, nil
		class, _ := sizeClass(len(block.memory))
		largePools[class].Put(block)
	}
}
