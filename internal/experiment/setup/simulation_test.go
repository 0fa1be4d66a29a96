package setup

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

var experiments = flag.Int("experiments", 0, "run this many experiments of each kind, choosing learning rates, in place of the quick few")

// A generator draws a table as CSV, whose target y follows signal(a, b).
type generator func(rng *rand.Rand, signal func(a, b float64) float64) string

// vShaped is a signal of which a network without activations can learn only the part in a.
func vShaped(a, b float64) float64 { return a + 1.5*(math.Abs(b)-0.8) }

func noSignal(_, _ float64) float64 { return 0 }

func class(isYes bool) string {
	if isYes {
		return "yes"
	}
	return "no"
}

func cleanTable(rng *rand.Rand, signal func(a, b float64) float64) string {
	var csv strings.Builder
	for range 400 {
		a, b := rng.NormFloat64(), rng.NormFloat64()
		fmt.Fprintf(&csv, "%.4f,%.4f,%s\n", a, b, class(signal(a, b)+0.3*rng.NormFloat64() > 0))
	}
	return "a,b,y\n" + csv.String()
}

// duplicatedTable has 150 distinct rows, each up to four times under different ids.
func duplicatedTable(rng *rand.Rand, signal func(a, b float64) float64) string {
	var rows []string
	for range 150 {
		a, b := rng.NormFloat64(), rng.NormFloat64()
		row := fmt.Sprintf("%.4f,%.4f,%.4f\n", a, b, signal(a, b)+0.6*rng.NormFloat64())
		rows = append(rows, slices.Repeat([]string{row}, 1+rng.IntN(4))...)
	}
	var csv strings.Builder
	for id, row := range rng.Perm(len(rows)) {
		fmt.Fprintf(&csv, "%d,%s", id+1, rows[row])
	}
	return "id,a,b,y\n" + csv.String()
}

// timeTable has 600 days, in which the inputs and the noise each keep 80% of the day before.
func timeTable(rng *rand.Rand, signal func(a, b float64) float64) string {
	const memory = 0.8
	var csv strings.Builder
	state := []float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}
	for day := range 600 {
		for i := range state {
			state[i] = memory*state[i] + math.Sqrt(1-memory*memory)*rng.NormFloat64()
		}
		date := time.Date(2020, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		fmt.Fprintf(&csv, "%s,%.4f,%.4f,%.4f\n", date, state[0], state[1], signal(state[0], state[1])+0.3*state[2])
	}
	return "date,a,b,y\n" + csv.String()
}

// imbalancedTable has 600 rows, of which 8% are of the rare class.
func imbalancedTable(rng *rand.Rand, signal func(a, b float64) float64) string {
	const rows, rare = 600, 48
	inputs, risks := make([]string, rows), make([]float64, rows)
	for i := range inputs {
		a, b := rng.NormFloat64(), rng.NormFloat64()
		inputs[i], risks[i] = fmt.Sprintf("%.4f,%.4f", a, b), signal(a, b)+0.5*rng.NormFloat64()
	}
	var csv strings.Builder
	threshold := slices.Sorted(slices.Values(risks))[rows-rare]
	for i, row := range inputs {
		fmt.Fprintf(&csv, "%s,%s\n", row, class(risks[i] >= threshold))
	}
	return "a,b,y\n" + csv.String()
}

var simulatedTables = []struct {
	name     string
	draw     generator
	testFile bool
}{
	{"clean", cleanTable, false}, {"duplicated", duplicatedTable, false}, {"time-ordered", timeTable, false},
	{"imbalanced", imbalancedTable, false}, {"test-file", cleanTable, true},
}

// simulate runs whole experiments, from the text of a table to the findings, and checks the share of
// them in which something happened. The full run checks each kind of table, and the quick one all together.
func simulate(t *testing.T, specs string, signal func(a, b float64) float64, happened func(*trial.Result) bool, low, high float64) {
	t.Helper()
	testkit.SkipUnlessThorough(t, "it trains thousands of networks")
	c, count := settings(t, specs), *experiments
	c.Hidden = []int{16}
	if count == 0 {
		c.Rate, c.Epochs, count = 0.03, 25, 4
	}
	check := func(t *testing.T, times, of int) {
		t.Helper()
		if share := float64(times) / float64(of); share < low || share > high {
			t.Errorf("it happened in %d of %d experiments, want %g to %g of them", times, of, low, high)
		}
	}
	allTimes, allCount := 0, 0
	for kind, table := range simulatedTables {
		t.Run(table.name, func(t *testing.T) {
			times, gap := 0, 0.0
			for c.Seed = range uint64(count) {
				rng, options := rand.New(rand.NewPCG(c.Seed, uint64(kind))), dataset.Options{}
				if table.testFile {
					options.Test = writeTable(t, table.draw(rng, signal))
				}
				data := load(t, table.draw(rng, signal), options)
				if needsTimeSplit(data) != (table.name == "time-ordered") {
					t.Errorf("table %d was taken for the wrong kind", c.Seed)
				}
				r := run(t, data, c).Result
				if gap += (*r.Arms[0].Score - *r.Arms[1].Score) / float64(count); happened(r) {
					times++
				}
			}
			t.Logf("%d of %d; the scores were %.3f apart on average", times, count, gap)
			if allTimes, allCount = allTimes+times, allCount+count; *experiments > 0 {
				check(t, times, count)
			}
			if gap == 0 {
				t.Error("the activations always scored the same, so nothing was tested")
			}
		})
	}
	check(t, allTimes, allCount)
}

func isCalledDifferent(r *trial.Result) bool {
	return r.Finding == trial.Better || r.Finding == trial.Worse
}

func TestSimulatedEqualActivationsAreRarelyCalledDifferent(t *testing.T) {
	simulate(t, "relu relu", vShaped, isCalledDifferent, 0, 0.05)
}

func TestSimulatedNoiseRarelyGivesAnyFinding(t *testing.T) {
	simulate(t, "relu tanh", noSignal, func(r *trial.Result) bool {
		return isCalledDifferent(r) || r.Arms[0].BeatsGuess || r.Arms[1].BeatsGuess
	}, 0, 0.05)
}

func TestSimulatedRealDifferenceIsUsuallyFound(t *testing.T) {
	simulate(t, "relu identity", vShaped, func(r *trial.Result) bool { return r.Finding == trial.Worse }, 0.8, 1)
}
