package program

import (
	"math/bits"
	"slices"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/spec/expr"
)

// A function is heavy enough to have a kernel of its own.
type function uint8

const (
	// These are in the order of functionNames.
	callExp function = iota
	callExpm1
	callLog
	callLog1p
	callSin
	callCos
	callSinc
	callSincSlope
	callSinh
	callCosh
	callAsinh
	callAsinhSlope
	callAtan
	callErf
	callErfSlope
	callErfc

	callPow
	callWholePower
	callRational
	callActivation
)

var functionNames = [...]string{
	"exp", "expm1", "log", "log1p", "sin", "cos", "sinc", "sinc'", "sinh", "cosh", "asinh", "asinh'", "atan", "erf", "erf'", "erfc",
}

func functionNamed(name string) (f function, ok bool) {
	i := slices.Index(functionNames[:], name)
	return function(i), i >= 0
}

// IsHeavy reports whether a node of a simplified tree is sure to be the call of a kernel.
func IsHeavy(n *expr.Node) bool {
	_, isElementary := functionNamed(n.Name)
	return n.Op == expr.Call && isElementary || n.Op == expr.Activation && !slices.Contains(rectifiers[:], n.Name)
}

func (f function) needsSpare() bool {
	return f == callSin || f == callCos || f == callPow || f == callWholePower
}

// runCall runs an instruction that has no steps, on length elements.
func runCall[T kernel.Real](in *instruction, m *Machine, length int) {
	slice := func(o kernel.Operand) []T { return kernel.Slice[T](o, &m.bases, 0, length) }
	switch dst, x := slice(in.dst), slice(in.x); in.function {
	case callExp:
		kernel.Exp(dst, x)
	case callExpm1:
		kernel.Expm1(dst, x)
	case callLog:
		kernel.Log(dst, x)
	case callLog1p:
		kernel.Log1p(dst, x)
	case callSin:
		Sine(dst, x, slice(m.spare[0]), 0)
	case callCos:
		Sine(dst, x, slice(m.spare[0]), 1)
	case callSinc:
		kernel.Sinc(dst, x)
	case callSincSlope:
		kernel.SincSlope(dst, x)
	case callSinh:
		kernel.Sinh(dst, x)
	case callCosh:
		kernel.Cosh(dst, x)
	case callAsinh:
		kernel.Asinh(dst, x)
	case callAsinhSlope:
		kernel.AsinhSlope(dst, x)
	case callAtan:
		kernel.Atan(dst, x)
	case callErf:
		kernel.Erf(dst, x)
	case callErfSlope:
		kernel.ErfSlope(dst, x)
	case callErfc:
		kernel.Erfc(dst, x)
	case callPow:
		high, low := slice(m.spare[0]), slice(m.spare[1])
		kernel.LogDoubleWord(high, low, x)
		kernel.Pow(dst, x, slice(in.y), high, low)
	case callWholePower:
		// A spare block holds half as many float64 numbers.
		half := (length + 1) / 2
		base, power := kernel.Slice[float64](m.spare[0], &m.bases, 0, half), kernel.Slice[float64](m.spare[1], &m.bases, 0, half)
		dst, x := kernel.View[float32](dst), kernel.View[float32](x)
		widePower(dst[:half], x, uint(in.p), base, power)
		widePower(dst[half:], x[half:], uint(in.p), base, power)
	case callRational:
		p, q := &in.cubics[0], &in.cubics[1]
		kernel.Rational(dst, x, T(p[0]), T(p[1]), T(p[2]), T(p[3]), T(q[0]), T(q[1]), T(q[2]), T(q[3]))
	case callActivation:
		kernel.FormOf[T](in.activation)(dst, x, slice(in.y), T(in.p), T(in.q), false)
	}
}

// widePower sets dst to xⁿ, for an n of 2 or more. It multiplies in float64, whose rounding is too small to matter. base and power are buffers.
func widePower(dst, x []float32, n uint, base, power []float64) {
	base, power = base[:len(dst)], power[:len(dst)]
	kernel.ToFloat64(base, x, false)
	soFar := base
	for bit := bits.Len(n) - 2; bit >= 0; bit-- {
		kernel.Multiply(power, soFar, soFar, false)
		if soFar = power; n>>bit&1 == 1 {
			kernel.Multiply(power, power, base, false)
		}
	}
	kernel.FromFloat64(dst, power, false)
}
