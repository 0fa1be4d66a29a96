package formulas

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/tensor"
)

// An entry is a way for users to call a formula, in one element type.
type entry struct {
	forward, backward, dtype string
	build                    func(f formula, training bool, shape []int) *measure.Workload
}

func functions[T ogive.Float]() (plain, withGate entry) {
	dtype, _ := tensor.DescribeType[T]()
	return entry{"Forward", "Backward", dtype, elementwise[T]}, entry{"Gated", "GatedBackward", dtype, gated[T]}
}

func (e entry) newCase(f formula, training bool, shape ...int) measure.Case {
	c := measure.NewCase("formula", shape, func(shape []int) *measure.Workload { return e.build(f, training, shape) })
	call := e.forward
	if training {
		call += "+" + e.backward
	}
	c.Label = fmt.Sprintf("%s(formula %s) %s %s", call, f.name, e.dtype, measure.FormatShape(shape))
	c.KeepOverhead = tensor.Elements(shape) < measure.KeepOverheadBelow
	for i := range c.OverheadShape {
		c.OverheadShape[i] = 16 + i // torch.compile would write other code for a size of 1, or for equal sizes
	}
	return c
}

// Gaps returns the cases of the gaps suite: formulas that nothing was tuned for, through each interface.
// They are few, since torch.compile takes seconds for each.
func Gaps() []measure.Case {
	const infer, train, medium, huge = false, true, 100_003, 50_000_000
	f32, gated32 := functions[float32]()
	f64, gated64 := functions[float64]()
	bf16, gatedBF16 := functions[ogive.BFloat16]()
	f16, _ := functions[ogive.Float16]()
	layer := entry{"nn.Activation.Forward", "Backward", "float32", activationLayer}
	learned := entry{"nn.LearnedActivation.Forward", "Backward", "float32", learnedLayer}
	block := entry{"nn.FeedForward.Forward", "Backward", "float32", feedForward}

	light := func(parts int) formula { return random("light", parts, lightParts) }
	mixed := func(parts int) formula { return random("mixed", parts, slices.Concat(heavyParts, lightParts)) }
	pade := inPython("Padé", "(0.03 + 0.5*x + 0.6*x**2 + 0.2*x**3 + 0.03*x**4 + 0.002*x**5)/(1 + torch.abs(0.1*x + 0.4*x**2 + 0.01*x**3 + 0.003*x**4))")
	root := inPython("power", "torch.sign(x)*(torch.abs(x) + 0.5)**0.7")
	high := inPython("high power", "torch.exp(-x**8)")
	snake := formula{"snake", "snake", "x + torch.sin(alpha*x)**2/alpha"}
	star := formula{"star_relu", "star_relu", "scale*torch.relu(x)**2 + bias"}
	return []measure.Case{
		f32.newCase(light(1), infer, medium), f32.newCase(light(10), infer, medium), f32.newCase(light(100), infer, medium),
		f32.newCase(light(10), train, medium), f32.newCase(light(100), train, medium),
		f32.newCase(mixed(10), infer, medium), f32.newCase(mixed(100), infer, medium), f32.newCase(mixed(10), train, medium),
		f32.newCase(pade, train, medium), f32.newCase(root, infer, medium), f32.newCase(high, infer, medium),
		f32.newCase(light(100), infer, 1), f32.newCase(mixed(10), train, 100), f32.newCase(light(10), infer, 4097),
		f32.newCase(light(10), infer, huge), f32.newCase(mixed(10), train, huge/5),
		f64.newCase(light(30), infer, medium), f64.newCase(mixed(5), train, medium),
		bf16.newCase(light(5), infer, medium), bf16.newCase(mixed(30), train, medium), f16.newCase(light(3), train, medium),
		gated32.newCase(light(5), train, medium), gated64.newCase(mixed(3), infer, medium), gatedBF16.newCase(mixed(5), train, medium),
		layer.newCase(mixed(10), train, 1001, 100), learned.newCase(snake, train, 1001, 100), learned.newCase(star, train, 14287, 7),
		block.newCase(mixed(10), infer, 1000, 129, 257), block.newCase(light(10), train, 1000, 129, 257),
	}
}

// inPython returns a formula whose spec is its PyTorch code.
func inPython(name, code string) formula { return formula{name, code, code} }

// The parts of random formulas. U and V stand for smaller formulas, and C for a number. None can overflow or leave its domain.
var (
	lightParts = []string{
		"(U + V)", "(U - V)", "(U*V)", "(C*U)", "(U + C)", "(U/C)", "torch.abs(U)", "torch.relu(U)", "torch.clamp(U, -C, C)",
		"torch.maximum(U, V)", "torch.minimum(U, V)", "torch.where(x > C, U, V)",
	}
	heavyParts = []string{
		"torch.sin(U)", "torch.tanh(U)", "torch.sigmoid(U)", "torch.erf(U)", "torch.atan(U)", "F.softplus(U)", "F.silu(U)",
		"torch.exp(-U**2)", "torch.log1p(U**2)",
	}
)

// random returns a formula with so many parts, which is the same in every run.
func random(kind string, parts int, choices []string) formula {
	rng := rand.New(rand.NewPCG(uint64(parts), uint64(len(choices))))
	var draw func(parts int) string
	draw = func(parts int) string {
		if parts == 0 {
			return "x"
		}
		part, inU := choices[rng.IntN(len(choices))], parts-1
		if strings.Contains(part, "V") {
			inU = rng.IntN(parts)
		}
		return strings.NewReplacer("U", draw(inU), "V", draw(parts-1-inU), "C", fmt.Sprint(float64(3+rng.IntN(15))/10)).Replace(part)
	}
	for {
		if f := inPython(fmt.Sprint(kind, " ", parts), draw(parts)); ogive.MustParse(f.spec).IsFormula() {
			return f
		}
	}
}
