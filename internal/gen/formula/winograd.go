package formula

import (
	"github.com/ogive-go/ogive/internal/gen/decl"
	. "github.com/ogive-go/ogive/internal/gen/ir"
)

// winogradKernels are the transforms of Winograd's F(4, 3), with the points 0, 1, −1, 2, −2 and ∞. Each argument is a line of an image.
var winogradKernels = []decl.Kernel{{
	Name: "CombineThree", Doc: "stores a·x + b·y + c·z",
	Formats: decl.Float32,
	Define: func(k *decl.Body) {
		x, y, z, a, b, c := k.Input("x"), k.Input("y"), k.Input("z"), k.Scalar("a"), k.Scalar("b"), k.Scalar("c")
		k.Store("dst", MulAdd(a, x, MulAdd(b, y, Mul(c, z))))
	},
}, {
	Name: "WinogradWeights", Doc: "stores the middle four of the six transformed rows of weights. The other two are g0 and g2",
	Formats: decl.Float32,
	Define: func(k *decl.Body) {
		g0, g1, g2 := k.Input("g0"), k.Input("g1"), k.Input("g2")
		inner, outer := Mul(Add(g0, g2), -1./6), Mul(MulAdd(g2, 4, g0), 1./24)
		k.Store("plane1", MulAdd(g1, -1./6, inner))
		k.Store("plane2", MulAdd(g1, 1./6, inner))
		k.Store("plane3", MulAdd(g1, 1./12, outer))
		k.Store("plane4", MulAdd(g1, -1./12, outer))
	},
}, {
	Name: "WinogradWeightsBackward", Doc: "adds the gradients of WinogradWeights's planes to those of g0 and g2, and replaces the first by that of g1",
	Formats: decl.Float32,
	Define: func(k *decl.Body) {
		dg0, d1, dg2, d2, d3, d4 := k.Input("dg0"), k.Input("dplane1"), k.Input("dg2"), k.Input("dplane2"), k.Input("dplane3"), k.Input("dplane4")
		inner, outer := Mul(Add(d1, d2), -1./6), Add(d3, d4)
		k.Store("dg0", Add(dg0, MulAdd(outer, 1./24, inner)))
		k.Store("dplane1", MulAdd(Sub(d2, d1), 1./6, Mul(Sub(d3, d4), 1./12)))
		k.Store("dg2", Add(dg2, MulAdd(outer, 1./6, inner)))
	},
}, {
	Name: "WinogradInput", Doc: "stores the middle four of the six transformed lines of input",
	Formats: decl.Float32,
	Define: func(k *decl.Body) {
		x1, x2, x3, x4 := k.Input("x1"), k.Input("x2"), k.Input("x3"), k.Input("x4")
		even, odd := MulAdd(x2, -4, x4), MulAdd(x1, -4, x3)
		k.Store("plane1", Add(even, odd))
		k.Store("plane2", Sub(even, odd))
		k.Store("plane3", MulAdd(Sub(x3, x1), 2, Sub(x4, x2)))
		k.Store("plane4", MulAdd(Sub(x3, x1), -2, Sub(x4, x2)))
	},
}, {
	Name: "WinogradOutput", Doc: "turns six lines of products into four of output",
	Formats: decl.Float32,
	Define: func(k *decl.Body) {
		m0, m1, m2, m3, m4, m5 := k.Input("m0"), k.Input("m1"), k.Input("m2"), k.Input("m3"), k.Input("m4"), k.Input("m5")
		k.Store("y0", Add(Add(m0, Add(m1, m2)), Add(m3, m4)))
		k.Store("y1", MulAdd(Sub(m3, m4), 2, Sub(m1, m2)))
		k.Store("y2", MulAdd(Add(m3, m4), 4, Add(m1, m2)))
		k.Store("y3", Add(MulAdd(Sub(m3, m4), 8, Sub(m1, m2)), m5))
	},
}, {
	Name: "WinogradOutputBackward", Doc: "stores the gradients of the middle four lines of WinogradOutput's products. The other two are dy0 and dy3",
	Formats: decl.Float32,
	Define: func(k *decl.Body) {
		dy0, dy1, dy2, dy3 := k.Input("dy0"), k.Input("dy1"), k.Input("dy2"), k.Input("dy3")
		k.Store("dm1", Add(Add(dy0, dy2), Add(dy1, dy3)))
		k.Store("dm2", Sub(Add(dy0, dy2), Add(dy1, dy3)))
		even, odd := MulAdd(dy2, 4, dy0), MulAdd(dy3, 4, dy1)
		k.Store("dm3", MulAdd(odd, 2, even))
		k.Store("dm4", MulAdd(odd, -2, even))
	},
}}
