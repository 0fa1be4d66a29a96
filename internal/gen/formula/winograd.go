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
