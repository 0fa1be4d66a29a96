package ir

// A bfloat16 number is the upper half of a float32, so these work on the bits of 32-bit lanes.

// UpperHalf clears the lower half of a lane.
func UpperHalf(lane Expr) Expr { return And(lane, Pattern(0xffff0000)) }

// Unpair returns the two bfloat16 numbers that a lane holds, the low one first.
func Unpair(pair Expr) []Expr { return []Expr{ShiftLeft(pair, 16), UpperHalf(pair)} }

// RoundToUpperHalf leaves the nearest bfloat16, with ties to even, in the upper half of the lane.
// It adds just under half a unit, and the last bit that is kept. A NaN's payload may carry into its exponent.
func RoundToUpperHalf(x Expr) Expr {
	return IntAdd(IntAdd(x, Pattern(0x7fff)), And(ShiftRight(x, 16), Pattern(1)))
}
