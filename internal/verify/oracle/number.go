package oracle

import (
	"cmp"
	"math"
)

// number is the arithmetic that the formulas are written in, so that each is
// written once for both precisions.
type number[N any] interface {
	// constant returns hi+lo. It ignores its receiver.
	constant(hi, lo float64) N
	add(N) N
	mul(N) N
	div(N) N
	neg() N
	compare(N) int
	exp() N
	expm1() N
	// log1p needs an argument that is not negative.
	log1p() N
	normalCDF() N
}

func num[N number[N]](v float64) N {
	var n N
	return n.constant(v, 0)
}

func sub[N number[N]](a, b N) N { return a.add(b.neg()) }

func times[N number[N]](k float64, x N) N { return num[N](k).mul(x) }

func plus[N number[N]](k float64, x N) N { return num[N](k).add(x) }

func sign[N number[N]](x N) int { return x.compare(num[N](0)) }

func abs[N number[N]](x N) N { return pick(sign(x) < 0, x.neg(), x) }

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// sqrt2OverPi returns √(2/π).
func sqrt2OverPi[N number[N]]() N {
	const exact, hi = math.Sqrt2 / math.SqrtPi, 0x1.9884533d43651p-1
	var n N
	return n.constant(hi, exact-hi)
}

// narrow is plain float64, which has digits and range to spare for the results
// of float32 inputs.
type narrow float64

func (narrow) constant(hi, _ float64) narrow { return narrow(hi) }
func (a narrow) add(b narrow) narrow         { return a + b }
func (a narrow) mul(b narrow) narrow         { return a * b }
func (a narrow) div(b narrow) narrow         { return a / b }
func (a narrow) neg() narrow                 { return -a }
func (a narrow) compare(b narrow) int        { return cmp.Compare(a, b) }
func (a narrow) exp() narrow                 { return narrow(math.Exp(float64(a))) }
func (a narrow) expm1() narrow               { return narrow(math.Expm1(float64(a))) }
func (a narrow) log1p() narrow               { return narrow(math.Log1p(float64(a))) }
func (a narrow) normalCDF() narrow           { return narrow(math.Erfc(-float64(a)/math.Sqrt2) / 2) }
