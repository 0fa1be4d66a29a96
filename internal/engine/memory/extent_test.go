package memory

import (
	"iter"
	"testing"
	"unsafe"
)

// spans yields the ends of every slice of n elements, empty ones too.
func spans(n int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for to := range n + 1 {
			for from := range to + 1 {
				if !yield(from, to) {
					return
				}
			}
		}
	}
}

func panics(f func()) (did bool) {
	defer func() { did = recover() != nil }()
	f()
	return false
}

func TestEveryPairOfSlices(t *testing.T) {
	// On the heap: an Extent does not follow a stack that moves.
	wide = make([]uint32, 4)
	narrow := unsafe.Slice((*uint16)(unsafe.Pointer(&wide[0])), 2*len(wide))
	for a, b := range spans(len(wide)) {
		for c, d := range spans(len(narrow)) {
			out, in := ExtentOf(wide[a:b]), ExtentOf(narrow[c:d])
			shared, same := max(2*a, c) < min(2*b, d), 2*a == c && 2*b == d
			if out.Overlaps(in) != shared || in.Overlaps(out) != shared {
				t.Errorf("wide[%d:%d] and narrow[%d:%d]: Overlaps should be %t", a, b, c, d, shared)
			}
			if got := panics(func() { CheckOutput(out, in) }); got != (shared && !same) {
				t.Errorf("wide[%d:%d] and narrow[%d:%d]: CheckOutput panicked: %t", a, b, c, d, got)
			}
		}
	}
	if ExtentOf([]uint32(nil)).Overlaps(ExtentOf(wide)) {
		t.Error("nil overlaps a slice")
	}
}

var wide []uint32
