package engine

import "math"

// A compensatedSum adds up the partial sums of kernels, with Neumaier's compensation.
type compensatedSum struct{ high, low float64 }

func (s *compensatedSum) add(x float64) {
	next := s.high + x
	if math.Abs(s.high) >= math.Abs(x) {
		s.low += s.high - next + x
	} else {
		s.low += x - next + s.high
	}
	s.high = next
}

func (s *compensatedSum) value() float64 {
	if math.IsInf(s.high, 0) {
		return s.high
	}
	return s.high + s.low
}
