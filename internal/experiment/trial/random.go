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

// A permutation is a random order of n things that takes hardly any memory, so that concurrent
// trainings do not each need a shuffled list of rows. It is a Feistel network with cycle walking.
type permutation struct {
	n        uint32
	halfBits int
	rounds   [][4]uint32 // what each of the four rounds makes of a half
}

// shuffle draws a new order of n things.
func (p *permutation) shuffle(n int, rng *rand.Rand) {
	p.n, p.halfBits, p.rounds = uint32(n), (bits.Len(uint(n-1))+1)/2, p.rounds[:0]
	key, halves := rng.Uint64(), uint64(1)<<p.halfBits
	for half := range halves {
		var values [4]uint32
		for round := range values {
			values[round] = uint32(mix(key+uint64(round)<<32+half) & (halves - 1))
		}
		p.rounds = append(p.rounds, values)
	}
}

func (p *permutation) at(i int) int {
	x, rounds, halfBits := uint32(i), p.rounds, p.halfBits&31
	for {
		left, right := x>>halfBits, x&(1<<halfBits-1)
		left ^= rounds[right][0]
		right ^= rounds[left][1]
		left ^= rounds[right][2]
		right ^= rounds[left][3]
		if x = left<<halfBits | right; x < p.n {
			return int(x)
		}
	}
}
