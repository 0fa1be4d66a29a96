// Package eval tabulates the values and derivatives of activations, for "ogive eval".
package eval

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain"
)

// MaxValues limits the number of points times the number of activations.
const MaxValues = 1_000_000

// DTypes lists the types that a table can be computed in.
var DTypes = []string{"float32", "float64", "bfloat16", "float16"}

// Inputs are the numbers that a table is computed from. They are first rounded to DType.
type Inputs struct {
	X     []float64 // softmax takes them as one vector, whatever its axis, and a gated unit as its gates
	Up    float64   // the second input of a gated unit
	DType string
}

// A Table holds activations at the points X. Every number is exact in DType.
type Table struct {
	DType  string
	X      []float64
	Curves []Curve
}

// A Curve is one activation at each point of a table. Derivative is that of each
// value with respect to its own x: for softmax, the diagonal of the Jacobian.
type Curve struct {
	Name              string
	Value, Derivative []float64
}

// Tabulate evaluates the activations.
func Tabulate(activations []explain.Activation, in Inputs) (Table, error) {
	if len(activations) > MaxValues/max(len(in.X), 1) {
		return Table{}, fmt.Errorf("%d functions at %d points are more than the limit of %d values", len(activations), len(in.X), MaxValues)
	}
	switch in.DType {
	case "float32":
		return tabulate[float32](activations, in)
	case "float64":
		return tabulate[float64](activations, in)
	case "bfloat16":
		return tabulate[ogive.BFloat16](activations, in)
	case "float16":
		return tabulate[ogive.Float16](activations, in)
	}
	return Table{}, fmt.Errorf("unknown dtype %q: want one of %s", in.DType, strings.Join(DTypes, ", "))
}

func tabulate[T ogive.Float](activations []explain.Activation, in Inputs) (Table, error) {
	given := append([]float64{in.Up}, in.X...)
	for i, rounded := range convert[float64](convert[T](given)) {
		if math.IsInf(rounded, 0) && !math.IsInf(given[i], 0) {
			return Table{}, fmt.Errorf("%v is too large for %s", given[i], in.DType)
		}
	}
	x, n := convert[T](in.X), len(in.X)
	table := Table{DType: in.DType, X: convert[float64](x)}
	repeat := func(v float64) []T { return convert[T](slices.Repeat([]float64{v}, n)) }
	ones, value, derivative := repeat(1), make([]T, n), make([]T, n)
	for _, a := range activations {
		switch a.Kind {
		case explain.Softmax, explain.LogSoftmax:
			if a.Kind == explain.Softmax {
				ogive.Softmax(value, x, []int{n}, 0)
			} else {
				ogive.LogSoftmax(value, x, []int{n}, 0)
			}
			ogive.Convert(derivative, jacobianDiagonal(a.Kind, table.X))
		case explain.Gated:
			up := repeat(in.Up)
			ogive.Gated(a.Func, value, x, up)
			ogive.GatedBackward(a.Func, derivative, make([]T, n), ones, x, up)
		default:
			ogive.Forward(a.Func, value, x)
			ogive.Backward(a.Func, derivative, ones, x)
		}
		table.Curves = append(table.Curves, Curve{a.Name, convert[float64](value), convert[float64](derivative)})
	}
	return table, nil
}

// jacobianDiagonal returns p·(1 − p) for softmax and 1 − p for log_softmax, where p is softmax(x).
func jacobianDiagonal(kind explain.Kind, x []float64) []float64 {
	p, diagonal := make([]float64, len(x)), make([]float64, len(x))
	ogive.Softmax(p, x, []int{len(x)}, 0)
	for i := range p {
		diagonal[i] = 1 - p[i]
		if p[i] > 0.75 { // the subtraction cancels, so add up the others
			diagonal[i] = floats.Sum(p[:i]) + floats.Sum(p[i+1:])
		}
		if kind == explain.Softmax {
			diagonal[i] *= p[i]
		}
	}
	return diagonal
}

func convert[D, S ogive.Float](src []S) []D {
	dst := make([]D, len(src))
	ogive.Convert(dst, src)
	return dst
}
