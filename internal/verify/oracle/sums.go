package oracle

import (
	"fmt"
	"math"
	"slices"
)

// A sum holds a total, and the sum of the terms' magnitudes, to which its error bound is relative.
type sum struct{ total, magnitude extended }

func (s sum) plus(term extended) sum { return sum{s.total.add(term), s.magnitude.add(abs(term))} }

func (s sum) times(k extended) sum { return sum{s.total.mul(k), s.magnitude.mul(abs(k))} }

func dot(a, b []float64) (s sum) {
	count := 1.0
	for i := range a {
		if i+1 < len(a) && repeats(i+1, a) && repeats(i+1, b) {
			count++
			continue
		}
		s, count = s.plus(times(count, extend(a[i]).mul(extend(b[i])))), 1
	}
	return s
}

// judge returns an error unless got is within 16 ε of the terms' magnitudes, or
// of the smallest normal number.
func (s sum) judge(f Format, got float64) error {
	unit := times(f.Epsilon(), plus(f.MinNormal(), s.magnitude))
	if math.IsNaN(got) || f.distance(got, s.total).compare(times(16, unit)) > 0 {
		return fmt.Errorf("%s, want %s within 16 ε of %.4g", f.Text(got), f.Text(s.total.float64()), s.magnitude.float64())
	}
	return nil
}

// JudgeDot judges got as Σ aᵢ·bᵢ for finite a and b, as in a PReLU slope's gradient.
func JudgeDot(f Format, got float64, a, b []float64) error { return dot(a, b).judge(f, got) }

// JudgeSoftmaxBackward judges one row of dxᵢ = yᵢ·dyᵢ − yᵢ·Σ yⱼ·dyⱼ, for finite dy and y.
func JudgeSoftmaxBackward(f Format, dx, dy, y []float64) error {
	all := dot(y, dy).times(extend(-1))
	return judgeRow(f, dx, dy, y, func(i int) sum { return all.plus(extend(dy[i])).times(extend(y[i])) })
}

// JudgeLogSoftmaxBackward judges one row of dxᵢ = dyᵢ − e^yᵢ·Σ dyⱼ, for finite dy and y ≤ 0.
func JudgeLogSoftmaxBackward(f Format, dx, dy, y []float64) error {
	all := dot(dy, slices.Repeat([]float64{-1}, len(dy)))
	return judgeRow(f, dx, dy, y, func(i int) sum { return all.times(f.exp(extend(y[i]))).plus(extend(dy[i])) })
}

func judgeRow(f Format, dx, dy, y []float64, entry func(i int) sum) error {
	for i, v := range dx {
		if repeats(i, dx) && repeats(i, dy) && repeats(i, y) {
			continue
		}
		if err := entry(i).judge(f, v); err != nil {
			return fmt.Errorf("entry %d of %d is %w", i, len(dx), err)
		}
	}
	return nil
}
