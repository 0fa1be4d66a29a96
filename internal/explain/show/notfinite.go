package show

import (
	"math"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/render/console"
	"github.com/ogive-go/ogive/internal/verify/oracle"
)

// notFiniteRanges finds the runs of y that are not finite, and their exact ends
// between the samples x. It keeps the runs nearest to 0, as many as there may be breaks.
func notFiniteRanges(f ogive.Func, direction oracle.Direction, x, y []float64) [][2]console.JSONFloat {
	var runs [][2]int
	for i := range y {
		switch {
		case properties.IsFinite(y[i]):
		case i > 0 && !properties.IsFinite(y[i-1]):
			runs[len(runs)-1][1] = i
		default:
			runs = append(runs, [2]int{i, i})
		}
	}
	end := func(inside, outside int) console.JSONFloat {
		bad, good := x[inside], x[min(max(outside, 0), len(x)-1)]
		for {
			middle := float64(float32((bad + good) / 2))
			switch {
			case middle == bad || middle == good:
				return console.JSONFloat(bad)
			case properties.IsFinite(compute[float32](f, direction, []float64{middle})[0]):
				good = middle
			default:
				bad = middle
			}
		}
	}
	ranges := [][2]console.JSONFloat{}
	for _, run := range properties.NearestToZero(runs, properties.MaxBreaks, func(run [2]int) float64 { return max(x[run[0]], -x[run[1]]) }) {
		ranges = append(ranges, [2]console.JSONFloat{end(run[0], run[0]-1), end(run[1], run[1]+1)})
	}
	return ranges
}

func (a *Accuracy) notFiniteText() string {
	var intervals []properties.Interval
	for _, r := range a.NotFinite {
		interval := properties.Interval{From: float64(r[0]), To: float64(r[1])}
		if interval.From == -math.MaxFloat32 {
			interval.From = math.Inf(-1)
		}
		if interval.To == math.MaxFloat32 {
			interval.To = math.Inf(1)
		}
		intervals = append(intervals, interval)
	}
	return properties.DescribeInputs(intervals)
}

// notFiniteFact says where a formula's value or derivative is NaN or infinite.
func notFiniteFact(value, derivative *Accuracy) fact {
	text := "nowhere: every finite float32 that was tried gives a finite value and derivative"
	switch v, d := value.notFiniteText(), derivative.notFiniteText(); {
	case v != "" && v == d:
		text = "in float32, the value and the derivative for " + v
	case v != "" && d != "":
		text = "in float32, the value for " + v + "; the derivative for " + d
	case v != "":
		text = "in float32, the value for " + v
	case d != "":
		text = "in float32, the derivative for " + d
	}
	return fact{"Not finite", text}
}
