// Package activations has the suites of activations, gated units and softmax.
package activations

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/peer"
	"github.com/ogive-go/ogive/bench/internal/tensor"
	"github.com/ogive-go/ogive/internal/engine/isa"
)

// Suites returns this package's suites, in the order in which they run.
func Suites() []measure.Suite {
	return []measure.Suite{
		forwardSuite(),
		backwardSuite(),
		copySuite(),
		avx2Suite(),
		avx2BackwardSuite(),
		portableSuite(),
		shortSuite(),
		valuesSuite(),
		typeSuite[float64]([]int{32, 1024}), // as many bytes as float32, to stay in L2
		typeSuite[ogive.BFloat16](InL2),
		typeSuite[ogive.Float16](InL2),
		swiGLUSuite(),
		axesSuite(),
		rowsSuite(),
		threadsSuite(),
		catalogueSuite(),
	}
}

var (
	// InL2 is a float32 shape that fits the L2 cache.
	InL2              = []int{64, 1024}
	forwardFunctions  = []string{"gelu", "gelu_tanh", "tanh", "sigmoid", "silu", "elu", "softplus", "mish", "softmax"}
	backwardFunctions = []string{"gelu", "gelu_tanh", "silu", "elu", "softplus", "mish"}
)

// targets are the speed-ups that an instruction set should reach.
type targets struct{ forwardMean, gelu, lowest, backwardMean float64 }

func targetsOf(level string) targets {
	if level == "avx512" {
		return targets{forwardMean: 2.1, gelu: 2.5, lowest: 1.4, backwardMean: 4.7}
	}
	return targets{forwardMean: 1.7, gelu: 2.2, lowest: 1.1, backwardMean: 4.5}
}

func (t targets) forward() []measure.Target {
	return []measure.Target{
		measure.MeanAtLeast(t.forwardMean), measure.EachAtLeast(t.lowest),
		measure.EachAtLeast(t.gelu).Only("gelu", func(c measure.Case) bool { return c.Function == "gelu" }),
	}
}

func (t targets) backward() []measure.Target {
	return []measure.Target{measure.MeanAtLeast(t.backwardMean), measure.EachAtLeast(1.5)}
}

// besideTheFastest adds other peers to a suite whose targets are set against PyTorch alone, and the speed-up over the fastest of them all.
func besideTheFastest(s measure.Suite, others ...measure.Contender) measure.Suite {
	overPyTorch := &s.Ratios[len(s.Ratios)-1]
	overPyTorch.Title = "over PyTorch"
	s.Contenders = append(s.Contenders, others...)
	s.Ratios = append(s.Ratios, measure.NewRatio("over the fastest", slices.Concat(overPyTorch.Rivals, others), overPyTorch.Subject, measure.MeanAtLeast(2), measure.EachAtLeast(1)))
	return s
}

func forwardSuite() measure.Suite {
	return measure.Versus("forward", "Forward, float32, 64×1024",
		Cases(Forward[float32], forwardFunctions, InL2),
		measure.OneThread, measure.Against(peer.PyTorch, peer.OneDNN, peer.ONNXRuntime), targetsOf(ogive.ISA()).forward()...)
}

func backwardSuite() measure.Suite {
	s := measure.Versus("backward", "Backward, float32, 64×1024",
		Cases(Backward, backwardFunctions, InL2),
		measure.OneThread, measure.Against(peer.PyTorch), targetsOf(ogive.ISA()).backward()...)
	return besideTheFastest(s, peer.OneDNN)
}

func copySuite() measure.Suite {
	family := []string{"relu", "leaky_relu", "relu6", "relu2", "hardtanh", "hardsigmoid", "hardswish"}
	return measure.Versus("copy", "Against copy, float32, 64×1024 unless stated",
		append(Cases(Forward[float32], family, InL2), Forward[float32]("gelu", []int{32, 100, 2048}).WithShape()),
		measure.OneThread, measure.Against(measure.Copy), measure.EachAtLeast(0.8))
}

