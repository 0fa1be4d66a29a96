package nn_test

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine/parallel"
	"github.com/ogive-go/ogive/internal/verify/testkit"
	"github.com/ogive-go/ogive/nn"
)

func attentionLayers() map[string]*nn.MultiheadAttention {
	layers := map[string]*nn.MultiheadAttention{}
	for name, layer := range transformerLayers() {
		if a, ok := layer.(*nn.MultiheadAttention); ok {
			layers[name] = a
		}
	}
	return layers
}

func TestTextsDoNotAffectEachOther(t *testing.T) {
	lengths := []int{3, 0, 270, 1, 17, 490, fixtureLength}
	if testing.Short() {
		lengths = []int{3, 0, 50, 1, fixtureLength}
	}
	for name, a := range attentionLayers() {
		var x, want []float32
		for i, length := range lengths {
			text := standardNormal(length*fixtureDim, uint64(i))
			if length == 1 {
				text[0] = float32(math.NaN())
			}
			y := unset(text)
			if length == fixtureLength {
				a.Forward(y, text)
			} else {
				a.ForwardTexts(y, text, []int{length})
			}
			x, want = append(x, text...), append(want, y...)
		}
		if a.ForwardTexts(x, x, lengths); slices.Compare(x, want) != 0 {
			t.Errorf("%s: texts get other bits together than alone", name)
		}
	}
}

func TestCachedAttentionGivesTheBitsOfAWholeText(t *testing.T) {
	steps := []int{5, 1, 1, 0, 780, 1, 2}
	if testing.Short() {
		steps[4] = 60
	}
	for name, a := range attentionLayers() {
		if !a.Config().Causal {
			expectPanic(t, "only causal", func() { a.NewCache() })
			continue
		}
		x := standardNormal((10+steps[4])*fixtureDim, 1)
		want, cache := unset(x), a.NewCache()
		a.ForwardTexts(want, x, []int{len(x) / fixtureDim})
		for _, tokens := range steps {
			part := x[cache.Len()*fixtureDim:][:tokens*fixtureDim]
			a.ForwardCached(part, part, cache)
		}
		if !slices.Equal(x, want) {
			t.Errorf("%s: the cache changes the bits", name)
		}
	}
}

// A cache takes all the heads at once, and a long text without one takes them in shares.
func TestSharesOfHeadsChangeNoBits(t *testing.T) {
	const dim, tokens = 128, 200
	bias := slices.Collect(slices.Chunk(standardNormal(10*5, 2), 5))
	half := func(in, out int) *nn.Linear {
		weight := make([]ogive.BFloat16, in*out)
		ogive.Convert(weight, standardNormal(in*out, uint64(out)))
		return nn.LinearFrom(in, out, weight, standardNormal(out, 3))
	}
	fused := nn.AttentionConfig{Length: 1, Heads: 10, KeyValueHeads: 5, HeadSize: 64, Causal: true, PositionBias: bias}
	normed := nn.AttentionConfig{Length: 1, Heads: 4, HeadSize: 32, Causal: true, Rotary: nn.RotaryFrequencies(32, 100), KeyNorm: nn.NewRMSNorm(32)}
	for i, a := range []*nn.MultiheadAttention{
		nn.NewMultiheadAttention(dim, fused, nn.LeCun, seeded(1)),
		nn.AttentionFrom(half(dim, 128), half(dim, 128), half(dim, 128), half(128, dim), normed),
	} {
		x := standardNormal(tokens*dim, 1)
		for _, form := range []string{"packed", "thawed"} {
			got, want := unset(x), unset(x)
			a.ForwardTexts(got, x, []int{tokens})
			if a.ForwardCached(want, x, a.NewCache()); !slices.Equal(got, want) {
				t.Errorf("layer %d, %s: the bits differ", i, form)
			}
			a.Train(got[:dim], x[:dim], nil)
		}
	}
}

