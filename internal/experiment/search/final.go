package search

import (
	"context"
	"fmt"
	"slices"

	"github.com/ogive-go/ogive/internal/experiment/trial"
)

// finalTest compares the finalists with the leaders of the catalogue on the test examples, from new initial weights.
// The best of those leaders is the baseline. Any one of them might have been lucky so far, and would then flatter every finalist.
func (s *Search) finalTest(ctx context.Context) (*Result, error) {
	last := repeated
	if len(ranked(s.catalogue, repeated)) == 0 {
		last = full
	}
	leaders := best(s.catalogue, last, contenders, false)
	if s.folder.HasInFormat(testKey(0, leaders[0]), 1) { // a test that was stored with one leader keeps its result
		leaders = leaders[:1]
	}
	entries := slices.Concat(leaders, best(s.formulas, last, s.Finalists, true))
	arms := make([]trial.Arm, len(entries))
	for i, e := range entries {
		arms[i] = e.arm()
	}
	r := round[trial.Tested]{name: "final test", essential: s.essentialSeeds() * len(arms), endsAt: 1}
	r.train = func(i int) trial.Tested {
		return s.holdout.Test(ctx, arms[i%len(arms)], i/len(arms), entries[i%len(arms)].results[full].Rate)
	}
	r.isValid = func(i int, t trial.Tested) bool { return s.holdout.IsValid(arms[i%len(arms)], t) }
	for i := range s.config.Seeds * len(arms) {
		r.keys = append(r.keys, testKey(i/len(arms), entries[i%len(arms)]))
	}
	s.Progress.lead("")
	tests, err := r.run(ctx, s)
	if err != nil {
		return nil, err
	}
	if s.Shard.Count > 0 {
		return nil, ErrShardDone
	}
	test := s.holdout.Result(arms, len(leaders), tests)
	test.Seconds = s.folder.Clock().Seconds()
	baseline := max(slices.IndexFunc(arms[:len(leaders)], func(a trial.Arm) bool { return a.Name == test.Baseline }), 0)
	return s.result(test, slices.Concat(arms[baseline:baseline+1], arms[len(leaders):])), nil
}

// tested starts the keys of the final test.
const tested = "test"

func testKey(seed int, e *entry) string { return fmt.Sprintf("%s %d %s", tested, seed, e.Spec) }

// essentialSeeds returns how many seeds of the final test run even if the budget is spent.
func (s *Search) essentialSeeds() int {
	if s.EverySeed {
		return s.config.Seeds
	}
	return min(fewestSeeds, s.config.Seeds)
}
