package main

import "strings"

// An instructionSet is a target of the generator, with the processors to estimate it on.
type instructionSet struct {
	name, title string // name is as in OGIVE_ISA, and starts the names of the kernels
	triple      string
	lanes       int
	processors  []processor
}

// A processor has llvm-mca's name for its model.
type processor struct{ title, model string }

var (
	zen4    = processor{"Zen 4", "znver4"}
	zen5    = processor{"Zen 5", "znver5"}
	iceLake = processor{"Ice Lake server", "icelake-server"}

	instructionSets = []instructionSet{
		{"avx2", "AVX2", "x86_64", 8, []processor{{"Zen 3", "znver3"}, zen4, zen5, iceLake, {"Alder Lake", "alderlake"}}},
		{"avx512", "AVX-512", "x86_64", 16, []processor{zen4, zen5, iceLake}},
		{"neon", "NEON", "aarch64", 4, []processor{{"Neoverse N1", "neoverse-n1"}, {"Neoverse V2", "neoverse-v2"}}},
	}
)

// A subject is a function of the benchmark's forward or backward suite.
type subject struct {
	function string
	backward bool
	// kernels lists the ways in which a commit may compute it, newest first. The kernels of one way are joined by +.
	kernels []string
}

func (s subject) label() string {
	if s.backward {
		return s.function + " backward"
	}
	return s.function
}

// subjects has the forward functions first.
var subjects = []subject{
	forward("gelu", "GELU"),
	forward("gelu_tanh", "GELUTanh"),
	forward("tanh", "Tanh"),
	forward("sigmoid", "Sigmoid"),
	forward("silu", "SiLU"),
	forward("elu", "ELUDefault ELUPreset"),
	forward("softplus", "SoftplusDefault SoftplusPreset"),
	forward("mish", "Mish"),
	forward("softmax", "SoftmaxPipelinedLongRows MaxLongRows+SoftmaxWeightsLongRows+SoftmaxSharesLongRows"),
	backward("gelu", "GELUBackward"),
	backward("gelu_tanh", "GELUTanhBackward"),
	backward("silu", "SiLUBackward"),
	backward("elu", "ELUDefaultBackward ELUPresetBackward"),
	backward("softplus", "SoftplusDefaultBackward SoftplusPresetBackward"),
	backward("mish", "MishBackward"),
}

func forward(function, kernels string) subject {
	return subject{function, false, strings.Fields(kernels)}
}
func backward(function, kernels string) subject {
	return subject{function, true, strings.Fields(kernels)}
}
