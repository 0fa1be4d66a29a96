package memory

import (
	"runtime"
	"sync"
	_ "unsafe" // for go:linkname

	"golang.org/x/sys/cpu"
)

// Each of the scheduler's processors has a shelf of Scratches, which stay in its cache and need no
// lock. A sync.Pool works in the same way, but it allocates after every garbage collection.

// shelfSize is the most Scratches on a shelf. Few calls nest deeper.
const shelfSize = 6

var shelves [256]struct {
	stack
	_ cpu.CacheLinePad
}

type stack struct {
	top   *Scratch
	count int
}

func (s *stack) push(b *Scratch) { s.top, b.next, s.count = b, s.top, s.count+1 }

// pop returns nil if s is empty.
func (s *stack) pop() (b *Scratch) {
	if b = s.top; b != nil {
		s.top, s.count = b.next, s.count-1
	}
	return b
}

// procPin keeps the goroutine on its processor, whose number it returns, until procUnpin.
// The runtime keeps both open to other packages, with fixed signatures: see go.dev/issue/67401.
//
//go:linkname procPin runtime.procPin
func procPin() int

//go:linkname procUnpin runtime.procUnpin
func procUnpin()

// fromShelf returns a Scratch from the caller's processor, or nil.
func fromShelf() (b *Scratch, processor int) {
	if processor = procPin(); useShelves && processor < len(shelves) {
		b = shelves[processor].pop()
	}
	procUnpin()
	return b, processor
}

func toShelf(b *Scratch) (hadRoom bool) {
	processor := procPin()
	if hadRoom = useShelves && processor < len(shelves) && shelves[processor].count < shelfSize; hadRoom {
		shelves[processor].push(b)
	}
	procUnpin()
	return hadRoom
}

// surplus has the Scratches for which a shelf had no room.
var surplus store

type store struct {
	sync.Mutex
	stack
	live     int // all Scratches, wherever they are
	reserved int
}

func (s *store) get() *Scratch {
	s.Lock()
	b := s.pop()
	if b == nil {
		s.live++
	}
	s.Unlock()
	if b == nil {
		return newScratch()
	}
	return b
}

func newScratch() *Scratch { return &Scratch{own: make([]cacheLine, ownLines)} }

func (s *store) put(b *Scratch) {
	const most = 32
	s.Lock()
	defer s.Unlock()
	if s.count < max(most, s.reserved) {
		s.push(b)
	} else {
		s.live--
	}
}

// Reserve makes enough Scratches for one caller and its helpers, even if every other shelf is
// full. So Borrow allocates nothing, wherever the scheduler moves them.
func Reserve() {
	const perHelper = 4
	surplus.Lock()
	defer surplus.Unlock()
	surplus.reserved = max(surplus.reserved, (shelfSize+perHelper)*runtime.GOMAXPROCS(0))
	for ; surplus.live < surplus.reserved; surplus.live++ {
		surplus.push(newScratch())
	}
}
