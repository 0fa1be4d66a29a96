package activations

import (
	"math"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/turn"
)

// scalarExp makes independent calls from a bare loop, which is math.Exp at its fastest.
var scalarExp = measure.Baseline{Title: "math.Exp", Batch: func(_ *measure.LoadedCase, _, x []float32) func(int) {
	var out, in [shortLength]float64
	ogive.Convert(in[:], x)
	return func(calls int) {
		for i := range uint(calls) {
			out[i%shortLength] = math.Exp(in[i%shortLength])
		}
	}
}}

var mathLoop = measure.Baseline{Title: "math loop", Checked: true, Batch: func(t *measure.LoadedCase, dst, x []float32) func(int) {
	loop, width := mathLoops[t.Function], t.Shape[len(t.Shape)-1]
	return turn.Repeat(func() {
		for i := 0; i < len(x); i += width {
			loop(dst[i:i+width], x[i:i+width])
		}
	})
}}

// mathLoops are what one would write without a library, for one row. Each
// has a loop of its own, so that none pays for an indirect call per element.
var mathLoops = map[string]func(dst, x []float32){
	"gelu": func(dst, x []float32) {
		for i, v := range x {
			dst[i] = 0.5 * v * float32(1+math.Erf(float64(v)*(1/math.Sqrt2)))
		}
	},
	"gelu_tanh": func(dst, x []float32) {
		for i, v := range x {
			dst[i] = 0.5 * v * float32(1+math.Tanh(math.Sqrt2/math.SqrtPi*float64(v+0.044715*v*v*v)))
		}
	},
	"tanh": func(dst, x []float32) {
		for i, v := range x {
			dst[i] = float32(math.Tanh(float64(v)))
		}
	},
	"sigmoid": func(dst, x []float32) {
		for i, v := range x {
			dst[i] = 1 / float32(1+math.Exp(float64(-v)))
		}
	},
	"silu": func(dst, x []float32) {
		for i, v := range x {
			dst[i] = v / float32(1+math.Exp(float64(-v)))
		}
	},
	"elu": func(dst, x []float32) {
		for i, v := range x {
			if v < 0 {
				v = float32(math.Exp(float64(v)) - 1)
			}
			dst[i] = v
		}
	},
	"softplus": func(dst, x []float32) {
		for i, v := range x {
			dst[i] = float32(math.Log(1 + math.Exp(float64(v))))
		}
	},
	"mish": func(dst, x []float32) {
		for i, v := range x {
			dst[i] = v * float32(math.Tanh(math.Log(1+math.Exp(float64(v)))))
		}
	},
	"softmax": func(dst, x []float32) {
		top, sum := slices.Max(x), float32(0)
		for i, v := range x {
			dst[i] = float32(math.Exp(float64(v - top)))
			sum += dst[i]
		}
		scale := 1 / sum
		for i := range dst {
			dst[i] *= scale
		}
	},
}
