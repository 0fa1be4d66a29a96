package formula

import (
	"github.com/ogive-go/ogive/internal/gen/decl"
	. "github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/primitive"
)

// elementaryKernels are the steps that users' formulas are compiled to, beside
// the activations and the kernels of arithmetic.go. Each function is within 4 ULP for every input.
var elementaryKernels = []decl.Kernel{
	unary("Exp", "eˣ", func(x Expr) Expr { return timesExp(1, x) }),
	unary("Expm1", "eˣ − 1", func(x Expr) Expr { return primitive.Expm1Times(Of(1), x) }),
	unary("Log", "ln x", primitive.LogFullRange),
	unary("Log1p", "ln(1 + x)", primitive.Log1pFullRange),
	unary("Sqrt", "√x", Sqrt),
	unary("Abs", "|x|", Abs),
	unary("Sign", "−1, 0 or 1, or NaN for NaN", func(x Expr) Expr { return If(Less(0, Abs(x)), WithSign(Of(1), x), x) }),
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

	binary("Divide", "x/y", Div[Expr, Expr]),
	binary("Minimum", "the smaller of x and y, or NaN if either is", func(x, y Expr) Expr { return keepNaN(y, AtMost(x, y)) }),
	binary("Maximum", "the larger of x and y, or NaN if either is", func(x, y Expr) Expr { return keepNaN(y, AtLeast(x, y)) }),
	binary("KeepNaN", "y, or NaN where x is", keepNaN[Expr]),
	binary("ChainMultiply", "x·y, or 0 where either is 0", func(x, y Expr) Expr {
		return If(Equal(x, 0), 0, If(Equal(y, 0), 0, Mul(x, y)))
	}),
	binary("ChainDivide", "x/y, or 0 where x is 0", func(x, y Expr) Expr { return If(Equal(x, 0), 0, Div(x, y)) }),

	selection("WhereLess", "then where x < y, and otherwise elsewhere", func(x, y, then, otherwise Expr) Expr {
		return If(Less(x, y), then, otherwise)
	}),
	selection("WhereLessEq", "then where x ≤ y, and otherwise elsewhere", func(x, y, then, otherwise Expr) Expr {
		return If(LessEq(x, y), then, otherwise)
	}),
	selection("OfLarger", "then where x > y, otherwise where x < y, and their mean elsewhere", func(x, y, then, otherwise Expr) Expr {
		return If(Less(y, x), then, If(Less(x, y), otherwise, Mul(Add(then, otherwise), 0.5)))
	}),

	step("Fill", "one value in every element", func(k *decl.Body) Expr { return k.Scalar("value") }),
	step("ProductAffine", "scale·x·y + shift", func(k *decl.Body) Expr {
		return MulAdd(Mul(k.Scalar("scale"), k.Input("x")), k.Input("y"), k.Scalar("shift"))
	}),
	step("ProductCombine", "a·x·y + b·z", func(k *decl.Body) Expr {
		return MulAdd(Mul(k.Scalar("a"), k.Input("x")), k.Input("y"), Mul(k.Scalar("b"), k.Input("z")))
	}),
	step("Gradient", "scale·derivative·dy, or NaN where x is", func(k *decl.Body) Expr {
		product := Mul(Mul(k.Scalar("scale"), k.Input("derivative")), k.Input("dy"))
		return keepNaN(k.Input("x"), product)
	}),
	{
		Name: "LargestMagnitude", Doc: "sets largest to the largest |x| of each row, or perhaps to NaN if there is one",
		Formats: decl.Reals, Layouts: []decl.Layout{decl.LongRows},
		Define: func(k *decl.Body) {
			k.Max("largest", AtLeast(Of(0), Abs(k.Input("x")))) // in this order, a NaN cannot hide a large neighbour
		},
	},

	// These are common, and so little work that a second pass would nearly double their time.
	step("RectifiedSquare", "scale·max(x, 0)² + shift", func(k *decl.Body) Expr {
		positive := AtLeast(k.Input("x"), 0)
		return MulAdd(Mul(k.Scalar("scale"), positive), positive, k.Scalar("shift"))
	}),
	step("RootCombine", "a·√(scale·x² + shift) + b·y", func(k *decl.Body) Expr {
		x := k.Input("x")
		root := Sqrt(MulAdd(Mul(k.Scalar("scale"), x), x, k.Scalar("shift")))
		return MulAdd(k.Scalar("a"), root, Mul(k.Scalar("b"), k.Input("y")))
	}),
	step("Cubic", "p0 + p1·x + p2·x² + p3·x³", func(k *decl.Body) Expr { return cubic(k, "p") }),
	step("Rational", "the Cubic with the coefficients p over that with q", func(k *decl.Body) Expr { return Div(cubic(k, "p"), cubic(k, "q")) }),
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

func binary(name, result string, f func(x, y Expr) Expr) decl.Kernel {
	return step(name, result, func(k *decl.Body) Expr { return f(k.Input("x"), k.Input("y")) })
}

func selection(name, result string, f func(x, y, then, otherwise Expr) Expr) decl.Kernel {
	return step(name, result, func(k *decl.Body) Expr { return f(k.Input("x"), k.Input("y"), k.Input("then"), k.Input("otherwise")) })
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
