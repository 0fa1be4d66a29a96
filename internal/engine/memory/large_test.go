package memory

import "testing"

func TestSizeClassesHoldTheirSizes(t *testing.T) {
	sizes := map[int]int{}
	for lines := largeLines; lines < 20*largeLines; lines++ {
		class, rounded := sizeClass(lines)
		if again, _ := sizeClass(rounded); again != class || rounded < lines || 2*rounded > 3*lines || sizes[class] != 0 && sizes[class] != rounded {
			t.Fatalf("%d lines get %d, in class %d", lines, rounded, class)
		}
		sizes[class] = rounded
	}
}

func TestLargeSlicesLieApartAndLeaveTheScratchSmall(t *testing.T) {
	const n = 64 * largeLines
	b := new(Scratch)
	for range 2 {
		first, second := Take[byte](b, n), Take[byte](b, n)
		if ExtentOf(first).Overlaps(ExtentOf(second)) || len(b.memory) > 0 {
			t.Fatalf("the slices overlap, or the Scratch has grown to %d lines", len(b.memory))
		}
		b.releaseLarge()
	}
}
