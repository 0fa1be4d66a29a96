// Package formulas has the suites of users' formulas, beside eager PyTorch and torch.compile.
package formulas

import (
	"fmt"
	"math/rand/v2"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/peer"
	"github.com/ogive-go/ogive/bench/internal/tensor"
)

// A formula is written once as a spec, and once as a PyTorch user would write it.
type formula struct{ name, spec, python string }

var formulas = []formula{
	{"snake", "x+sin(x)^2", "x + torch.sin(x)**2"},
	{"softcap", "30*tanh(x/30)", "30*torch.tanh(x/30)"},
	{"max_sigmoid", "max(x,sigmoid(x))", "torch.maximum(x, torch.sigmoid(x))"},
	{"serf", "x*erf(log1p(exp(x)))", "x*torch.erf(torch.log1p(torch.exp(x)))"},
	{"squareplus", "(x+sqrt(x*x+4))/2", "(x + torch.sqrt(x*x + 4))/2"},
	{"star_relu", "0.8944*relu(x)^2-0.4472", "0.8944*torch.relu(x)**2 - 0.4472"},
	{"piecewise", "where(x>0,x^2,expm1(x)-x/2)", "torch.where(x > 0, x**2, torch.expm1(x) - x/2)"},
	{"telu", "x*tanh(exp(x))", "x*torch.tanh(torch.exp(x))"},
	{"cosine_unit", "x*cos(x)", "x*torch.cos(x)"},
	{"gaussian", "exp(-x^2)", "torch.exp(-x**2)"},
	{"signed_log", "sign(x)*log1p(abs(x))", "torch.sign(x)*torch.log1p(torch.abs(x))"},
	{"atan_gate", "x*(atan(x)/pi+0.5)", "x*(torch.atan(x)/torch.pi + 0.5)"},
	{"clipped_gelu", "clamp(gelu(x),-10,10)", "torch.clamp(F.gelu(x), -10, 10)"},
	{"rational", "(x+x^3/8)/(1+x^2/2)", "(x + x**3/8)/(1 + x**2/2)"},
}

// Compiled returns torch.compile as a rival on formulas.
func Compiled() measure.Contender {
	return peer.PyTorch.WithScript("peer_formulas_compiled.py").Titled("torch.compile")
}

// Suites returns this package's suites, in the order in which they run.
func Suites() []measure.Suite {
	rivals := measure.Against(peer.PyTorch, Compiled())
	shape := []int{64, 1024}
	forward := measure.Versus("formulas", "Formulas, forward, float32, 64×1024",
		cases(shape, forwardWorkload), measure.OneThread, rivals, measure.MeanAtLeast(2), measure.EachAtLeast(1))
	forward.NoAllocations = true
	return []measure.Suite{
		forward,
		measure.Versus("formulas-train", "Formulas, forward plus backward, float32, 64×1024",
			cases(shape, trainWorkload), measure.OneThread, rivals, measure.MeanAtLeast(2.5)),
		measure.Versus("formulas-large", "Formulas, forward, float32, 32×100×2048",
			cases([]int{32, 100, 2048}, forwardWorkload), measure.OneThread, rivals),
		{
			Name: "formulas-start", Title: "From a new formula's text to its first 16 results", Unit: "formula",
			Cases: cases([]int{1}, startWorkload), Contenders: []measure.Contender{measure.OneThread},
		},
	}
}

func cases(shape []int, build func(formula, []int) *measure.Workload) []measure.Case {
	var all []measure.Case
	for _, f := range formulas {
		c := measure.NewCase(f.name, shape, func(shape []int) *measure.Workload { return build(f, shape) })
		c.Label = "`" + f.spec + "`"
		all = append(all, c)
	}
	return all
}

func forwardWorkload(f formula, shape []int) *measure.Workload {
	return checked(elementwise[float32](f, false, shape))
}
func trainWorkload(f formula, shape []int) *measure.Workload {
	return checked(elementwise[float32](f, true, shape))
}

// checked has every element of w's output compared, which these short formulas allow.
func checked(w *measure.Workload) *measure.Workload {
	_, tolerance := tensor.DescribeType[float32]()
	w.Output.Check = func(want []byte) error {
		return tensor.Compare(tensor.View[float32](w.Output.Bytes), tensor.View[float32](want), tolerance)
	}
	return w
}

// startWorkload adds another tiny term to the formula on each call, so that none has been compiled before.
func startWorkload(f formula, _ []int) *measure.Workload {
	w, calls := &measure.Workload{}, 0
	x := w.AddInput([]int{16}, (*rand.Rand).NormFloat64)
	var y []float32
	w.Output, y = tensor.New[float32]([]int{16})
	w.Run = func() {
		calls++
		ogive.Forward(ogive.MustParse(fmt.Sprintf("%s+%de-30", f.spec, calls)), y, x)
	}
	return w
}
