package kernel

import "math"

// What the portable kernels need beyond Go's operators.

// choose compiles to a conditional move.
func choose[U uint32 | uint64](condition bool, then, otherwise U) U {
	if condition {
		otherwise = then
	}
	return otherwise
}

// saturate returns limit if bits lies between from and to, and otherwise bits. That clamps a number,
// because the bits of numbers with one sign are ordered like their magnitudes.
func saturate[U uint32 | uint64](bits, from, to, limit U) U {
	return choose(bits-from <= to-from, limit, bits)
}

func isNumber[T Real](x T) bool { return x == x } // false for NaN

const (
	rebias    = (127 - 15) << 23 // from a Float16's exponent to a float32's
	halfInf   = 0x7c00
	halfQuiet = 0x0200
	extraBits = 13 // a float32 has this many more fraction bits
)

// WidenFloat16 returns the value of an IEEE binary16 number.
func WidenFloat16(h uint16) float32 {
	magnitude := uint32(h & 0x7fff)
	bits := magnitude<<extraBits + rebias
	bits = choose(magnitude >= halfInf, bits+rebias, bits)
	bits = choose(magnitude < 0x0400, math.Float32bits(float32(int32(magnitude))*0x1p-24), bits)
	return math.Float32frombits(bits | uint32(h&0x8000)<<16)
}

// narrowBFloat16 rounds to the nearest bfloat16 number, ties to even.
func narrowBFloat16(x float32) uint16 {
	bits := math.Float32bits(x)
	return uint16(choose(isNumber(x), bits+0x7fff+bits>>16&1, bits|1<<22) >> 16)
}

// narrowFloat16 rounds to the nearest binary16 number, ties to even.
func narrowFloat16(x float32) uint16 {
	bits := math.Float32bits(x)
	magnitude := bits &^ (1 << 31)
	h := min((magnitude-rebias+0xfff+magnitude>>extraBits&1)>>extraBits, halfInf)
	// One ULP of 0.5 in float32 is the spacing of subnormal Float16 numbers, so this addition rounds to one of them.
	subnormal := math.Float32bits(math.Float32frombits(magnitude)+0.5) - math.Float32bits(0.5)
	h = choose(magnitude < math.Float32bits(0x1p-14), subnormal, h)
	h = choose(magnitude > 0x7f800000, halfInf|halfQuiet|magnitude>>extraBits&0x3ff, h)
	return uint16(h | bits>>16&0x8000)
}
