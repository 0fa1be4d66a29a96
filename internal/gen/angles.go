package main

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/ogive-go/ogive/internal/gen/primitive"
)

// anglesFile returns what the engine needs to reduce the angles that are too large for the kernels of sin and cos.
func anglesFile() string {
	// The largest float64 is an integer times 2⁹⁷¹, and the reduction reads 192 bits from there on.
	const words = 1 + (971+192)/64 + 1
	const fraction = 64 * (words - 1)

	// The Bailey–Borwein–Plouffe series gives four bits of π a term.
	const guard = 64
	pi := new(big.Int)
	for k := int64(0); 4*k < fraction+guard; k++ {
		for _, term := range [][2]int64{{4, 1}, {-2, 4}, {-1, 5}, {-1, 6}} {
			part := new(big.Int).Lsh(big.NewInt(term[0]), uint(fraction+guard-4*k))
			pi.Add(pi, part.Quo(part, big.NewInt(8*k+term[1])))
		}
	}
	turns := new(big.Int).Lsh(big.NewInt(1), 2*fraction+guard-1)
	digits := fmt.Sprintf("%0*x", 16*words, turns.Quo(turns, pi))

	var b strings.Builder
	fmt.Fprintf(&b, "package kernel\n\n// LargestAngle is the largest |x| that Sin and Cos take.\nconst LargestAngle = %d\n", primitive.LargestAngle)
	b.WriteString("\n// TurnsPerRadian holds the bits of 1/(2π). The first word is its integer part.\nvar TurnsPerRadian = [...]uint64{")
	for i := range words {
		if i%4 == 0 {
			b.WriteByte('\n')
		}
		b.WriteString("0x" + digits[16*i:][:16] + ", ")
	}
	return b.String() + "\n}\n"
}
