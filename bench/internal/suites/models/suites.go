// Package models has the suites of whole pretrained models: encoding, decoding, their memory, and the time to load them.
package models

import (
	"runtime"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/peer"
)

// Suites returns this package's suites, in the order in which they run.
func Suites() []measure.Suite {
	return []measure.Suite{encodeSuite(), decodeSuite(), memorySuite(), loadSuite(), stateSuite(), inspectSuite()}
}

// A lineup is the contenders that have the same number of threads.
type lineup struct {
	suffix                      string // of the titles of its ratios
	ogive, torch, runtime, read measure.Contender
}

// lineups returns the lineups for one thread and, if this machine has the cores, for two.
func lineups() []lineup {
	const two = measure.TwoThreadsSuffix
	ort := peer.ONNXRuntime.WithScript("peer_models_ort.py")
	return []lineup{
		{"", measure.OneThread, peer.Transformers, ort, plainRead{"read", 1}},
		{two, measure.TwoThreads, peer.Transformers.OnTwoThreads(), ort.OnTwoThreads(), plainRead{"read" + two, 2}},
	}[:min(runtime.NumCPU(), 2)]
}

func (t lineup) over(title string, rival measure.Contender, targets ...measure.Target) measure.Ratio {
	return measure.NewRatio(title+t.suffix, measure.Against(rival), t.ogive, targets...)
}

func encodeSuite() measure.Suite {
	s := measure.Suite{Name: "encode", Title: "Encoding with whole models, float32", Unit: measure.Milliseconds, HalfRounds: true, ByThreads: true}
	for _, model := range []shape{miniLM, bertBase} {
		s.Cases = append(s.Cases, encodeCase(model, 16), encodeCase(model, 128), encodeCase(model, 512), encodeCase(model, mixedLengths()...))
	}
	isShort := func(c measure.Case) bool { return len(c.Shape) == 1 && c.Shape[0] == 16 }
	for _, t := range lineups() {
		s.Contenders = append(s.Contenders, t.ogive, t.torch, t.runtime)
		s.Ratios = append(s.Ratios,
			t.over("over PyTorch", t.torch, measure.EachAtLeast(1.25), measure.EachAtLeast(2).Only("16 tokens", isShort)),
			t.over("over ONNX Runtime", t.runtime, measure.EachAtLeast(1), measure.MeanAtLeast(1.25)))
	}
	return s
}

func decodeSuite() measure.Suite {
	s := measure.Suite{
		Name: "decode", Title: "Decoding one token with Qwen3-0.6B's shape, bfloat16", Unit: measure.Milliseconds, ByThreads: true, NoAllocations: true,
		Cases: []measure.Case{decodeCase(qwen3, promptLength), decodeCase(qwen3, 2048)},
	}
	for _, t := range lineups() {
		s.Contenders = append(s.Contenders, t.ogive, t.torch, t.read)
		s.Ratios = append(s.Ratios, t.over("of bandwidth", t.read, measure.EachAtLeast(0.85)), t.over("over PyTorch", t.torch, measure.EachAtLeast(1.5)))
	}
	return s
}
