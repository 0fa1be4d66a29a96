// Package measure describes a benchmark suite, and times its contenders in turns.
package measure

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"
)

// A Contender is something that is timed, such as ogive or a peer. It has a column in its suite's table.
type Contender interface {
	Name() string
	// Ways returns the contender's ways to compute a case, after checking the output of each.
	// It returns none if the contender cannot compute the case.
	Ways(*LoadedCase) ([]Way, error)
}

// A Timer takes one turn and returns nanoseconds per call.
type Timer func() (float64, error)

// A Way is one of a contender's ways to compute a case, such as one of several operators.
type Way struct {
	Name     string
	Time     Timer
	Overhead Timer // the overhead cost of a call, to subtract; nil for Go code
}

// A LoadedCase is a case whose data is in memory.
type LoadedCase struct {
	Case
	Workload *Workload
	want     []byte // ogive's output
	cleanups []func() error
}

// Cleanup has f called when every contender has been timed on the case.
func (t *LoadedCase) Cleanup(f func() error) { t.cleanups = append(t.cleanups, f) }

// CheckOutput compares what a contender left in the output with ogive's result.
func (t *LoadedCase) CheckOutput() error { return t.Workload.Output.Check(t.want) }

// A Row holds the results of a case.
type Row struct {
	Case
	Results     map[string]Result // by contender
	Allocations float64           // ogive's, per call
}

// A Result is a contender's best on a case.
type Result struct {
	Way  string
	Cost float64 // nanoseconds per unit of the case, unless the column's title gives another unit
	// Overhead is what was subtracted to give Cost, in the same unit.
	Overhead float64
}

// A score is the best time of a way so far, in nanoseconds per call.
type score struct {
	Way
	contender          string
	best, bestOverhead float64
}

func (s *score) takeTurn() error {
	ns, err := s.Time()
	if err != nil {
		return err
	}
	overhead := 0.0
	if s.Overhead != nil {
		overhead, err = s.Overhead()
	}
	s.best, s.bestOverhead = min(s.best, ns), min(s.bestOverhead, overhead)
	return err
}

// Run times a case. The contenders take turns, so that a noisy period
// affects all of them.
func Run(s Suite, c Case, rounds int) (Row, error) {
	if c.Run != nil {
		results, err := c.Run(s.rounds(rounds))
		return Row{Case: c, Results: results}, err
	}
	t := &LoadedCase{Case: c, Workload: c.Build(c.Shape)}
	t.Workload.Compute()
	t.want = slices.Clone(t.Workload.Output.Bytes)

	var scores []*score
	for _, who := range s.Contenders {
		ways, err := who.Ways(t)
		if err != nil {
			return Row{}, fmt.Errorf("%s: %w", who.Name(), err)
		}
		for _, e := range ways {
			scores = append(scores, &score{e, who.Name(), math.Inf(1), math.Inf(1)})
		}
	}
	runtime.GC() // so that no collection falls within a turn
	for range s.rounds(rounds) {
		for _, sc := range scores {
			if err := sc.takeTurn(); err != nil {
				return Row{}, fmt.Errorf("%s: %w", sc.contender, err)
			}
		}
	}

	r := Row{Case: c, Results: fastestWays(scores, c.Units)}
	if s.NoAllocations {
		r.Allocations = testing.AllocsPerRun(100, t.Workload.Run)
	}
	for _, cleanup := range t.cleanups {
		if err := cleanup(); err != nil {
			return Row{}, err
		}
	}
	return r, nil
}

// fastestWays returns each contender's best time per unit, net of overhead.
func fastestWays(scores []*score, units int64) map[string]Result {
	results := map[string]Result{}
	for _, s := range scores {
		overhead := min(s.bestOverhead, s.best)
		ns := (s.best - overhead) / float64(units)
		if previous, ok := results[s.contender]; !ok || ns < previous.Cost {
			results[s.contender] = Result{s.Name, ns, overhead / float64(units)}
		}
	}
	return results
}

// KeepBest adds r to the rows. If its case is there already, each contender keeps its better
// result, since a noisy period can outlast all the rounds of a case.
func KeepBest(rows []Row, r Row) []Row {
	i := slices.IndexFunc(rows, func(earlier Row) bool { return earlier.Label == r.Label })
	if i < 0 {
		return append(rows, r)
	}
	for who, later := range r.Results {
		rows[i].Results[who] = better(rows[i].Results[who], later)
	}
	return rows
}

// better merges two results. For one way it takes the best time and the best overhead apart:
// their least difference would come from a sweep in which noise had inflated the overhead.
func better(a, b Result) Result {
	if a.Way == b.Way {
		overhead := min(a.Overhead, b.Overhead)
		return Result{a.Way, min(a.Cost+a.Overhead, b.Cost+b.Overhead) - overhead, overhead}
	}
	if b.Cost < a.Cost {
		return b
	}
	return a
}
