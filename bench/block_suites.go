package main

import (
	"math"
	"runtime"
	"strings"

	"github.com/ogive-go/ogive/bench/internal/turn"
	"github.com/ogive-go/ogive/internal/engine/gemm"
)

var (
	smallBlock = block{dim: 512, hidden: 2048}
	bertBlock  = block{dim: 768, hidden: 3072}
	llamaBlock = block{dim: 2048, hidden: 5632, gated: true}
)

// A team is the contenders that have the same number of cores.
type team struct {
	suffix                        string // of the titles of its ratios
	ogive, torch, runtime, atPeak contender
}

// teams returns those that this machine has the cores for.
func teams() []team {
	return []team{
		{"", oneCore, pyTorch, onnxRuntime, fmaPeak{"peak", 1}},
		{twoThreads, twoCores, pyTorch.onTwoThreads(), onnxRuntime.onTwoThreads(), fmaPeak{"peak" + twoThreads, 2}},
	}[:min(runtime.NumCPU(), 2)]
}

func (t team) over(title string, rival contender, targets ...target) ratio {
	return ratio{title + t.suffix, against(rival), t.ogive, targets}
}

func blockSuite() suite {
	s := suite{
		name: "ffn", title: "The feed-forward block on thousands of rows, float32", unit: flop, halfRounds: true, byThreads: true,
		cases: []benchCase{smallBlock.inference(3200), bertBlock.inference(3200), llamaBlock.inference(2048)},
	}
	for _, t := range teams() {
		s.contenders = append(s.contenders, t.ogive, t.torch, t.runtime, t.atPeak)
		s.ratios = append(s.ratios,
			t.over("of peak", t.atPeak, eachAtLeast(0.88)),
			t.over("over PyTorch", t.torch, eachAtLeast(2)),
			t.over("over ONNX Runtime", t.runtime, eachAtLeast(1.2)))
	}
	return s
}

func blockRowsSuite() suite {
	const short = ", bfloat16"
	s := suite{name: "ffn-rows", title: "The feed-forward block on 1 to 64 rows, float32", unit: flop, halfRounds: true, byThreads: true}
	for _, b := range []block{smallBlock, bertBlock, llamaBlock} {
		for rows := 1; rows <= 64; rows *= 2 {
			s.cases = append(s.cases, b.inference(rows))
		}
		b.bfloat16 = true
		c := b.inference(1)
		c.label += short
		s.cases = append(s.cases, c)
	}
	isShort := func(c benchCase) bool { return strings.HasSuffix(c.label, short) }
	ahead := eachAtLeast(1).only("float32", func(c benchCase) bool { return !isShort(c) })
	for _, t := range teams() {
		s.contenders = append(s.contenders, t.ogive, t.torch, t.runtime)
		s.ratios = append(s.ratios,
			t.over("over PyTorch", t.torch, ahead),
			t.over("over ONNX Runtime", t.runtime, ahead, eachAtLeast(1.7).only("bfloat16", isShort)))
	}
	return s
}

func blockTrainSuite() suite {
	s := suite{
		name: "ffn-train", title: "The feed-forward block, forward and backward, float32", unit: flop, halfRounds: true, byThreads: true,
		cases: []benchCase{smallBlock.training(3200), bertBlock.training(2048), llamaBlock.training(512)},
	}
	for _, t := range teams() {
		s.contenders = append(s.contenders, t.ogive, t.torch)
		s.ratios = append(s.ratios, t.over("over PyTorch", t.torch, eachAtLeast(1.5)))
	}
	return s
}

// fmaPeak is the time that a case's flops would take if cores did nothing but
// independent multiply-adds, each as fast as one core alone is measured to.
type fmaPeak struct {
	title string
	cores int
}

// fastestPeak is the best time of the whole run, so that noise cannot flatter ogive.
var fastestPeak = math.Inf(1)

func (p fmaPeak) name() string { return p.title }

func (p fmaPeak) enter(t *trial) ([]entry, error) {
	const turns = 1 << 14
	calls := float64(t.units) / gemm.Peak(turns) / float64(p.cores)
	return []entry{{time: func() (float64, error) {
		fastestPeak = min(fastestPeak, turn.Best(turn.Repeat(func() { gemm.Peak(turns) })))
		return calls * fastestPeak, nil
	}}}, nil
}