// onAVX2 is measure.Versus with ogive held to AVX2.
func onAVX2(name, title string, cases []measure.Case, rivals []measure.Contender, targets []measure.Target) measure.Suite {
	level := slices.IndexFunc(isa.Available(), func(l isa.Level) bool { return l.String() == "avx2" })
	s := measure.Versus(name, title, cases, measure.OnLevel(isa.Level(max(level, 0))), rivals, targets...)
	if level < 0 {
		s.Skip = "it needs AVX2"
	}
	return s
}

// avx2Suite holds its targets against ONNX Runtime even where that uses AVX-512. A second ratio then leaves it out.
func avx2Suite() measure.Suite {
	held, ort := measure.Against(peer.PyTorch.LimitedTo("avx2"), peer.OneDNN.LimitedTo("avx2")), peer.ONNXRuntime.LimitedTo("avx2")
	s := onAVX2("avx2", "Forward, float32, 64×1024, held to AVX2",
		Cases(Forward[float32], forwardFunctions, InL2), append(slices.Clip(held), ort), targetsOf("avx2").forward())
	if strings.Contains(ort.Name(), "free to use") {
		s.Ratios = append(s.Ratios, measure.NewRatio("without ONNX Runtime", held, s.Contenders[0]))
	}
	return s
}

func avx2BackwardSuite() measure.Suite {
	s := onAVX2("avx2-backward", "Backward, float32, 64×1024, held to AVX2",
		Cases(Backward, backwardFunctions, InL2), measure.Against(peer.PyTorch.LimitedTo("avx2")), targetsOf("avx2").backward())
	return besideTheFastest(s, peer.OneDNN.LimitedTo("avx2"))
}

func portableSuite() measure.Suite {
	return measure.Versus("portable", "Portable Go, float32, 64×1024",
		Cases(Forward[float32], forwardFunctions, InL2),
		measure.OnLevel(isa.Portable), measure.Against(mathLoop), measure.MeanAtLeast(2), measure.EachAtLeast(2))
}

const shortLength = 16

func shortSuite() measure.Suite {
	cases := Cases(Forward[float32], forwardFunctions, []int{shortLength})
	for i := range cases {
		cases[i].Units = 1
	}
	return measure.Suite{
		Name: "short", Title: "16 float32 elements against one scalar math.Exp", Unit: "call",
		Cases:         cases,
		Contenders:    []measure.Contender{measure.OneThread, scalarExp},
		Ratios:        []measure.Ratio{measure.NewRatio("cost", measure.Against(measure.OneThread), scalarExp, measure.EachUnder(4))},
		NoAllocations: true,
	}
}

func valuesSuite() measure.Suite {
	normal := measure.OnValues("normal", (*rand.Rand).NormFloat64)
	unusual := []measure.Contender{
		measure.OnValues("below −4", func(r *rand.Rand) float64 { return -3 - 20*math.Abs(r.NormFloat64()) }),
		measure.OnValues("huge", func(r *rand.Rand) float64 { return r.NormFloat64() * math.Pow(10, 2+35*r.Float64()) }),
		measure.OnValues("half −Inf", func(r *rand.Rand) float64 { return [...]float64{r.NormFloat64(), math.Inf(-1)}[r.IntN(2)] }),
		measure.OnValues("subnormal", func(r *rand.Rand) float64 { return r.NormFloat64() * 1e-40 }),
	}
	s := measure.Suite{
		Name: "values", Title: "Dependence on the values, float32, 64×1024",
		Cases:      slices.Concat(Cases(Forward[float32], forwardFunctions, InL2), Cases(Backward, backwardFunctions, InL2)),
		Contenders: append([]measure.Contender{normal}, unusual...),
	}
	for _, values := range unusual {
		s.Ratios = append(s.Ratios, measure.NewRatio(values.Name()+" cost", measure.Against(values), normal, measure.EachUnder(1.1)))
	}
	return s
}

func typeSuite[T ogive.Float](shape []int) measure.Suite {
	name, _ := tensor.DescribeType[T]()
	s := measure.Versus(name, fmt.Sprintf("Forward, %s, %s", name, measure.FormatShape(shape)),
		Cases(Forward[T], forwardFunctions, shape),
		measure.OneThread, measure.Against(peer.PyTorch), measure.MeanAtLeast(4), measure.EachAtLeast(1.3))
	return besideTheFastest(s, peer.OneDNN, peer.ONNXRuntime)
}

