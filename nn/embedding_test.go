package nn_test

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/testkit"
	"github.com/ogive-go/ogive/nn"
)

func testLookup[T ogive.Float](t *testing.T) {
	for _, size := range [][2]int{{1, 5}, {2, 1}, {70, 7}, {200, 32}} {
		count, dim := size[0], size[1]
		stored, table := make([]T, count*dim), standardNormal(count*dim, 1)
		ogive.Convert(stored, table)
		ogive.Convert(table, stored)
		e := nn.EmbeddingFrom(count, dim, stored)

		var want []float32
		ids := seeded(1).Perm(count)
		for _, id := range ids {
			want = append(want, table[id*dim:][:dim]...)
		}
		got, loaded := unset(want), nn.NewEmbedding(count, dim, nn.LeCun, seeded(1))
		if err := nn.Load(saved(t, e), loaded); err != nil {
			t.Fatal(err)
		}
		for i, e := range []*nn.Embedding{e, loaded, nn.LinearFrom(dim, count, stored, nil).TiedEmbedding()} {
			clear(got)
			if e.Lookup(got, ids); !slices.Equal(got, want) {
				t.Errorf("table %d: wrong rows from %d×%d of %T", i, count, dim, stored[0])
			}
		}
		x := standardNormal(dim, 2)
		e.TiedLinear().Forward(got[:count], x)
		if nn.LinearFrom(dim, count, stored, nil).Forward(want[:count], x); !slices.Equal(got, want) {
			t.Errorf("wrong logits from %d×%d of %T", count, dim, stored[0])
		}
	}
}

func TestEmbeddingOfEveryType(t *testing.T) {
	testLookup[float32](t)
	testLookup[float64](t)
	testLookup[ogive.BFloat16](t)
	testLookup[ogive.Float16](t)
}

func TestATiedTableIsHeldOnceAt16Bits(t *testing.T) {
	testkit.SkipUnderRace(t, "it empties pools at random")
	const count, dim = 1 << 14, 128
	stored := make([]ogive.BFloat16, count*dim)
	defer runtime.KeepAlive(stored)
	before, e := liveHeap(), nn.EmbeddingFrom(count, dim, stored)
	network := nn.NewSequential(e, e.TiedLinear())
	e.Lookup(make([]float32, dim), []int{5})
	bytes := liveHeap() - before
	if bytes > 3*count*dim || nn.CountParameters(network) != count*dim {
		t.Errorf("%d weights count as %d, and take %d bytes", count*dim, nn.CountParameters(network), bytes)
	}
}

func TestEmbeddingRefusesBadIds(t *testing.T) {
	e, dst := nn.NewEmbedding(7, 2, nn.FixedNormal(1), seeded(1)), make([]float32, 2)
	for _, id := range []float32{-1, 7, 0.5, 1e30, float32(math.NaN())} {
		expectPanic(t, "from 0 to 6", func() { e.Forward(dst, []float32{id}) })
	}
	expectPanic(t, "from 0 to 6, but is 7", func() { e.Lookup(dst, []int{7}) })
	expectPanic(t, "2 rows of 2", func() { e.Lookup(dst, []int{1, 2}) })
	expectPanic(t, "number of embeddings", func() { nn.NewEmbedding(0, 2, nn.LeCun, seeded(1)) })
}
