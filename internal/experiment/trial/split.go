package trial

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
)

// Rows counts the rows in each part of a split.
type Rows struct {
	Train      int `json:"train"`
	Validation int `json:"validation"`
	Test       int `json:"test"`
}

// Sizes returns how a table is split: a fifth for testing, unless there is a
// test file, and a fifth of the rest for validation.
func Sizes(data *dataset.Data) Rows {
	const mostValidation = 5000 // more would choose no better
	rest, test := data.Rows()-data.Rows()/5, data.Rows()/5
	if data.Test != nil {
		rest, test = data.Rows(), data.Test.Rows()
	}
	validation := min(rest/5, mostValidation)
	return Rows{rest - validation, validation, test}
}

// A purpose keeps one use of randomness apart from the others.
type purpose uint64

const (
	forSplit purpose = iota
	forTestOrder
	forBatches
	forWeights // plus an arm's repeat, so it comes last
)

// random returns a generator that depends on nothing but its arguments.
func random(seed uint64, split int, p purpose) *rand.Rand {
	return rand.New(rand.NewPCG(mix(mix(seed)+uint64(split)), mix(uint64(p))))
}

// mix is SplitMix64's hash.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// A split is one division of the rows, which every arm shares.
type split struct {
	index                   int
	train, validation, test []int32
	testTable               *dataset.Table
	encoder                 *dataset.Encoder
}

// A splitter draws the splits of a table.
type splitter struct {
	data   *dataset.Data
	seed   uint64
	strata []uint16 // by row: its class, or its range of numbers
	counts []int    // by stratum
	test   []int32  // the rows of a test file, shuffled once
}

func newSplitter(data *dataset.Data, seed uint64) *splitter {
	s := &splitter{data: data, seed: seed, strata: make([]uint16, data.Rows())}
	var edges []float32
	if data.Task == dataset.Regression {
		edges = quantiles(data.Y)
	}
	s.counts = make([]int, max(len(data.Target.Categories), len(edges)+1))
	for row, y := range data.Y {
		stratum := int(y)
		if data.Task == dataset.Regression {
			stratum, _ = slices.BinarySearch(edges, y)
		}
		s.strata[row] = uint16(stratum)
		s.counts[stratum]++
	}
	if data.Test != nil {
		s.test = count(data.Test.Rows())
		random(seed, 0, forTestOrder).Shuffle(len(s.test), func(i, j int) { s.test[i], s.test[j] = s.test[j], s.test[i] })
	}
	return s
}

// quantiles returns the edges of up to twenty equal ranges of y, of at least ten rows each.
func quantiles(y []float32) (edges []float32) {
	const mostSampled, mostRanges, leastRows = 1 << 16, 20, 10
	var sample []float32
	for i := 0; i < len(y); i += len(y)/mostSampled + 1 {
		sample = append(sample, y[i])
	}
	slices.Sort(sample)
	for i, n := 1, min(len(y)/leastRows, mostRanges); i < n; i++ {
		edges = append(edges, sample[i*len(sample)/n-1])
	}
	return edges
}

func count(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// draw returns a split in which each part has its share of every stratum, with its rows in the table's order.
func (s *splitter) draw(index int) *split {
	rng, sizes := random(s.seed, index, forSplit), Sizes(s.data)
	drawn := &split{index: index, train: make([]int32, 0, sizes.Train), validation: make([]int32, 0, sizes.Validation)}
	if drawn.test, drawn.testTable = s.test, s.data.Test; s.test == nil {
		drawn.test, drawn.testTable = make([]int32, 0, sizes.Test), &s.data.Table
	} else {
		sizes.Test = 0
	}
	train := slices.Clone(s.counts)
	test := takeShares(train, sizes.Test, rng)
	validation := takeShares(train, sizes.Validation, rng)
	for row, k := range s.strata {
		// Each of the stratum's open places is as likely as any other.
		open, part := train, &drawn.train
		if place := rng.IntN(test[k] + validation[k] + train[k]); place < test[k] {
			open, part = test, &drawn.test
		} else if place < test[k]+validation[k] {
			open, part = validation, &drawn.validation
		}
		open[k]--
		*part = append(*part, int32(row))
	}
	drawn.encoder = s.data.Fit(drawn.train)
	return drawn
}

// takeShares takes n from counts in proportion, rounding each share up or down at random.
func takeShares(counts []int, n int, rng *rand.Rand) []int {
	var total int64
	for _, c := range counts {
		total += int64(c)
	}
	shares, carry := make([]int, len(counts)), rng.Int64N(total)
	for k, c := range counts {
		carry += int64(c) * int64(n)
		shares[k], carry = int(carry/total), carry%total
		counts[k] -= shares[k]
	}
	return shares
}

// A permutation is a random order of n things that takes no memory, so that trainings
// side by side need no list of rows each. It is a Feistel network with cycle walking.
type permutation struct {
	n, key uint64
	half   int // bits
}

func newPermutation(n int, rng *rand.Rand) permutation {
	return permutation{uint64(n), rng.Uint64(), (bits.Len(uint(n-1)) + 1) / 2}
}

func (p permutation) at(i int) int {
	const rounds = 4
	x, mask := uint64(i), uint64(1)<<p.half-1
	for {
		left, right := x>>p.half, x&mask
		for round := range uint64(rounds) {
			left, right = right, left^mix(p.key+round<<32+right)&mask
		}
		if x = left<<p.half | right; x < p.n {
			return int(x)
		}
	}
}
