// Package layers has the suites of feed-forward blocks, attention and training, and cases for every layer of package nn.
package layers

import (
	"runtime"
	"strings"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/peer"
)

// Suites returns this package's suites, in the order in which they run.
func Suites() []measure.Suite {
	return []measure.Suite{
		blockSuite(), blockRowsSuite(), blockTrainSuite(), trainSuite(), decoderSuite(), decoderMemorySuite(), attentionSuite(),
		cnnSuite(), cnnMemorySuite(), convSuite(),
	}
}

// The blocks that the suites time.
var (
	smallBlock = Block{Dim: 512, Hidden: 2048}
	BERTBlock  = Block{Dim: 768, Hidden: 3072}
	LlamaBlock = Block{Dim: 2048, Hidden: 5632, Gated: true}
)

// A lineup is the contenders that have the same number of threads.
type lineup struct {
	suffix                 string // of the titles of its ratios
	ogive                  measure.Contender
	torch, oneDNN, runtime peer.Peer
	atPeak                 measure.Contender
}

// lineups returns the lineups for one thread and, if this machine has the cores, for two.
func lineups() []lineup {
	return []lineup{
		{"", measure.OneThread, peer.PyTorch, peer.OneDNN, peer.ONNXRuntime, fmaPeak{"peak", 1}},
		{measure.TwoThreadsSuffix, measure.TwoThreads, peer.PyTorch.OnTwoThreads(), peer.OneDNN.OnTwoThreads(), peer.ONNXRuntime.OnTwoThreads(),
			fmaPeak{"peak" + measure.TwoThreadsSuffix, 2}},
	}[:min(runtime.NumCPU(), 2)]
}

func (t lineup) over(title string, rival measure.Contender, targets ...measure.Target) measure.Ratio {
	return measure.NewRatio(title+t.suffix, measure.Against(rival), t.ogive, targets...)
}

func blockSuite() measure.Suite {
	s := measure.Suite{
		Name: "ffn", Title: "The feed-forward block on thousands of rows, float32", Unit: measure.PerFlop, HalfRounds: true, ByThreads: true,
		Cases: []measure.Case{smallBlock.Inference(3200), BERTBlock.Inference(3200), LlamaBlock.Inference(2048)},
	}
	for _, t := range lineups() {
		s.Contenders = append(s.Contenders, t.ogive, t.torch, t.oneDNN, t.runtime, t.atPeak)
		s.Ratios = append(s.Ratios,
			t.over("of peak", t.atPeak, measure.EachAtLeast(0.88)),
			t.over("over PyTorch", t.torch, measure.EachAtLeast(2)),
			t.over("over oneDNN", t.oneDNN, measure.EachAtLeast(1)),
			t.over("over ONNX Runtime", t.runtime, measure.EachAtLeast(1.2)))
	}
	return s
}

func blockRowsSuite() measure.Suite {
	const suffix = ", bfloat16"
	s := measure.Suite{Name: "ffn-rows", Title: "The feed-forward block on 1 to 64 rows, float32", Unit: measure.PerFlop, HalfRounds: true, ByThreads: true}
	for _, b := range []Block{smallBlock, BERTBlock, LlamaBlock} {
		for rows := 1; rows <= 64; rows *= 2 {
			s.Cases = append(s.Cases, b.Inference(rows))
		}
		b.bfloat16 = true
		c := b.Inference(1)
		c.Label += suffix
		s.Cases = append(s.Cases, c)
	}
	isBFloat16 := func(c measure.Case) bool { return strings.HasSuffix(c.Label, suffix) }
	ahead := measure.EachAtLeast(1).Only("float32", func(c measure.Case) bool { return !isBFloat16(c) })
	for _, t := range lineups() {
		s.Contenders = append(s.Contenders, t.ogive, t.torch, t.oneDNN, t.runtime)
		s.Ratios = append(s.Ratios,
			t.over("over PyTorch", t.torch, ahead),
			t.over("over oneDNN", t.oneDNN, ahead),
			t.over("over ONNX Runtime", t.runtime, ahead, measure.EachAtLeast(1.7).Only("bfloat16", isBFloat16)))
	}
	return s
}

func blockTrainSuite() measure.Suite {
	s := measure.Suite{
		Name: "ffn-train", Title: "The feed-forward block, forward and backward, float32", Unit: measure.PerFlop, HalfRounds: true, ByThreads: true,
		Cases: []measure.Case{smallBlock.Training(3200), BERTBlock.Training(2048), LlamaBlock.Training(512)},
	}
	for _, t := range lineups() {
		s.Contenders = append(s.Contenders, t.ogive, t.torch)
		s.Ratios = append(s.Ratios, t.over("over PyTorch", t.torch, measure.EachAtLeast(1.5)))
	}
	return s
}
