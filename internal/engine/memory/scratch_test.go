package memory

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/ogive-go/ogive/internal/verify/testkit"
)

// sizes outgrow a Scratch, by a small slice and by a large one.
var sizes = []int{0, 1, 15, 16, 17, 60_000, 20_000, 3, 100_000, 5, 40_000, 40_000}

func TestSlicesAreAlignedAndApart(t *testing.T) {
	b := Borrow()
	defer b.Release()
	var taken [][]int32
	for i, n := range sizes {
		s := Take[int32](b, n)
		if address := uintptr(unsafe.Pointer(unsafe.SliceData(s))); len(s) != n || cap(s) != n || address%64 != 0 {
			t.Errorf("asked for %d elements, got %d of %d at %#x", n, len(s), cap(s), address)
		}
		for j := range s {
			s[j] = int32(i)
		}
		taken = append(taken, s)
	}
	for i, s := range taken {
		if slices.ContainsFunc(s, func(v int32) bool { return v != int32(i) }) {
			t.Errorf("slice %d was overwritten", i)
		}
	}
}

func TestWarmUseAllocatesNothing(t *testing.T) {
	testkit.SkipUnderRace(t, "it empties pools at random")
	allocations := testing.AllocsPerRun(20, func() {
		b := Borrow()
		defer b.Release()
		for _, n := range sizes {
			Take[float64](b, n)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
