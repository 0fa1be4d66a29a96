// Package intmath has the rounding divisions with which work is cut into pieces.
package intmath

// CeilDiv returns how many pieces of the given size cover n.
func CeilDiv(n, size int) int { return (n + size - 1) / size }

// RoundUp returns the least multiple that is not below n.
func RoundUp(n, multiple int) int { return CeilDiv(n, multiple) * multiple }
