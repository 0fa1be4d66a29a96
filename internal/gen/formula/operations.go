package formula

import . "github.com/ogive-go/ogive/internal/gen/ir"

// An Operation is an elementwise kernel that is no activation.
type Operation struct {
	Name, Doc string
	Output    Expr
	Halves    bool // as for a Pass
}

// Operations lists the arithmetic that gated units, layers and optimisers are made of.
func Operations() []Operation {
	x, y, p, q := Input(0), Input(1), Param(0), Param(1)
	// A running mean that decays would otherwise stay subnormal, and slow, for good.
	flush := func(v Expr) Expr { return If(Less(Abs(v), smallestNormal), 0, v) }
	leaky, _ := leakyReLU(x, y, Expr{})
	return []Operation{
		{Name: "LeakyByElement", Doc: "stores leaky_relu(x) with the slope y", Output: leaky, Halves: true},
		{Name: "Multiply", Doc: "stores x·y", Output: Mul(x, y)},
		{Name: "Affine", Doc: "stores p·x + q", Output: MulAdd(p, x, q)},
		{Name: "Combine", Doc: "stores p·x + q·y", Output: MulAdd(p, x, Mul(q, y))},
		{Name: "Blend", Doc: "stores p·x + q·y, or 0 if that is subnormal", Output: flush(MulAdd(p, x, Mul(q, y)))},
		{Name: "BlendSquare", Doc: "stores p·x + (q·y)², or 0 if that is subnormal", Output: flush(MulAdd(p, x, Square(Mul(q, y))))},
		{Name: "OverRoot", Doc: "stores x/(p·√y + q)", Output: Div(x, MulAdd(p, Sqrt(y), q))},
	}
}
