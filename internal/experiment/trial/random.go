package trial

import (
	"math/bits"
	"math/rand/v2"
)

// A purpose keeps one use of randomness apart from the others.
type purpose uint64

const (
	forBatches purpose = iota
	forWeights         // an arm's repeat number is added to this, so it comes last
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

// A permutation is a random order of n things that takes no memory, so that concurrent
// trainings do not each need a shuffled list of rows. It is a Feistel network with cycle walking.
type permutation struct {
	n, key   uint64
	halfBits int
}

func newPermutation(n int, rng *rand.Rand) permutation {
	return permutation{uint64(n), rng.Uint64(), (bits.Len(uint(n-1)) + 1) / 2}
}

func (p permutation) at(i int) int {
	const rounds = 4
	x, mask := uint64(i), uint64(1)<<p.halfBits-1
	for {
		left, right := x>>p.halfBits, x&mask
		for round := range uint64(rounds) {
			left, right = right, left^mix(p.key+round<<32+right)&mask
		}
		if x = left<<p.halfBits | right; x < p.n {
			return int(x)
		}
	}
}
