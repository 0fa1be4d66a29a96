package memory

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/ogive-go/ogive/internal/verify/testkit"
)

func (f *freeList) sizes() (lines []int) {
	f.Lock()
	defer f.Unlock()
	for _, b := range f.blocks {
		lines = append(lines, len(b.memory))
	}
	return lines
}

func TestBlocksAreReplacedAndNotAdded(t *testing.T) {
	var f freeList
	for lines := ownLines; lines < 5*ownLines; lines += 100 {
		small, large := f.take(lines, 0), f.take(3*lines, 0)
		if len(small.memory) < lines || len(large.memory) < 3*lines || 4*len(large.memory) > 5*3*lines {
			t.Fatalf("asked for %d lines and three times that, got %d and %d", lines, len(small.memory), len(large.memory))
		}
		small.next = large
		if f.put(small); len(f.sizes()) > 2 || !slices.IsSorted(f.sizes()) {
			t.Fatalf("after two slices at a time, the blocks have %v lines", f.sizes())
		}
	}
}

func TestIdleAndOversizedBlocksGo(t *testing.T) {
	var f freeList
	f.put(f.take(8*ownLines, 0))
	for range 3 {
		f.put(f.take(ownLines, 0))
		f.dropIdle()
	}
	if sizes := f.sizes(); slices.Contains(sizes, 8*ownLines) {
		t.Errorf("small slices keep blocks of %v lines alive", sizes)
	}
	f.put(f.take(ownLines, 0))
	if testkit.CollectIdleMemory(); len(f.sizes()) > 0 {
		t.Errorf("blocks of %v lines outlast the collector", f.sizes())
	}
}

func TestGoroutinesNeverShareMemory(t *testing.T) {
	var callers sync.WaitGroup
	for id := range uint8(18) {
		callers.Go(func() {
			rng := rand.New(rand.NewPCG(uint64(id), 0))
			for range 20 {
				b := Borrow()
				first, second := Take[uint8](b, 1+rng.IntN(1<<19)), Take[uint8](b, 1+rng.IntN(1<<17))
				ends := []*uint8{&first[0], &first[len(first)-1], &second[0], &second[len(second)-1]}
				for _, end := range ends {
					*end = id
				}
				runtime.Gosched()
				if ExtentOf(first).Overlaps(ExtentOf(second)) || slices.ContainsFunc(ends, func(end *uint8) bool { return *end != id }) {
					t.Error("a slice was overwritten")
				}
				b.Release()
			}
		})
	}
	callers.Wait()
}
