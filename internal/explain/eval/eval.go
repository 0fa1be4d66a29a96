// Package eval tabulates activations and their derivatives.
package eval

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ogive-go/ogive"
)

// MaxValues limits a table's points times its functions.
const MaxValues = 1_000_000

// DTypes lists the types that a table can be computed in.
var DTypes = []string{"float32", "float64", "bfloat16", "float16"}

// A Table holds functions at the points X. Every number is one of DType's.
type Table struct {
	DType  string
	X      []float64
	Curves []Curve
}

// A Curve is one function at each point of a table.
type Curve struct {
	Func              ogive.Func
	Value, Derivative []float64
}

// Tabulate rounds x to dtype and evaluates funcs there.
func Tabulate(funcs []ogive.Func, x []float64, dtype string) (Table, error) {
	if len(funcs) > MaxValues/max(len(x), 1) {
		return Table{}, fmt.Errorf("%d functions at %d points are more than the limit of %d values", len(funcs), len(x), MaxValues)
	}
	switch dtype {
	case "float32":
		return tabulate[float32](funcs, x, dtype)
	case "float64":
		return tabulate[float64](funcs, x, dtype)
	case "bfloat16":
		return tabulate[ogive.BFloat16](funcs, x, dtype)
	case "float16":
		return tabulate[ogive.Float16](funcs, x, dtype)
	}
	return Table{}, fmt.Errorf("unknown dtype %q: want one of %s", dtype, strings.Join(DTypes, ", "))
}

func tabulate[T ogive.Float](funcs []ogive.Func, points []float64, dtype string) (Table, error) {
	x := convert[T](points)
	table := Table{DType: dtype, X: convert[float64](x)}
	for i, point := range points {
		if math.IsInf(table.X[i], 0) && !math.IsInf(point, 0) {
			return Table{}, fmt.Errorf("%v is too large for %s", point, dtype)
		}
	}
	ones := convert[T](slices.Repeat([]float64{1}, len(x)))
	value, derivative := make([]T, len(x)), make([]T, len(x))
	for _, f := range funcs {
		ogive.Forward(f, value, x)
		ogive.Backward(f, derivative, ones, x)
		table.Curves = append(table.Curves, Curve{f, convert[float64](value), convert[float64](derivative)})
	}
	return table, nil
}

func convert[D, S ogive.Float](src []S) []D {
	dst := make([]D, len(src))
	ogive.Convert(dst, src)
	return dst
}

// ParseNumber reads a number, which may be inf, -inf or nan.
func ParseNumber(text string) (float64, error) {
	text = strings.TrimSpace(text)
	if strings.EqualFold(text, "-nan") { // as C prints it
		return math.NaN(), nil
	}
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%.40s is too large for float64", text)
	case err != nil:
		return 0, fmt.Errorf("%.40q is not a number", text)
	}
	return x, nil
}

// ParseRange reads FROM:TO:N as N evenly spaced points, both ends included.
func ParseRange(text string) ([]float64, error) {
	parts := strings.Split(text, ":")
	if len(parts) != 3 {
		return nil, errors.New("want FROM:TO:N, such as -4:4:21")
	}
	var ends [2]float64
	for i := range ends {
		var err error
		if ends[i], err = ParseNumber(parts[i]); err != nil {
			return nil, err
		}
		if math.IsInf(ends[i], 0) || math.IsNaN(ends[i]) {
			return nil, errors.New("FROM and TO must be finite")
		}
	}
	n, err := strconv.Atoi(strings.TrimSpace(parts[2]))
	if err != nil || n < 2 || n > MaxValues {
		return nil, fmt.Errorf("the number of points, N, must be a whole number from 2 to %d", MaxValues)
	}
	return spread(ends[0], ends[1], n), nil
}

func spread(from, to float64, n int) []float64 {
	x := make([]float64, n)
	steps := float64(n - 1)
	x[0], x[n-1] = from, to
	for i := 1; i < n-1; i++ {
		// Dividing last gives -3.6 and 0, where adding up steps gives their
		// neighbours. The conversions keep a compiler from fusing one product.
		left, right := steps-float64(i), float64(i)
		x[i] = (float64(from*left) + float64(to*right)) / steps
		if math.IsInf(x[i], 0) || math.IsNaN(x[i]) {
			x[i] = float64(from*(left/steps)) + float64(to*(right/steps))
		}
		// Where a step is smaller than the rounding error, a point could go back or pass the end.
		x[i] = min(max(x[i], min(x[i-1], to)), max(x[i-1], to))
	}
	return x
}
