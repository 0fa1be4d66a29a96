package engine

import (
	"math"
	"slices"

	"github.com/ogive-go/ogive/internal/engine/kernel"
)

// MinEpsilon is the least epsilon of a norm. With much less, the rstd of a huge constant line would overflow.
const MinEpsilon = 1e-20

// NormStatsPerLine is how many numbers a norm keeps, from its forward pass for its
// backward pass, for each row or column that it normalises.
const NormStatsPerLine = 4

// normStats says how to normalise some lines, which are rows or columns:
//
//	normalized = (x·scale − shift)·rstd + offset
//
// scale is 1, unless the squares of x would overflow. shift is the mean of x·scale as a float32.
// If that is large beside the deviation, offset makes up for its rounding. So a constant line
// gives exactly 0, and a large mean costs no digits.
type normStats struct{ scale, shift, rstd, offset []float32 }

// normStatsIn lays out the statistics of len(buffer)/NormStatsPerLine lines.
func normStatsIn(buffer []float32) normStats {
	n := len(buffer) / NormStatsPerLine
	return normStats{buffer[:n], buffer[n:][:n], buffer[2*n:][:n], buffer[3*n:][:n]}
}

// unsettle leaves every line to settle, after its first measurement.
func (s *normStats) unsettle() {
	for i := range s.scale {
		s.scale[i], s.shift[i], s.rstd[i] = 1, 0, 0
	}
}

// ones and zeros are the scales and shifts with which every line is measured first.
var ones, zeros = slices.Repeat([]float32{1}, blockColumns), make([]float32, blockColumns)

// mostCancellation bounds mean²/variance where the variance is taken as E[x²] − mean², which then loses under three bits.
const mostCancellation = 4

// moments holds the settings for turning a line's sums into its statistics.
type moments struct {
	perElement float64 // 1 over the length of a line
	epsilon    float64
	centred    bool // the mean is subtracted, as it is in all norms but RMSNorm
}

// settleOrdinary sets the statistics and the variances of ordinary lines from their sums of x and
// of x². It reports whether there are others, which it leaves to settle with an rstd of 0.
func (m *moments) settleOrdinary(s *normStats, variance, sum, sumOfSquares []float32) (othersLeft bool) {
	meanFactor := float32(m.perElement)
	if !m.centred {
		meanFactor = 0
	}
	kernel.NormStats(s.scale, s.shift, s.rstd, s.offset, variance, sum, sumOfSquares, meanFactor, float32(m.perElement), float32(m.epsilon), mostCancellation)
	for i, rstd := range s.rstd {
		if ordinary := rstd > 0; !ordinary {
			s.shift[i], s.rstd[i], othersLeft = 0, 0, true
		}
	}
	return othersLeft
}

// settle sets the statistics of line i from the sums of d = x·scale − shift and of d², and
// returns the variance of d. If those sums were not accurate enough, it changes the scale or the
// shift instead and reports false, and the line must be measured again. That happens at most twice.
func (m *moments) settle(s *normStats, i int, sum, sumOfSquares float32) (variance float64, settled bool) {
	// Squares overflow only if some |x| is above 2⁴⁸, so this scale neither overflows nor underflows them.
	const smallScale = 0x1p-80

	scale, shift := float64(s.scale[i]), float64(s.shift[i])
	if finite := sumOfSquares <= math.MaxFloat32; !finite && scale == 1 {
		s.scale[i], s.shift[i] = smallScale, 0
		return 0, false
	}
	var mean float64
	if m.centred {
		mean = float64(sum) * m.perElement
	}
	// The conversions stop the compiler from fusing these on some architectures, which would change the bits.
	meanSquared := float64(mean * mean)
	if variance = float64(float64(sumOfSquares)*m.perElement) - meanSquared; variance < 0 {
		variance = 0
	}
	if meanSquared > mostCancellation*variance && shift == 0 && float32(mean) != 0 {
		s.shift[i] = float32(mean)
		return 0, false
	}
	wholeMean, rstd := shift+float64(mean), 1/math.Sqrt(variance+float64(m.epsilon*scale*scale))
	s.shift[i], s.rstd[i] = float32(wholeMean), float32(rstd)
	s.offset[i] = float32((float64(s.shift[i]) - wholeMean) * rstd)
	return variance, true
}
