package attention_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ogive-go/ogive/internal/engine/attention"
	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/parallel"
	"github.com/ogive-go/ogive/internal/verify/fixtures"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

// A problem is one text, with its queries, keys and values fused in one matrix.
type problem struct {
	attention.Config
	length      int
	fused, dout []float32
}

// problems returns shapes on both sides of every size at which the work is cut.
func problems(t *testing.T) []problem {
	all := []problem{
		{Config: attention.Config{Heads: 4, KeyValueHeads: 2, HeadSize: 3, Causal: true}, length: 1},
		{Config: attention.Config{Heads: 3, KeyValueHeads: 3, HeadSize: 32, Causal: true}, length: 64},
		{Config: attention.Config{Heads: 2, KeyValueHeads: 1, HeadSize: 120, Causal: true, SoftCap: 3}, length: 49},
		{Config: attention.Config{Heads: 2, KeyValueHeads: 2, HeadSize: 17, Window: 1}, length: 17},
		{Config: attention.Config{Heads: 50, KeyValueHeads: 1, HeadSize: 2, Causal: true}, length: 5},
		{Config: attention.Config{Heads: 2, KeyValueHeads: 1, HeadSize: 5, Causal: true, Window: 40, Bias: [][]float32{{1, 0, 2}, {-3, 1, 0, 2, 5}}}, length: 300},
		{Config: attention.Config{Heads: 1, KeyValueHeads: 1, HeadSize: 8}, length: 257},
		{Config: attention.Config{Heads: 2, KeyValueHeads: 1, HeadSize: 72, Causal: true, Window: 20}, length: 530},
		{Config: attention.Config{Heads: 1, KeyValueHeads: 1, HeadSize: 3, Window: 270, Bias: [][]float32{{2, 0, -1}}}, length: 600},
		{Config: attention.Config{Heads: 2, KeyValueHeads: 1, HeadSize: 4, Causal: true, Window: 258}, length: 800},
	}
	if testing.Short() {
		all = all[:6]
	}
	rng := rand.New(rand.NewPCG(1, 0))
	normal := func(n int) []float32 {
		s := unset(t, n)
		for i := range s {
			s[i] = float32(rng.NormFloat64())
		}
		return s
	}
	for i := range all {
		p := &all[i]
		p.Scale = float32(2 / math.Sqrt(float64(p.HeadSize)))
		p.fused, p.dout = normal(p.length*p.stride()), normal(p.length*p.width())
	}
	return all
}

func (p *problem) width() int  { return p.Heads * p.HeadSize }
func (p *problem) stride() int { return p.width() + 2*p.KeyValueHeads*p.HeadSize }

func (p *problem) inputs(fused []float32) attention.Inputs {
	all := gemm.View{Data: fused, Stride: p.stride()}
	return attention.Inputs{Q: all, K: all.From(0, p.width()), V: all.From(0, (p.width()+p.stride())/2)}
}

func (p *problem) output(out []float32) gemm.View { return gemm.View{Data: out, Stride: p.width()} }

// unset returns n NaNs, just before memory that faults.
func unset(t *testing.T, n int) []float32 {
	s := testkit.Guarded[float32](t, n)
	s = s[len(s)-n:]
	for i := range s {
		s[i] = float32(math.NaN())
	}
	return s
}

func (p *problem) run(t *testing.T) (out, grad []float32) {
	out, grad = unset(t, len(p.dout)), unset(t, len(p.fused))
	stats := unset(t, attention.StatsPerQuery*p.Heads*p.length)
	p.Forward(p.output(out), stats, p.inputs(p.fused), []int{p.length})
	p.Backward(p.inputs(grad), p.output(p.dout), p.output(out), stats, p.inputs(p.fused), 1, p.length)
	return out, grad
}

