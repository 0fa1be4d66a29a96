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

// num returns v in the arithmetic N.
func num[N number[N]](v float64) N {
	var n N
	return n.constant(v, 0)
}

func sub[N number[N]](a, b N) N { return a.add(b.neg()) }

func times[N number[N]](k float64, x N) N { return num[N](k).mul(x) }

func plus[N number[N]](k float64, x N) N { return num[N](k).add(x) }

func sign[N number[N]](x N) int { return x.compare(num[N](0)) }

func abs[N number[N]](x N) N { return pick(sign(x) < 0, x.neg(), x) }

// pick is the conditional operator that Go lacks.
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

// double is plain float64, which has digits and range to spare for the truth
// about float32 results.
type double float64

func (double) constant(hi, _ float64) double { return double(hi) }
func (a double) add(b double) double         { return a + b }
func (a double) mul(b double) double         { return a * b }
func (a double) div(b double) double         { return a / b }
func (a double) neg() double                 { return -a }
func (a double) compare(b double) int        { return cmp.Compare(a, b) }
func (a double) exp() double                 { return double(math.Exp(float64(a))) }
func (a double) expm1() double               { return double(math.Expm1(float64(a))) }
func (a double) log1p() double               { return double(math.Log1p(float64(a))) }
func (a double) normalCDF() double           { return double(math.Erfc(-float64(a)/math.Sqrt2) / 2) }
