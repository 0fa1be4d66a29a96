package sweep

import (
	"math"

	"github.com/ogive-go/ogive/internal/verify/oracle"
)

// A parabola a + b·i + c·i² stands in for the truth at the inputs of a run.
type parabola struct {
	a, b, c float64
	misfit  float64 // its distance from the truth; NaN if that is not finite

	// These describe the truth at the five points that were sampled.
	lo, hi          float64
	least, greatest float64 // magnitudes
	offIdentity     float64 // the largest |truth − x|

	leastSlope, greatestSlope float64 // magnitudes, per step
}

// fit passes a parabola through the truth at the ends and middle of a run, and
// checks it at the quarters, which is about where it is worst.
func fit(curve *oracle.Curve, x []float32) parabola {
	last := len(x) - 1
	at := [...]int{0, last / 4, last / 2, last - last/4, last}
	p := parabola{lo: math.Inf(1), hi: math.Inf(-1)}
	var truths [len(at)]float64
	for k, i := range at {
		t := curve.Truth(float64(x[i]))
		truths[k], p.lo, p.hi = t, min(p.lo, t), max(p.hi, t)
		p.offIdentity = max(p.offIdentity, math.Abs(t-float64(x[i])))
	}
	p.least, p.greatest = magnitudes(p.lo, p.hi)

	middle, end := float64(at[2]), float64(last)
	toMiddle, toEnd := (truths[2]-truths[0])/middle, (truths[4]-truths[0])/end
	p.a, p.c = truths[0], (toEnd-toMiddle)/(end-middle)
	p.b = toMiddle - p.c*middle
	p.leastSlope, p.greatestSlope = magnitudes(p.b, p.b+2*p.c*end)

	roundoff := 0x1p-52 * end * p.greatest // of the running sums in nextOutlier
	p.misfit = roundoff + max(math.Abs(p.at(at[1])-truths[1]), math.Abs(p.at(at[3])-truths[3]))
	return p
}

// magnitudes returns the extremes of |v| for v between a and b.
func magnitudes(a, b float64) (least, greatest float64) {
	lo, hi := min(a, b), max(a, b)
	return max(lo, -hi, 0), max(hi, -lo)
}

func (p *parabola) at(i int) float64 { return p.a + float64(i)*(p.b+float64(i)*p.c) }

// nextOutlier returns the first index from start on at which got is NaN or
// further than radius from the parabola, or else len(got). A sweep spends most
// of its time here.
func (p *parabola) nextOutlier(got []float32, start int, radius float64) int {
	truth, step, bend := p.at(start), p.b+p.c*float64(2*start+1), 2*p.c
	limit := radius * radius // squares need no absolute value
	for i, v := range got[start:] {
		d := float64(v) - truth
		if inside := d*d <= limit; !inside {
			return start + i
		}
		truth += step
		step += bend
	}
	return len(got)
}
