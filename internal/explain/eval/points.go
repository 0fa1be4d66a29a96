package eval

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/render/console"
)

// ParsePoints reads one number from each text.
func ParsePoints(texts []string) ([]float64, error) {
	x := make([]float64, len(texts))
	for i, text := range texts {
		var err error
		if x[i], err = console.ParseNumber(text); err != nil {
			if _, notSpec := explain.Parse(text); notSpec == nil {
				return nil, fmt.Errorf("%w: join activations with commas, as in gelu,relu", err)
			}
			if strings.Contains(text, ",") {
				return nil, fmt.Errorf("%w: separate numbers with spaces, and write decimals with a point", err)
			}
			return nil, err
		}
	}
	return x, nil
}

// ParseRange reads FROM:TO:N as N evenly spaced points, both ends included.
func ParseRange(text string) ([]float64, error) {
	parts := strings.Split(text, ":")
	if len(parts) != 3 {
		return nil, errors.New("want FROM:TO:N, such as -4:4:21")
	}
	var ends [2]float64
	for i := range ends {
		var err error
		if ends[i], err = console.ParseNumber(parts[i]); err != nil {
			return nil, err
		}
		if math.IsInf(ends[i], 0) || math.IsNaN(ends[i]) {
			return nil, errors.New("FROM and TO must be finite")
		}
	}
	n, err := strconv.Atoi(strings.TrimSpace(parts[2]))
	if err != nil || n < 2 || n > MaxValues {
		return nil, fmt.Errorf("the number of points, N, must be a whole number from 2 to %d", MaxValues)
	}
	return spread(ends[0], ends[1], n), nil
}

func spread(from, to float64, n int) []float64 {
	x := make([]float64, n)
	steps := float64(n - 1)
	x[0], x[n-1] = from, to
	for i := 1; i < n-1; i++ {
		// Dividing last gives round points, such as -3.6 and 0, which adding up steps
		// would miss. The conversions stop the compiler from fusing a multiply and an add.
		left, right := steps-float64(i), float64(i)
		x[i] = (float64(from*left) + float64(to*right)) / steps
		if math.IsInf(x[i], 0) || math.IsNaN(x[i]) {
			x[i] = float64(from*(left/steps)) + float64(to*(right/steps))
		}
		// Keep the points in order even when a step is smaller than the rounding error.
		x[i] = min(max(x[i], min(x[i-1], to)), max(x[i-1], to))
	}
	return x
}
