package properties

import (
	"cmp"
	"math"
	"slices"

	"github.com/ogive-go/ogive/internal/render/console"
)

// An Interval is a range of inputs. From equals To for a single point.
type Interval struct {
	From, To float64
	// OpenFrom and OpenTo say that an end is not itself in the range.
	OpenFrom, OpenTo bool
}

func (i Interval) String() string {
	from, to := console.Number(i.From, 5), console.Number(i.To, 5)
	below := map[bool]string{true: " < ", false: " ≤ "}
	above := map[bool]string{true: " > ", false: " ≥ "}
	switch {
	case math.IsInf(i.From, 0) && math.IsInf(i.To, 0):
		return "every x"
	case math.IsInf(i.From, 0):
		return "x" + below[i.OpenTo] + to
	case math.IsInf(i.To, 0):
		return "x" + above[i.OpenFrom] + from
	case from == to:
		return "x = " + from
	}
	return from + below[i.OpenFrom] + "x" + below[i.OpenTo] + to
}

// DescribeInputs lists intervals in words. Of many, it names the few nearest to 0.
func DescribeInputs(intervals []Interval) string {
	const most = 4
	var texts []string
	for _, i := range NearestToZero(intervals, most, func(i Interval) float64 { return max(i.From, -i.To) }) {
		texts = append(texts, i.String())
	}
	if len(intervals) > most {
		texts = append(texts, "others further out")
	}
	return console.List(texts)
}

// NearestToZero returns the n items with the smallest distance, in their original order.
func NearestToZero[T any](items []T, n int, distance func(T) float64) []T {
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(distance(items[i]), distance(items[j])) })
	order = order[:min(n, len(order))]
	slices.Sort(order)
	nearest := make([]T, len(order))
	for i, at := range order {
		nearest[i] = items[at]
	}
	return nearest
}