func allocatedBytes(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestACachedTokenAllocatesNothing(t *testing.T) {
	testkit.SkipUnderRace(t, "it empties pools at random")
	for _, name := range []string{"normed", "grouped_window"} {
		a, x := attentionLayers()[name], standardNormal(fixtureDim, 1)
		// The count is the whole process's, so a collection that ends meanwhile adds to it. An allocation of ogive's would be in every attempt.
		allocations := 1.0
		for attempt := 0; attempt < 3 && allocations > 0; attempt++ {
			cache, y := a.NewCache(), unset(x)
			cache.Grow(1200)
			allocations = testing.AllocsPerRun(1, func() { // which warms up with one run
				for range 600 {
					a.ForwardCached(y, x, cache)
				}
			})
		}
		if allocations > 0 {
			t.Errorf("%s: %v allocations for 600 tokens", name, allocations)
		}
	}
}

func TestASlidingWindowBoundsTheCache(t *testing.T) {
	cache := attentionLayers()["grouped_window"].NewCache()
	if bytes := allocatedBytes(func() { cache.Grow(1 << 20) }); bytes > 1<<17 {
		t.Errorf("a window of 4 tokens takes %d bytes", bytes)
	}
}

func TestAttentionsMemoryIsLinear(t *testing.T) {
	testkit.SkipUnderRace(t, "it empties pools at random")
	if testing.Short() {
		t.Skip("it needs a long text")
	}
	defer parallel.SetLimit(parallel.SetLimit(1))
	const length = 4096
	a := nn.NewMultiheadAttention(4, nn.AttentionConfig{Length: length, Heads: 1, Causal: true}, nn.LeCun, seeded(1))
	x := standardNormal(length*4, 1)
	if bytes := allocatedBytes(func() { a.Forward(x, x) }); bytes > length*length/8 {
		t.Errorf("%d tokens take %d bytes", length, bytes)
	}
}

// An example here is longer than the group of rows that a Sequential takes at once, and no divisor of it.
func TestSequentialKeepsExamplesWhole(t *testing.T) {
	const length, dim = 301, 4
	a := nn.NewMultiheadAttention(dim, nn.AttentionConfig{Length: length, Heads: 1}, nn.LeCun, seeded(1))
	before, after := fixtureLinear(500, dim), fixtureLinear(dim, 2)
	x := standardNormal(3*length*500, 1)
	hidden, got, want := make([]float32, 3*length*dim), make([]float32, 3*length*2), make([]float32, 3*length*2)
	before.Forward(hidden, x)
	a.Forward(hidden, hidden)
	after.Forward(want, hidden)
	if nn.NewSequential(before, a, after).Forward(got, x); !slices.Equal(got, want) {
		t.Error("the Sequential gives other bits than its layers")
	}
}

func TestAttentionRefusesWhatDoesNotFit(t *testing.T) {
	for want, config := range map[string]nn.AttentionConfig{
		"number of heads":      {},
		"width of 12":          {Heads: 5},
		"cannot share 3 heads": {Heads: 4, KeyValueHeads: 3},
		"size of a head":       {Heads: 4, HeadSize: -1},
		"sliding window":       {Heads: 4, Window: -1},
		"scale":                {Heads: 4, Scale: math.NaN()},
		"soft cap":             {Heads: 4, SoftCap: -1},
		"heads of 4 features":  {Heads: 4, Rotary: nn.RotaryFrequencies(4, 100)},
		"position bias":        {Heads: 1, PositionBias: [][]float32{{1, 2}}},
		"q_norm is 12":         {Heads: 4, QueryNorm: nn.NewRMSNorm(12)},
	} {
		expectPanic(t, want, func() { nn.NewMultiheadAttention(12, config, nn.LeCun, seeded(1)) })
	}
	square, config := fixtureLinear(12, 12), nn.AttentionConfig{Heads: 4, KeyValueHeads: 2, Causal: true}
	expectPanic(t, "k_proj is 12 → 12, but must be 12 → 6", func() { nn.AttentionFrom(square, square, square, square, config) })
	expectPanic(t, "must be 12 → 24", func() { nn.AttentionFromFused(square, square, config) })
	expectPanic(t, "even number", func() { nn.RotaryFrequencies(5, 100) })

	a, x := nn.NewMultiheadAttention(12, config, nn.LeCun, seeded(1)), make([]float32, 36)
	expectPanic(t, "set Length", func() { a.Forward(x, x) })
	expectPanic(t, "set Length", func() { nn.NewResidual(square, a) })
	expectPanic(t, "whole rows of 108", func() { torchAttention(2, true).Forward(x, x) })
	expectPanic(t, "add up to the 3 tokens", func() { a.ForwardTexts(x, x, []int{2}) })
	expectPanic(t, "add up to the 3 tokens", func() { a.ForwardTexts(x, x, []int{-1, 4}) })
	expectPanic(t, "same layer", func() { a.ForwardCached(x, x, torchAttention(2, true).NewCache()) })
}
