package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine/isa"
)

// A suite is a table: cases down, contenders and their ratios across.
type suite struct {
	name, title   string
	unit          string // what times are per; "element" if empty. Times per flop are shown as rates
	cases         []benchCase
	contenders    []contender
	ratios        []ratio
	halfRounds    bool   // its calls are long enough to even out noise
	ranked        bool   // its table is sorted by its one ratio, and shows only the fastest rival
	byThreads     bool   // it has a table for each number of threads
	noAllocations bool   // a target: ogive allocates nothing
	skip          string // why this machine cannot run it
}

const (
	flop         = "flop"          // the unit of cases that count the operations of their matrix products
	wholeProcess = "whole process" // the unit of cases whose columns are readings
)

// share returns how many of the rounds asked for the suite takes.
func (s suite) share(rounds int) int {
	if s.halfRounds {
		return max(rounds/2, 1)
	}
	return rounds
}

func suites() []suite {
	return []suite{
		forwardSuite(),
		backwardSuite(),
		copySuite(),
		avx2Suite(),
		portableSuite(),
		shortSuite(),
		valuesSuite(),
		typeSuite[float64]([]int{32, 1024}), // as many bytes as float32, to stay in L2
		typeSuite[ogive.BFloat16](inL2),
		typeSuite[ogive.Float16](inL2),
		swiGLUSuite(),
		axesSuite(),
		rowsSuite(),
		threadsSuite(),
		catalogueSuite(),
		blockSuite(),
		blockRowsSuite(),
		blockTrainSuite(),
		trainSuite(),
		goSuite(),
		goLinearSuite(),
		gapsSuite(),
		fromInputSuite(),
		usualCommandsSuite(),
		applySuite(),
		growthSuite(),
		loadSuite(),
	}
}

var (
	inL2              = []int{64, 1024}
	forwardFunctions  = []string{"gelu", "gelu_tanh", "tanh", "sigmoid", "silu", "elu", "softplus", "mish", "softmax"}
	backwardFunctions = []string{"gelu", "gelu_tanh", "silu", "elu", "softplus", "mish"}
)

// race returns the usual suite, which holds ogive against the fastest of its rivals.
func race(name, title string, cases []benchCase, subject contender, rivals []contender, targets ...target) suite {
	return suite{
		name: name, title: title, cases: cases,
		contenders: append([]contender{subject}, rivals...),
		ratios:     []ratio{{"speed-up", rivals, subject, targets}},
	}
}

func against(rivals ...contender) []contender { return rivals }

func forwardSuite() suite {
	return race("forward", "Forward, float32, 64×1024",
		casesOf(forward[float32], forwardFunctions, inL2),
		oneCore, against(pyTorch, oneDNN, onnxRuntime),
		meanAtLeast(2), eachAtLeast(1.1),
		eachAtLeast(2).only("gelu", func(c benchCase) bool { return c.function == "gelu" }))
}

func backwardSuite() suite {
	return race("backward", "Backward, float32, 64×1024",
		casesOf(backward, backwardFunctions, inL2),
		oneCore, against(pyTorch), meanAtLeast(4), eachAtLeast(1.5))
}

func copySuite() suite {
	family := []string{"relu", "leaky_relu", "relu6", "relu2", "hardtanh", "hardsigmoid", "hardswish"}
	return race("copy", "Against copy, float32, 64×1024 unless stated",
		append(casesOf(forward[float32], family, inL2), forward[float32]("gelu", []int{32, 100, 2048}).withShape()),
		oneCore, against(builtinCopy), eachAtLeast(0.8))
}

func avx2Suite() suite {
	level := slices.IndexFunc(isa.Available(), func(l isa.Level) bool { return l.String() == "avx2" })
	s := race("avx2", "Forward, float32, 64×1024, all held to AVX2",
		casesOf(forward[float32], forwardFunctions, inL2),
		onLevel(isa.Level(max(level, 0))), against(pyTorch.heldTo("avx2"), oneDNN.heldTo("avx2")), meanAtLeast(1.5))
	if level < 0 {
		s.skip = "it needs AVX2"
	}
	return s
}

func portableSuite() suite {
	return race("portable", "Portable Go, float32, 64×1024",
		casesOf(forward[float32], forwardFunctions, inL2),
		onLevel(isa.Portable), against(mathLoop), meanAtLeast(2), eachAtLeast(2))
}

const shortLength = 16

func shortSuite() suite {
	cases := casesOf(forward[float32], forwardFunctions, []int{shortLength})
	for i := range cases {
		cases[i].units = 1
	}
	return suite{
		name: "short", title: "16 float32 elements against one scalar math.Exp", unit: "call",
		cases:         cases,
		contenders:    []contender{oneCore, scalarExp},
		ratios:        []ratio{{"cost", against(oneCore), scalarExp, []target{eachUnder(4)}}},
		noAllocations: true,
	}
}

