// Package sweep finds a kernel's worst errors, and any breach of the accuracy
// contract, over a list of inputs or over all of float32.
package sweep

import "github.com/ogive-go/ogive/internal/verify/oracle"

// A Kernel is the code under test: it evaluates one curve at each x.
type Kernel[T float32 | float64] func(dst, x []T)

// A Report is what a sweep found.
type Report struct {
	Worst  oracle.Errors
	At     [len(oracle.Errors{})]float64 // the input of each worst error
	Breach error                         // the first breach of the contract, or nil
}

// Inputs judges the kernel on the given inputs, which T can hold.
func Inputs[T float32 | float64](curve *oracle.Curve, kernel Kernel[T], inputs []float64) Report {
	x, got := make([]T, len(inputs)), make([]T, len(inputs))
	for i, v := range inputs {
		x[i] = T(v)
	}
	kernel(got, x)
	var r Report
	for i, v := range inputs {
		r.judge(curve, v, float64(got[i]))
	}
	return r
}

func (r *Report) judge(curve *oracle.Curve, x, got float64) {
	expectation := curve.At(x)
	errors, breach := expectation.Judge(got)
	r.merge(Report{errors, [...]float64{x, x, x}, breach})
}

func (r *Report) merge(other Report) {
	for m, e := range other.Worst {
		if e > r.Worst[m] {
			r.Worst[m], r.At[m] = e, other.At[m]
		}
	}
	if r.Breach == nil {
		r.Breach = other.Breach
	}
}