func swiGLUSuite() measure.Suite {
	return measure.Versus("swiglu", "SwiGLU, float32",
		[]measure.Case{swiGLU([]int{1, 14336}).WithShape(), swiGLU(InL2).WithShape(), swiGLU([]int{128, 5632}).WithShape()},
		measure.OneThread, measure.Against(peer.PyTorch), measure.EachAtLeast(2))
}

func axesSuite() measure.Suite {
	on := func(axis int, shape ...int) measure.Case {
		c := softmax[float32](shape, axis).WithShape()
		c.Label += fmt.Sprint(", axis ", axis)
		return c
	}
	s := measure.Versus("axes", "Softmax on other axes than the last, float32",
		[]measure.Case{
			on(1, 1, 21, 56, 56),  // classes of a segmentation map
			on(1, 4, 150, 64, 64), // the same, larger than L2
			on(2, 1, 4, 16, 8400), // bins of a detector's box edges
			on(1, 8, 128, 64),     // positions of a sequence
			on(1, 32, 512, 2),     // start and end of an answer span
			on(0, 1024, 64),       // columns of a matrix
		},
		measure.OneThread, measure.Against(peer.PyTorch), measure.EachAtLeast(2))
	return besideTheFastest(s, peer.OneDNN, peer.ONNXRuntime)
}

func rowsSuite() measure.Suite {
	var cases []measure.Case
	for _, width := range []int{2, 10, 16, 100, 128256} {
		cases = append(cases, softmax[float32]([]int{max(tensor.Elements(InL2)/width, 1), width}, 1).WithShape())
	}
	s := measure.Versus("rows", "Softmax on short and long rows, float32", cases, measure.OneThread, measure.Against(peer.PyTorch),
		measure.EachAtLeast(2).Only("rows of 10", func(c measure.Case) bool { return c.Shape[1] == 10 }))
	return besideTheFastest(s, peer.OneDNN, peer.ONNXRuntime)
}

func threadsSuite() measure.Suite {
	var cases []measure.Case
	for _, function := range []string{"relu", "gelu", "softmax"} {
		for _, rows := range []int{4, 16, 64, 128, 256, 512, 1 << 10, 2 << 10, 8 << 10, 32 << 10} {
			cases = append(cases, Forward[float32](function, []int{rows, 1024}).WithShape())
		}
	}
	// relu is as fast as memory at every size, and so is the rest beyond L3.
	scaling := measure.EachAtLeast(1.7).Only("gelu and softmax on 1M and 2M", func(c measure.Case) bool {
		return c.Function != "relu" && c.Units >= 1<<20 && c.Units <= 2<<20
	})
	rival := peer.PyTorch.OnTwoThreads()
	s := measure.Suite{
		Name: "threads", Title: "Two threads, float32", Cases: cases,
		Contenders: []measure.Contender{measure.OneThread, measure.TwoThreads, rival},
		Ratios: []measure.Ratio{
			measure.NewRatio("over one thread", measure.Against(measure.OneThread), measure.TwoThreads, scaling, measure.EachAtLeast(1)),
			measure.NewRatio("over PyTorch", measure.Against(rival), measure.TwoThreads, measure.EachAtLeast(1)),
		},
	}
	if runtime.NumCPU() < 2 {
		s.Skip = "it needs two CPUs"
	}
	return besideTheFastest(s, peer.OneDNN.OnTwoThreads(), peer.ONNXRuntime.OnTwoThreads())
}

func catalogueSuite() measure.Suite {
	s := measure.Suite{
		Name: "catalogue", Title: "Every function on every instruction set, float32, 64×1024",
		Cases: slices.Concat(Cases(Forward[float32], ogive.Names(), InL2), Cases(Backward, ogive.Names(), InL2)),
	}
	for _, level := range slices.Backward(isa.Available()) {
		s.Contenders = append(s.Contenders, measure.OnLevel(level))
	}
	return s
}
