package sweep

import (
	"bytes"
	"math"
	"unsafe"

	"github.com/ogive-go/ogive/internal/verify/oracle"
)

// A screen is a fast filter in front of the oracle, which is too slow for 2³² inputs.
// Over a run of evenly spaced inputs it approximates the truth by a parabola, and asks
// the oracle only about the results that could be a breach or a new worst error.
type screen struct {
	curve  *oracle.Curve
	stride int
	report Report
	x, got [runSize]float32
}

const (
	// fitTolerance is how far a parabola may miss the truth, as a share of the error bound.
	fitTolerance = 1.0 / 4096
	// shortestRun is the length below which fitting a parabola costs more than asking the oracle.
	shortestRun = 16
	minNormal   = 0x1p-126
)

// run checks the results got at the inputs x. It halves the run until a parabola fits.
func (s *screen) run(x, got []float32) {
	switch {
	case isNaN(x[len(x)-1]):
		for i := range x {
			if bothNaN := isNaN(x[i]) && isNaN(got[i]); !bothNaN && s.report.Breach == nil {
				s.judge(x[i], got[i])
			}
		}
	case len(x) < shortestRun:
		for i := range x {
			s.judge(x[i], got[i])
		}
	case !s.smoothRun(x, got):
		half := len(x) / 2
		s.run(x[:half], got[:half])
		s.run(x[half:], got[half:])
	}
}

func (s *screen) judge(x, got float32) { s.report.judge(s.curve, float64(x), float64(got)) }

// smoothRun checks the run and returns true, or returns false if no parabola fits it.
func (s *screen) smoothRun(x, got []float32) bool {
	last := len(x) - 1
	x0, x1 := float64(x[0]), float64(x[last])
	if s.curve.HasCorner(min(x0, x1), max(x0, x1)) {
		return false
	}
	p := fit(s.curve, x)
	constant := same(got[1:], got[:last])
	if constant && p.least > math.MaxFloat32 {
		s.judgeEnds(x, got)
		return true
	}

	// Input slack excuses as much error as the truth changes over that many ULP of x.
	slack := 0.99 * s.curve.Slack() / float64(s.stride) * p.leastSlope
	units := leastUnits(s.curve, x0, x1, p.least-s.curve.Slack()*p.greatestSlope, p.greatest)
	tolerance := fitTolerance * distance(units, s.curve.Bounds())
	if fits := p.misfit <= tolerance; !fits {
		return false
	}
	// Most of float32 is so large or so small that the truth is a constant or x itself.
	if constant && p.hi-p.lo <= tolerance || p.offIdentity <= tolerance && same(got, x) {
		s.judgeEnds(x, got)
		return true
	}

	lo0, hi0 := s.curve.Range(x0)
	lo1, hi1 := s.curve.Range(x1)
	lo, hi := float32(max(lo0, lo1)), float32(min(hi0, hi1))
	radius := slack + distance(units, s.ignorable())
	if s.report.Breach == nil && (p.lo-radius < float64(lo) || p.hi+radius > float64(hi)) {
		for i, v := range got {
			if (v < lo || v > hi) && s.report.Breach == nil {
				s.judge(x[i], v)
			}
		}
	}
	for i := p.nextOutlier(got, 0, radius); i <= last; i = p.nextOutlier(got, i+1, radius) {
		flushed := got[i] == 0 && p.greatest < minNormal
		laterOverflow := s.report.Breach != nil && !(math.Abs(float64(got[i])) <= math.MaxFloat32)
		if !flushed && !laterOverflow {
			s.judge(x[i], got[i])
			radius = slack + distance(units, s.ignorable())
		}
	}
	return true
}

func (s *screen) judgeEnds(x, got []float32) {
	s.judge(x[0], got[0])
	s.judge(x[len(x)-1], got[len(x)-1])
}

// ignorable returns the errors, measured from a parabola, that can be ignored: they
// are neither the first breach nor noticeably worse than the worst so far.
func (s *screen) ignorable() (errors oracle.Errors) {
	for m, bound := range s.curve.Bounds() {
		worst := s.report.Worst[m]
		errors[m] = worst + 2*fitTolerance*max(bound, worst)
		if s.report.Breach == nil {
			errors[m] = min(errors[m], bound*(1-2*fitTolerance))
		}
	}
	return errors
}

// leastUnits returns the smallest unit of each measure that applies somewhere
// on a run, given its ends and the extremes of the truth's magnitude.
func leastUnits(curve *oracle.Curve, x0, x1, least, greatest float64) (units oracle.Errors) {
	for _, x := range [...]float64{x0, x1} {
		for _, truth := range [...]float64{max(least, 0), greatest} {
			for m, unit := range curve.Units(x, truth) {
				if unit > 0 && (units[m] == 0 || unit < units[m]) {
					units[m] = unit
				}
			}
		}
	}
	return units
}

// distance returns how far a result may lie from the truth within all of errors.
func distance(units, errors oracle.Errors) float64 {
	d := math.Inf(1)
	for m, unit := range units {
		if unit > 0 {
			d = min(d, unit*errors[m])
		}
	}
	return d
}

func isNaN(v float32) bool { return math.IsNaN(float64(v)) }

// same compares bits, many times faster than a loop would.
func same(a, b []float32) bool {
	view := func(s []float32) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), 4*len(s)) }
	return bytes.Equal(view(a), view(b))
}
