package memory

import (
	"slices"
	"testing"
)

func TestMakeIsMake(t *testing.T) {
	const page = 2 << 20 / 4
	for _, n := range []int{0, 1, page - 1, page, page + 1, 2*page + 3} {
		s := MakeHuge[float32](n)
		if len(s) != n || cap(s) != n || slices.ContainsFunc(s, func(v float32) bool { return v != 0 }) {
			t.Errorf("MakeHuge(%d) has %d elements of %d, which should be 0", n, len(s), cap(s))
		}
	}
}
