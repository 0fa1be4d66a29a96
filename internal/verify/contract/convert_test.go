package contract

import (
	"math"
	"slices"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

// These pin the tests' own 16-bit arithmetic to the formats' definitions.
func Test16BitEdgeCases(t *testing.T) {
	for _, c := range []struct {
		layout layout
		bits   uint16
		value  float64
	}{
		{f16Layout, 0x3c00, 1}, {f16Layout, 0xc100, -2.5}, {f16Layout, 0x7bff, 65504}, {f16Layout, 0x7c00, inf},
		{f16Layout, 0x0001, 0x1p-24}, {f16Layout, 0x0400, 0x1p-14},
		{bf16Layout, 0x3f80, 1}, {bf16Layout, 0x7f7f, 0x1.fep127}, {bf16Layout, 0xff80, -inf}, {bf16Layout, 0x0001, 0x1p-133},
	} {
		if value, bits := c.layout.decode(c.bits), c.layout.encode(c.value); value != c.value || bits != c.bits {
			t.Errorf("%#04x and %v became %v and %#04x", c.bits, c.value, value, bits)
		}
	}
}

func TestFloat32Method(t *testing.T) {
	for i := range 1 << 16 {
		got, want := []float32{bf16(i).Float32(), f16(i).Float32()}, []float32{float32(exact(bf16(i))), float32(exact(f16(i)))}
		if err := mismatch(got, want, identical); err != nil {
			t.Fatalf("bits %#04x: %v", i, err)
		}
	}
}

func TestConvertRoundsOnceToNearestEven(t *testing.T) {
	// Just beside a tie, rounding twice goes the wrong way.
	doubles, singles := slices.Clone(specials), rounded[float32](specials)
	addTie := func(tie float64) {
		doubles = append(doubles, tie, math.Nextafter(tie, inf), math.Nextafter(tie, -inf))
		single := float32(tie)
		singles = append(singles, single, math.Nextafter32(single, float32(inf)), math.Nextafter32(single, float32(-inf)))
	}
	for _, l := range []layout{bf16Layout, f16Layout} {
		for below := uint16(0); below < l.infinity()-1; below += sized[uint16](1, 37) {
			tie := (l.decode(below) + l.decode(below+1)) / 2
			addTie(tie)
			addTie(-tie)
		}
	}
	for _, tie := range []float64{65520, 0x1.ffp127, 0x1.ffffffp127, 0x1p-150, 0x3p-150, 1 + 0x1p-24, 1 + 0x3p-24} {
		addTie(tie)
		addTie(-tie)
	}
	// Truncating these NaNs gives an infinity, and rounding them carries into the sign.
	for _, bits := range []uint32{0x7f800001, 0xff800001, 0x7fffffff, 0xffffffff} {
		singles = append(singles, math.Float32frombits(bits))
	}
	for _, bits := range []uint64{0x7ff0000000000001, 0xfff0000000000001, 0x7fffffffffffffff, 0xffffffffffffffff} {
		doubles = append(doubles, math.Float64frombits(bits))
	}
	rng := newRand()
	for range sized(20_000, 1000) {
		singles = append(singles, math.Float32frombits(rng.Uint32()))
		doubles = append(doubles, math.Float64frombits(rng.Uint64()), rng.NormFloat64())
	}

	testkit.ForEachISA(t, func(t *testing.T) {
		checkConvertToEachType(t, singles)
		checkConvertToEachType(t, doubles)
		checkConvertToEachType(t, everyHalf[bf16]())
		checkConvertToEachType(t, everyHalf[f16]())
	})
}

func checkConvertToEachType[S ogive.Float](t *testing.T, src []S) {
	t.Helper()
	checkConvert[float32](t, src)
	checkConvert[float64](t, src)
	checkConvert[bf16](t, src)
	checkConvert[f16](t, src)
}

// checkConvert writes to both ends of guarded memory.
func checkConvert[D, S ogive.Float](t *testing.T, src []S) {
	t.Helper()
	memory, want := testkit.Guarded[D](t, len(src)), rounded[D](src)
	for _, dst := range [][]D{memory[:len(src)], memory[len(memory)-len(src):]} {
		clear(dst)
		ogive.Convert(dst, src)
		if err := mismatch(dst, want, identical); err != nil {
			t.Fatalf("%T to %T: %v", src, dst, err)
		}
	}
}

func TestConvertAtEveryLength(t *testing.T) {
	byType{testConvertLengths[float32], testConvertLengths[float64], testConvertLengths[bf16], testConvertLengths[f16]}.runOnEachISA(t)
}

func testConvertLengths[S ogive.Float](t *testing.T) {
	memory := testkit.Guarded[S](t, longestLength)
	copy(memory, mixed[S](newRand(), len(memory)))
	for _, n := range lengths() {
		checkConvertToEachType(t, memory[:n])
		checkConvertToEachType(t, memory[len(memory)-n:])
	}
}