// reference follows the definitions, one query at a time, in float64.
func (p *problem) reference() (out, grad []float32) {
	wideOut, wideGrad := make([]float64, len(p.dout)), make([]float64, len(p.fused))
	dot := func(a, b []float32) (sum float64) {
		for i := range p.HeadSize {
			sum += float64(a[i]) * float64(b[i])
		}
		return sum
	}
	add := func(dst []float64, factor float64, x []float32) {
		for i := range p.HeadSize {
			dst[i] += factor * float64(x[i])
		}
	}
	type term struct {
		k, v              int
		weight, slope, dp float64
	}
	var terms []term
	for index := range p.length * p.Heads {
		query, head := index/p.Heads, index%p.Heads
		q, o := query*p.stride()+head*p.HeadSize, index*p.HeadSize
		var sum, mean float64
		terms = terms[:0]
		for key := range p.length {
			if p.Causal && key > query || p.Window > 0 && max(key-query, query-key) >= p.Window {
				continue
			}
			k := key*p.stride() + p.width() + head/(p.Heads/p.KeyValueHeads)*p.HeadSize
			v, score, slope := k+p.KeyValueHeads*p.HeadSize, float64(p.Scale)*dot(p.fused[q:], p.fused[k:]), float64(p.Scale)
			if limit := float64(p.SoftCap); limit != 0 {
				tanh := math.Tanh(score / limit)
				score, slope = limit*tanh, slope*(1-tanh*tanh)
			}
			if p.Bias != nil {
				reach := len(p.Bias[head]) / 2
				score += float64(p.Bias[head][reach+min(max(key-query, -reach), reach)])
			}
			next := term{k, v, math.Exp(score), slope, dot(p.dout[o:], p.fused[v:])}
			terms, sum, mean = append(terms, next), sum+next.weight, mean+next.weight*next.dp
		}
		for _, term := range terms {
			probability := term.weight / sum
			dscore := probability * (term.dp - mean/sum) * term.slope
			add(wideOut[o:], probability, p.fused[term.v:])
			add(wideGrad[term.v:], probability, p.dout[o:])
			add(wideGrad[q:], dscore, p.fused[term.k:])
			add(wideGrad[term.k:], dscore, p.fused[q:])
		}
	}
	narrow := func(wide []float64) (s []float32) {
		for _, x := range wide {
			s = append(s, float32(x))
		}
		return s
	}
	return narrow(wideOut), narrow(wideGrad)
}

func TestMatchesTheDefinition(t *testing.T) {
	for _, p := range problems(t) {
		wantOut, wantGrad := p.reference()
		testkit.ForEachISA(t, func(t *testing.T) {
			out, grad := p.run(t)
			fixtures.Near(t, "output", out, wantOut)
			fixtures.Near(t, "gradient", grad, wantGrad)
			if t.Failed() {
				t.Logf("%+v, length %d", p.Config, p.length)
			}
		})
	}
}

func TestBitsDoNotDependOnThreads(t *testing.T) {
	for _, p := range problems(t) {
		out, grad := p.run(t)
		before := parallel.SetLimit(1)
		wantOut, wantGrad := p.run(t)
		parallel.SetLimit(before)
		if !slices.Equal(out, wantOut) || !slices.Equal(grad, wantGrad) {
			t.Errorf("%+v, length %d", p.Config, p.length)
		}
	}
}

func TestCacheGivesTheSameBits(t *testing.T) {
	testkit.ForEachISA(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(2, 0))
		for _, p := range problems(t) {
			if !p.Causal {
				continue
			}
			want, cache := unset(t, len(p.dout)), p.NewCache()
			p.Forward(p.output(want), nil, p.inputs(p.fused), []int{p.length})
			cache.Forward(p.output(unset(t, len(want))), p.inputs(unset(t, len(p.fused))), p.length) // NaN, which must leave no trace
			for _, most := range []int{3, 400} {
				cache.Reset()
				got := unset(t, len(want))
				for done := 0; done < p.length; done = cache.Len() {
					cache.Forward(p.output(got[done*p.width():]), p.inputs(p.fused[done*p.stride():]), min(1+rng.IntN(most), p.length-done))
				}
				if !slices.Equal(got, want) {
					t.Errorf("%+v, length %d, up to %d tokens at a time", p.Config, p.length, most)
				}
			}
		}
	})
}

// Scores of ±10⁶ would overflow an exponential that had not been shifted, and make the softmax pick one key.
func TestHugeScoresPickTheLargest(t *testing.T) {
	testkit.ForEachISA(t, func(t *testing.T) {
		p := problem{Config: attention.Config{Heads: 1, KeyValueHeads: 1, HeadSize: 1, Scale: 1}, length: 300}
		for i := range p.length {
			p.fused = append(p.fused, float32(1e4*(i%2*2-1)), float32(i-150), float32(i))
		}
		out := unset(t, p.length)
		p.Forward(p.output(out), nil, p.inputs(p.fused), []int{p.length})
		if want := slices.Repeat([]float32{0, 299}, 150); !slices.Equal(out, want) {
			t.Errorf("got %v", out)
		}
	})
}
