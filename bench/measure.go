package main

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"
)

// A contender is a column of a table.
type contender interface {
	name() string
	// enter prepares the contender's ways of running a trial.
	enter(*trial) ([]entry, error)
}

// A timer takes one turn and returns nanoseconds per call.
type timer func() (float64, error)

// An entry is one way that a contender has to run a case.
type entry struct {
	way      string
	time     timer
	overhead timer // the fixed cost of a call, to subtract; nil for Go code
}

// A trial is a case with its data in memory.
type trial struct {
	benchCase
	work  *workload
	want  []byte // ogive's output
	peers *workers
}

// checkOutput compares what a contender left in the output with ogive's result.
func (t *trial) checkOutput() error { return t.work.Output.agrees(t.want) }

// A row holds the results of a case.
type row struct {
	benchCase
	results     map[string]result // by contender
	allocations float64           // ogive's, per call
}

type result struct {
	way  string
	cost float64 // nanoseconds per unit of the case, or what a reading's title says
}

// A score is the best that an entry has done so far, in nanoseconds per call.
type score struct {
	entry
	contender       string
	best, bestFixed float64
}

func (s *score) takeTurn() error {
	ns, err := s.time()
	if err != nil {
		return err
	}
	fixed := 0.0
	if s.overhead != nil {
		fixed, err = s.overhead()
	}
	s.best, s.bestFixed = min(s.best, ns), min(s.bestFixed, fixed)
	return err
}

// measure times a case. The contenders take turns, so that a spell of noise
// falls on all of them.
func measure(s suite, c benchCase, peers *workers, rounds int) (row, error) {
	if c.stage != nil {
		return measureProcesses(c, peers, s.share(rounds))
	}
	t := &trial{benchCase: c, work: c.build(c.shape), peers: peers}
	t.work.compute()
	t.want = slices.Clone(t.work.Output.bytes)

	var scores []*score
	for _, who := range s.contenders {
		entries, err := who.enter(t)
		if err != nil {
			return row{}, fmt.Errorf("%s: %w", who.name(), err)
		}
		for _, e := range entries {
			scores = append(scores, &score{e, who.name(), math.Inf(1), math.Inf(1)})
		}
	}
	runtime.GC() // now, and not during a turn
	for range s.share(rounds) {
		for _, sc := range scores {
			if err := sc.takeTurn(); err != nil {
				return row{}, fmt.Errorf("%s: %w", sc.contender, err)
			}
		}
	}

	r := row{benchCase: c, results: fastestWays(scores, c.units)}
	if s.noAllocations {
		r.allocations = testing.AllocsPerRun(100, t.work.run)
	}
	return r, peers.unload()
}

// fastestWays returns each contender's best time per unit, net of overhead.
func fastestWays(scores []*score, units int64) map[string]result {
	results := map[string]result{}
	for _, s := range scores {
		ns := max(s.best-s.bestFixed, 0) / float64(units)
		if previous, ok := results[s.contender]; !ok || ns < previous.cost {
			results[s.contender] = result{s.way, ns}
		}
	}
	return results
}

// keepBest adds r to the rows or, if its case is there already, its better results to that row.
// A spell of noise can outlast all the rounds of a case.
func keepBest(rows []row, r row) []row {
	i := slices.IndexFunc(rows, func(earlier row) bool { return earlier.label == r.label })
	if i < 0 {
		return append(rows, r)
	}
	for who, later := range r.results {
		if later.cost < rows[i].results[who].cost {
			rows[i].results[who] = later
		}
	}
	return rows
}
