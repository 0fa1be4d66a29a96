package formula

import (
	"github.com/ogive-go/ogive/internal/gen/decl"
	. "github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/primitive"
)

// elementaryKernels are the functions that users' formulas call, beside the activations.
// Each is within 4 ULP for every input. The lighter parts of formulas are Operations.
var elementaryKernels = []decl.Kernel{
	unary("Exp", "eˣ", func(x Expr) Expr { return timesExp(1, x) }),
	unary("Expm1", "eˣ − 1", func(x Expr) Expr { return primitive.Expm1Times(Of(1), x) }),
	unary("Log", "ln x", primitive.LogFullRange),
	unary("Log1p", "ln(1 + x)", primitive.Log1pFullRange),
	unary("Sin", "sin x, for |x| up to LargestAngle", primitive.Sin),
	unary("Cos", "cos x, for |x| up to LargestAngle", primitive.Cos),
	unary("Sinc", "sin(πx)/(πx)", primitive.Sinc),
	unary("SincSlope", "the derivative of Sinc", primitive.SincSlope),
	unary("Sinh", "sinh x", sinh),
	unary("Cosh", "cosh x", cosh),
	unary("Asinh", "asinh x", primitive.Asinh),
	unary("AsinhSlope", "the derivative of asinh x", primitive.AsinhSlope),
	unary("Atan", "atan x", primitive.Atan),
	unary("Erf", "erf x", primitive.Erf),
	unary("ErfSlope", "the derivative of erf x", primitive.ErfSlope),
	unary("Erfc", "1 − erf x", primitive.Erfc),

	{
		Name: "LogDoubleWord", Doc: "stores ln|x| as the sum of high and low, for Pow", Formats: decl.Reals,
		Define: func(k *decl.Body) {
			k.Store("high", primitive.LogHigh(k.Input("x")))
			k.Store("low", primitive.LogLow(k.Input("x")))
		},
	},
	step("Pow", "xʸ, given the LogDoubleWord of x", func(k *decl.Body) Expr {
		return primitive.Pow(k.Input("x"), k.Input("y"), k.Input("logHigh"), k.Input("logLow"))
	}),

	// The interpreter would leave the divider idle while it computes the two polynomials.
	step("Rational", "(p0 + p1·x + p2·x² + p3·x³)/(q0 + q1·x + q2·x² + q3·x³)", func(k *decl.Body) Expr { return Div(cubic(k, "p"), cubic(k, "q")) }),
	step("Fill", "one value in every element", func(k *decl.Body) Expr { return k.Scalar("value") }),
	{
		Name: "LargestMagnitude", Doc: "sets largest to the largest |x| of each row, or perhaps to NaN if there is one",
		Formats: decl.Reals, Layouts: []decl.Layout{decl.LongRows},
		Define: func(k *decl.Body) {
			k.Max("largest", AtLeast(Of(0), Abs(k.Input("x")))) // in this order, a NaN cannot hide a large neighbour
		},
	},
}

func cubic(k *decl.Body, name string) Expr {
	return Polynomial(k.Input("x"), k.Scalar(name+"0"), k.Scalar(name+"1"), k.Scalar(name+"2"), k.Scalar(name+"3"))
}

func step(name, result string, value func(k *decl.Body) Expr) decl.Kernel {
	return decl.Kernel{Name: name, Doc: "stores " + result, Formats: decl.Reals, Define: func(k *decl.Body) { k.Store("dst", value(k)) }}
}

func unary(name, result string, f func(x Expr) Expr) decl.Kernel {
	return step(name, result, func(k *decl.Body) Expr { return f(k.Input("x")) })
}

// timesExp is k·eˣ for any x.
func timesExp(k float64, x Expr) Expr {
	exp := primitive.ExpFullRange
	return exp.Times(Of(k), Clamp(x, exp.MinArg, Neg(exp.MinArg)))
}

// sinh is h + h/(2h + 1) with h = (e^|x| − 1)/2, a sum of positive terms that overflows only when its value does.
func sinh(x Expr) Expr {
	h := primitive.Expm1Times(Of(0.5), Abs(x))
	finite := AtMost(h, 0x1p60)
	return WithSign(Abs(MulAdd(Div(finite, Add(finite, 0.5)), 0.5, h)), x)
}

// cosh is h + 1/(4h) with h = e^|x|/2.
func cosh(x Expr) Expr {
	h := timesExp(0.5, Abs(x))
	return AtLeast(Add(h, Div(0.25, h)), 1)
}
