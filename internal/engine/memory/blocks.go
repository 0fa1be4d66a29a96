package memory

import (
	"math/bits"
	"runtime"
	"slices"
	"sync"

	"github.com/ogive-go/ogive/internal/engine/intmath"
)

// A block is memory for a slice that does not fit in a Scratch.
type block struct {
	memory   []cacheLine
	next     *block // among those of a Scratch
	lastUser int    // the Scratch that last took it. That stays on one core, which may still have the block in cache
	needed   bool   // since the last garbage collection, by a slice of about its size
}

// A freeList holds the blocks that are not in use. A new block replaces one that was too small,
// so there are never more than were once in use together, whatever sizes have been asked for.
type freeList struct {
	sync.Mutex
	blocks  []*block
	watched bool // it has a watcher
}

var spare freeList

// take returns the smallest block that has this many lines.
func (f *freeList) take(lines, user int) *block {
	b := f.remove(lines, user)
	if b == nil || len(b.memory) < lines {
		if b != nil {
			// Beside large weights, a collection may be a long way off.
			returnToSystem(b.memory)
		}
		// Four sizes for each doubling keep growing slices from replacing their blocks often.
		b = &block{memory: make([]cacheLine, intmath.RoundUp(lines, 1<<(bits.Len(uint(lines))-3)))}
	}
	b.lastUser, b.needed = user, b.needed || lines >= len(b.memory)/4
	return b
}

// remove returns the smallest block that has this many lines or, if none has, the largest. It returns nil if f is empty.
func (f *freeList) remove(lines, user int) *block {
	f.Lock()
	defer f.Unlock()
	if len(f.blocks) == 0 {
		return nil
	}
	best := min(f.search(lines), len(f.blocks)-1)
	for i := best; i < len(f.blocks) && len(f.blocks[i].memory) == len(f.blocks[best].memory); i++ {
		if f.blocks[i].lastUser == user {
			best = i
			break
		}
	}
	b := f.blocks[best]
	f.blocks = slices.Delete(f.blocks, best, best+1)
	return b
}

// search returns the index of the first block that has this many lines. They are in order of size.
func (f *freeList) search(lines int) int {
	i, _ := slices.BinarySearchFunc(f.blocks, lines, func(b *block, lines int) int { return len(b.memory) - lines })
	return i
}

// put takes a list of blocks back.
func (f *freeList) put(list *block) {
	f.Lock()
	defer f.Unlock()
	for list != nil {
		b := list
		list, b.next = b.next, nil
		f.blocks = slices.Insert(f.blocks, f.search(len(b.memory)), b)
	}
	if !f.watched {
		f.watched = true
		runtime.SetFinalizer(&watcher{f}, (*watcher).collected)
	}
}

// A watcher is garbage, so its finalizer runs after each collection. Unlike a cleanup, it can do so again without allocating.
type watcher struct{ list *freeList }

func (w *watcher) collected() {
	f := w.list
	f.dropIdle()
	f.Lock()
	defer f.Unlock()
	if f.watched = len(f.blocks) > 0; f.watched {
		runtime.SetFinalizer(w, (*watcher).collected)
	}
}

// dropIdle drops the blocks that have not been needed since it last ran.
func (f *freeList) dropIdle() {
	f.Lock()
	defer f.Unlock()
	f.blocks = slices.DeleteFunc(f.blocks, func(b *block) (idle bool) {
		idle, b.needed = !b.needed, false
		return idle
	})
}
