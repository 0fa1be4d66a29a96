package layers

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/tensor"
	"github.com/ogive-go/ogive/internal/engine/attention"
	"github.com/ogive-go/ogive/internal/engine/gemm"
)

func attentionSuite() measure.Suite {
	s := measure.Suite{
		Name: "attention", Title: "Attention without its projections (texts × tokens × heads × head size), float32",
		Unit: measure.PerFlop, HalfRounds: true, ByThreads: true,
	}
	for _, training := range []bool{false, true} {
		for _, shape := range [][]int{{256, 1, 8, 64}, {1, 16, 12, 32}, {1, 128, 12, 64}, {1, 512, 12, 32}, {1, 512, 12, 64}, {8, 197, 6, 80}, {1, 2048, 4, 8}} {
			s.Cases = append(s.Cases, attentionCase(shape, false, training))
		}
		for _, shape := range [][]int{{32, 7, 4, 24}, {12, 64, 4, 16}, {12, 64, 4, 32}, {4, 300, 8, 8}, {1, 1024, 8, 128}, {1, 1024, 4, 256}, {1, 4096, 2, 64}} {
			s.Cases = append(s.Cases, attentionCase(shape, true, training))
		}
	}
	for _, shape := range [][]int{{1, 1, 8, 64}, {1, 17, 12, 8}, {1, 100, 12, 64}, {1, 1000, 5, 40}, {1, 2049, 8, 128}, {1, 4096, 8, 16}, {1, 4096, 2, 256}} {
		s.Cases = append(s.Cases, cachedAttentionCase(shape))
	}
	for _, t := range lineups() {
		s.Contenders = append(s.Contenders, t.ogive, t.torch, t.runtime, t.atPeak)
		s.Ratios = append(s.Ratios,
			measure.NewRatio("over the faster"+t.suffix, measure.Against(t.torch, t.runtime), t.ogive, measure.EachAtLeast(1)), t.over("of peak", t.atPeak))
	}
	return s
}

// AttentionGaps returns the cases for the suite gaps, in shapes that nothing was tuned to.
func AttentionGaps(training bool) (cases []measure.Case) {
	for i, shape := range [][]int{
		{1, 3, 2, 8}, {5, 33, 3, 20}, {2, 257, 2, 96}, {1, 1000, 1, 256}, {100, 1, 3, 48}, {1, 4096, 1, 12}, {1, 1500, 1, 160}, {40, 9, 2, 128},
	} {
		cases = append(cases, attentionCase(shape, i%2 == 1, training))
	}
	if !training {
		for _, shape := range [][]int{{1, 1, 3, 128}, {1, 300, 6, 8}, {1, 777, 4, 96}, {1, 4096, 3, 64}} {
			cases = append(cases, cachedAttentionCase(shape))
		}
	}
	for i := range cases {
		cases[i].Units = int64(tensor.Elements(cases[i].Shape))
	}
	return cases
}

// cachedAttentionCase returns the case of the last token of one text, whose other keys and values are in a cache.
// ogive also puts that token's in the cache, and the peers find them there already.
func cachedAttentionCase(shape []int) measure.Case {
	flops := 4 * int64(tensor.Elements(shape))
	return measure.Case{
		Function: "Attention", Label: fmt.Sprintf("CachedAttention %s, one token", measure.FormatShape(shape)), Shape: shape, Units: flops,
		OverheadShape: []int{1, 1, 1, 1}, KeepOverhead: flops < 20*measure.KeepOverheadBelow,
		Build: func(shape []int) *measure.Workload {
			w, config, length, width := &measure.Workload{Op: "CachedAttention"}, headsOf(shape, true), shape[1], shape[2]*shape[3]
			input := func(tokens int) gemm.View {
				return gemm.View{Data: w.AddInput([]int{1, tokens, shape[2], shape[3]}, (*rand.Rand).NormFloat64), Stride: width}
			}
			q, k, v, cache, out := input(1), input(length), input(length), config.NewCache(), gemm.View{Stride: width}
			w.Output, out.Data = tensor.NewProduct([]int{1, 1, shape[2], shape[3]})
			if length > 1 {
				cache.Forward(gemm.View{Data: make([]float32, len(k.Data)), Stride: width}, attention.Inputs{Q: k, K: k, V: v}, length-1)
			}
			cache.Grow(1)
			before := cache
			w.Run = func() {
				cache = before
				cache.Forward(out, attention.Inputs{Q: q, K: k.From(length-1, 0), V: v.From(length-1, 0)}, 1)
			}
			return w
		},
	}
}

func headsOf(shape []int, causal bool) *attention.Config {
	heads, size := shape[2], shape[3]
	return &attention.Config{Heads: heads, KeyValueHeads: heads, HeadSize: size, Causal: causal, Scale: float32(1 / math.Sqrt(float64(size)))}
}

// attentionCase returns the case of scaled_dot_product_attention on a shape of texts, tokens, heads and head size.
// Its operations are those of the scores that are not masked, and training counts as three forward passes.
func attentionCase(shape []int, causal, training bool) measure.Case {
	name, length := "Attention", shape[1]
	flops := 4 * int64(tensor.Elements(shape)) * int64(length)
	if causal {
		name, flops = "CausalAttention", 2*int64(tensor.Elements(shape))*int64(length+1)
	}
	op, method := name, "forward"
	if training {
		op, method, flops = name+"_train", "forward and backward", 3*flops
	}
	return measure.Case{
		Function: "Attention", Label: fmt.Sprintf("%s %s, %s", name, measure.FormatShape(shape), method), Shape: shape, Units: flops,
		OverheadShape: []int{1, 1, 1, 1}, KeepOverhead: flops < 200*measure.KeepOverheadBelow,
		Build: func(shape []int) *measure.Workload { return attentionWorkload(op, shape, causal, training) },
	}
}

func attentionWorkload(op string, shape []int, causal, training bool) *measure.Workload {
	texts, length, heads, size := shape[0], shape[1], shape[2], shape[3]
	config := headsOf(shape, causal)
	w, lengths := &measure.Workload{Op: op}, slices.Repeat([]int{length}, texts)
	input := func() gemm.View {
		return gemm.View{Data: w.AddInput(shape, (*rand.Rand).NormFloat64), Stride: heads * size}
	}
	in := attention.Inputs{Q: input(), K: input(), V: input()}
	var results []float32
	result := func(i int) gemm.View { return gemm.View{Data: results[i*len(in.Q.Data):], Stride: heads * size} }
	if !training {
		w.Output, results = tensor.NewProduct(shape)
		w.Run = func() { config.Forward(result(0), nil, in, lengths) }
		return w
	}
	// The results are the output, and then the gradients of the queries, keys and values.
	w.Output, results = tensor.NewProduct([]int{4 * len(in.Q.Data)})
	if length == 1 { // two of the gradients are 0, and hold nothing but rounding errors
		w.Output.Check = func(want []byte) error {
			return compareSpread(results, tensor.View[float32](want))
		}
	}
	dout, stats := input(), make([]float32, attention.StatsPerQuery*texts*length*heads)
	w.Run = func() {
		config.Forward(result(0), stats, in, lengths)
		config.Backward(attention.Inputs{Q: result(1), K: result(2), V: result(3)}, dout, result(0), stats, in, texts, length)
	}
	return w
}
