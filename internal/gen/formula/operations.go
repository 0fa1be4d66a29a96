package formula

import (
	"github.com/ogive-go/ogive/internal/gen/decl"
	. "github.com/ogive-go/ogive/internal/gen/ir"
)

// Operations are the light steps of users' formulas, which the interpreter runs. An operand that has no
// form in its place is first stored or loaded, so a further form saves time but costs assembly.
var Operations = []decl.Operation{
	{Name: "Load", Doc: "is u", Places: "m n", Value: ofOne(unchanged)},
	{Name: "Add", Doc: "is u + v", Places: "am", Commutes: true, Value: ofTwo(Add[Expr, Expr])},
	{Name: "Multiply", Doc: "is u·v", Places: "am mm", Commutes: true, Value: ofTwo(Mul[Expr, Expr])},
	{Name: "MulAdd", Doc: "is u·v + w", Places: "amm amn anm ann mma mna mnn", Commutes: true, Value: func(u, v, w, _ Expr) Expr {
		return MulAdd(u, v, w)
	}},
	// Finding an operand in memory takes as long as two multiplications, so these read theirs once.
	{Name: "SquareAdd", Doc: "is u² + v", Places: "an mn mm", Value: ofTwo(func(u, v Expr) Expr { return MulAdd(u, u, v) })},
	{Name: "Horner", Doc: "is (u·v + w)·v + z", Places: "amnn nmnn", Value: func(u, v, w, z Expr) Expr { return Polynomial(v, z, w, u) }},
	{Name: "Divide", Doc: "is u/v", Places: "am ma na", Value: ofTwo(Div[Expr, Expr])},
	{Name: "DivideByNumber", Doc: "is u/v, where 1/v is w + z, and those have the same sign", Places: "annn mnnn", Value: func(u, v, w, z Expr) Expr {
		// With a fused multiply-add this is exact where the quotient is, and several times quicker than dividing.
		return ifFused.Call(MulAdd(u, w, Mul(u, z)), Div(u, v))
	}},
	{Name: "Sqrt", Doc: "is √u", Places: "a", Value: ofOne(Sqrt)},
	{Name: "Abs", Doc: "is |u|", Places: "a m", Value: ofOne(Abs)},
	{Name: "Sign", Doc: "is −1, 0 or 1, or NaN for NaN", Places: "a m", Value: ofOne(func(u Expr) Expr { return If(Less(0, Abs(u)), WithSign(Of(1), u), u) })},
	{Name: "AtLeast", Doc: "is the larger of u and v, or NaN if u is", Places: "an mn", Value: ofTwo(AtLeast[Expr])},
	{Name: "Clamp", Doc: "is u limited to [v, w], or NaN if u is", Places: "ann mnn", Value: valueOf(hardtanh)},
	{Name: "Maximum", Doc: "is the larger of u and v, or NaN if either is", Places: "am", Commutes: true, Value: ofTwo(func(u, v Expr) Expr {
		return keepNaN(u, AtLeast(v, u))
	})},
	{Name: "Minimum", Doc: "is the smaller of u and v, or NaN if either is", Places: "am", Commutes: true, Value: ofTwo(func(u, v Expr) Expr {
		return keepNaN(u, AtMost(v, u))
	})},
	{Name: "KeepNaN", Doc: "is v, or NaN where u is", Places: "ma", Value: ofTwo(keepNaN[Expr])},
	{Name: "ChainMultiply", Doc: "is u·v, or 0 where either is 0", Places: "am", Commutes: true, Value: ofTwo(func(u, v Expr) Expr {
		return If(Equal(v, 0), 0, If(Equal(u, 0), 0, Mul(u, v)))
	})},
	{Name: "ChainDivide", Doc: "is u/v, or 0 where u is 0", Places: "am ma", Value: ofTwo(func(u, v Expr) Expr { return If(Equal(u, 0), 0, Div(u, v)) })},

	{Name: "WhereLess", Doc: "is w where u < v, and otherwise z", Places: "mmam mmma nmam nmma", Value: func(u, v, w, z Expr) Expr {
		return If(Less(u, v), w, z)
	}},
	{Name: "WhereLessEq", Doc: "is w where u ≤ v, and otherwise z", Places: "mmam mmma", Value: func(u, v, w, z Expr) Expr {
		return If(LessEq(u, v), w, z)
	}},
	{Name: "OfLarger", Doc: "is w where u > v, z where u < v, and otherwise their mean", Places: "mmam", Value: func(u, v, w, z Expr) Expr {
		return If(Less(v, u), w, If(Less(u, v), z, Mul(Add(w, z), 0.5)))
	}},

	// The commonest functions of the catalogue are so light that a call of their kernels would be most of their time.
	{Name: "LeakyReLU", Doc: "is leaky_relu(u, v)", Places: "an", Value: valueOf(leakyReLU)},
	{Name: "LeakyReLUSlope", Doc: "is the derivative of leaky_relu(u, v)", Places: "an", Value: slopeOf(leakyReLU)},
	{Name: "ThresholdSlope", Doc: "is the derivative of a threshold at v", Places: "an mn", Value: slopeOf(func(u, v, _ Expr) (Expr, Expr) { return threshold(u, v, v) })},
	{Name: "HardtanhSlope", Doc: "is the derivative of hardtanh(u, v, w)", Places: "ann mnn", Value: slopeOf(hardtanh)},

	{Name: "LoadBFloat16", Doc: "is u", Places: "m", Half: BFloat16, Value: ofOne(unchanged)},
	{Name: "LoadFloat16", Doc: "is u", Places: "m", Half: Float16, Value: ofOne(unchanged)},
	{Name: "RoundToBFloat16", Doc: "is u, with its upper half rounded", Places: "a", Half: BFloat16, Value: ofOne(roundToBFloat16)},

	{Name: "Store", Doc: "writes u to v", Places: "am", Effect: decl.Stores},
	{Name: "StoreBFloat16", Doc: "writes the upper half of u to v", Places: "am", Effect: decl.Stores, Half: BFloat16},
	{Name: "StoreFloat16", Doc: "rounds u into v", Places: "am", Effect: decl.Stores, Half: Float16},
	{Name: "Stream", Doc: "is Store past the caches, to memory that starts a cache line", Places: "am", Effect: decl.Streams},
	{Name: "StreamBFloat16", Doc: "is StoreBFloat16 past the caches", Places: "am", Effect: decl.Streams, Half: BFloat16},
	{Name: "StreamFloat16", Doc: "is StoreFloat16 past the caches", Places: "am", Effect: decl.Streams, Half: Float16},
	{Name: "Prefetch", Doc: "fetches u into the caches", Places: "m", Effect: decl.Prefetches},
	{Name: "PrefetchHalf", Doc: "is Prefetch for 16-bit data", Places: "m", Effect: decl.Prefetches, Half: Float16},
	{Name: "Fence", Doc: "orders what was streamed before all later stores", Effect: decl.Fences},
	{Name: "StoreAndRepeat", Doc: "is Store and then Repeat", Places: "am", Effect: decl.Stores, Repeats: true},
	{Name: "Repeat", Doc: "goes back to the first step, with the next strip", Repeats: true},
}

type operands = func(u, v, w, z Expr) Expr

func ofOne(f func(u Expr) Expr) operands    { return func(u, _, _, _ Expr) Expr { return f(u) } }
func ofTwo(f func(u, v Expr) Expr) operands { return func(u, v, _, _ Expr) Expr { return f(u, v) } }

func valueOf(f Formula) operands {
	return func(u, v, w, _ Expr) Expr { value, _ := f(u, v, w); return value }
}

func slopeOf(f Formula) operands {
	return func(u, v, w, _ Expr) Expr { _, derivative := f(u, v, w); return derivative }
}

// ifFused is its first argument on a target with FMA, and otherwise its second, which has the same exact value.
var ifFused = &Primitive{Expand: func(t Target, args ...Expr) Expr {
	if t.FMA {
		return args[0]
	}
	return args[1]
}}