func valuesSuite() suite {
	normal := onValues("normal", (*rand.Rand).NormFloat64)
	unusual := []contender{
		onValues("below −4", func(r *rand.Rand) float64 { return -3 - 20*math.Abs(r.NormFloat64()) }),
		onValues("huge", func(r *rand.Rand) float64 { return r.NormFloat64() * math.Pow(10, 2+35*r.Float64()) }),
		onValues("half −Inf", func(r *rand.Rand) float64 { return [...]float64{r.NormFloat64(), math.Inf(-1)}[r.IntN(2)] }),
		onValues("subnormal", func(r *rand.Rand) float64 { return r.NormFloat64() * 1e-40 }),
	}
	s := suite{
		name: "values", title: "Dependence on the values, float32, 64×1024",
		cases:      slices.Concat(casesOf(forward[float32], forwardFunctions, inL2), casesOf(backward, backwardFunctions, inL2)),
		contenders: append([]contender{normal}, unusual...),
	}
	for _, values := range unusual {
		s.ratios = append(s.ratios, ratio{values.name() + " cost", against(values), normal, []target{eachUnder(1.1)}})
	}
	return s
}

func typeSuite[T ogive.Float](shape []int) suite {
	name, _ := describeType[T]()
	return race(name, fmt.Sprintf("Forward, %s, %s", name, formatShape(shape)),
		casesOf(forward[T], forwardFunctions, shape),
		oneCore, against(pyTorch), meanAtLeast(4), eachAtLeast(1.3))
}

func swiGLUSuite() suite {
	return race("swiglu", "SwiGLU, float32",
		[]benchCase{swiGLU([]int{1, 14336}).withShape(), swiGLU(inL2).withShape(), swiGLU([]int{128, 5632}).withShape()},
		oneCore, against(pyTorch), eachAtLeast(2))
}

func axesSuite() suite {
	on := func(axis int, shape ...int) benchCase {
		c := softmax[float32](shape, axis).withShape()
		c.label += fmt.Sprint(", axis ", axis)
		return c
	}
	return race("axes", "Softmax on other axes than the last, float32",
		[]benchCase{
			on(1, 1, 21, 56, 56),  // classes of a segmentation map
			on(1, 4, 150, 64, 64), // the same, larger than L2
			on(2, 1, 4, 16, 8400), // bins of a detector's box edges
			on(1, 8, 128, 64),     // positions of a sequence
			on(1, 32, 512, 2),     // start and end of an answer span
			on(0, 1024, 64),       // columns of a matrix
		},
		oneCore, against(pyTorch), eachAtLeast(2))
}

func rowsSuite() suite {
	var cases []benchCase
	for _, width := range []int{2, 10, 16, 100, 128256} {
		cases = append(cases, softmax[float32]([]int{max(elements(inL2)/width, 1), width}, 1).withShape())
	}
	return race("rows", "Softmax on short and long rows, float32", cases, oneCore, against(pyTorch),
		eachAtLeast(2).only("rows of 10", func(c benchCase) bool { return c.shape[1] == 10 }))
}

func threadsSuite() suite {
	var cases []benchCase
	for _, function := range []string{"relu", "gelu", "softmax"} {
		for _, rows := range []int{4, 16, 64, 128, 256, 512, 1 << 10, 2 << 10, 8 << 10, 32 << 10} {
			cases = append(cases, forward[float32](function, []int{rows, 1024}).withShape())
		}
	}
	// relu is as fast as memory at every size, and so is the rest beyond L3.
	scaling := eachAtLeast(1.7).only("gelu and softmax on 1M and 2M", func(c benchCase) bool {
		return c.function != "relu" && c.units >= 1<<20 && c.units <= 2<<20
	})
	rival := pyTorch.onTwoThreads()
	s := suite{
		name: "threads", title: "Two threads, float32", cases: cases,
		contenders: []contender{oneCore, twoCores, rival},
		ratios: []ratio{
			{"over one thread", against(oneCore), twoCores, []target{scaling, eachAtLeast(1)}},
			{"over PyTorch", against(rival), twoCores, []target{eachAtLeast(1)}},
		},
	}
	if runtime.NumCPU() < 2 {
		s.skip = "it needs two CPUs"
	}
	return s
}

func catalogueSuite() suite {
	s := suite{
		name: "catalogue", title: "Every function on every instruction set, float32, 64×1024",
		cases: slices.Concat(casesOf(forward[float32], ogive.Names(), inL2), casesOf(backward, ogive.Names(), inL2)),
	}
	for _, level := range slices.Backward(isa.Available()) {
		s.contenders = append(s.contenders, onLevel(level))
	}
	return s
}
