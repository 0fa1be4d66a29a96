package search

import (
	"fmt"

	"github.com/ogive-go/ogive/internal/engine/headroom"
	"github.com/ogive-go/ogive/internal/experiment/report"
	"github.com/ogive-go/ogive/internal/experiment/search/folder"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/render/console"
)

// usualFormula costs about as much as the mean of those that a search trains.
const usualFormula = "a*sin(x) + (1 - a)*tanh(x); learn a=0.5"

// bytesPerCandidate is what a search holds for each formula: its tree, its results and its rejected siblings' texts.
const bytesPerCandidate = 2000

// A workload is some trainings of one length.
type workload struct {
	stage   string // with which their keys start
	count   int
	seconds float64 // of each, on one worker
}

// workloads returns what a search of that many formulas trains, in order, if its final test has that many seeds.
func (s *Search) workloads(c trial.Costs, formulas, seeds int) []workload {
	// Its checkpoints add a tenth to a brief training, and sifting a formula and finding its gain take about a millisecond.
	const validation, analysis = 1.1, 1e-3
	brief := func(l level) float64 { return validation*c.Step*float64(s.steps(l)) + analysis }
	withCatalogue := func(count int) int { return min(count, formulas) + min(count, len(s.catalogue)) }
	catalogue := func(count int) int { return min(count, s.fullCount(formulas)) } // of those that trained in full
	return []workload{
		{short.String(), s.rateProbes() + len(s.catalogue) + formulas, brief(short)},
		{longer.String(), withCatalogue(s.longerCount(formulas)), brief(longer)},
		{full.String(), withCatalogue(s.fullCount(formulas)), c.Rates * c.Training},
		{repeated.String(), repeats * (catalogue(contenders+1) + s.Finalists + 1), c.Training},
		{tested, seeds * (catalogue(contenders) + s.Finalists), c.Training + c.Test},
	}
}

// remaining returns the count and the time of the trainings that a folder lacks. Those of a stage are over once a later one has begun.
func remaining(workloads []workload, kept *folder.Folder) (count int, seconds float64) {
	for _, w := range workloads {
		done := kept.Count(w.stage + " ")
		if done > 0 {
			count, seconds = 0, 0
		}
		left := max(w.count-done, 0)
		count, seconds = count+left, seconds+float64(left)*w.seconds
	}
	return count, seconds
}

// Forecast estimates what is left of the search, or of a shard's share, and refuses one whose formulas would not fit in memory.
// measure times the trainings of some arms, of which runs could go on at once.
func (s *Search) Forecast(measure func(arms []trial.Arm, runs int) trial.Costs, kept *folder.Folder) (*report.Forecast, error) {
	c := measure([]trial.Arm{mustParseArm(usualFormula)}, s.Candidates+len(s.catalogue))
	formulas, workers := s.Candidates, float64(c.Workers)
	if s.Budget > 0 {
		affordable := breedingEnds * s.Budget.Seconds() * workers / s.workloads(c, 0, 0)[0].seconds
		formulas = max(int(min(affordable, float64(formulas))), s.Finalists)
	}
	bytes := float64(formulas) * bytesPerCandidate
	if err := headroom.Check("a search of "+console.Count(formulas)+" formulas", bytes); err != nil {
		return nil, fmt.Errorf("%w: ask for fewer --candidates", err)
	}
	count, seconds := remaining(s.workloads(c, formulas, s.config.Seeds), kept)
	_, fixed := remaining(s.workloads(trial.Costs{Step: c.Step}, formulas, s.config.Seeds), kept)
	if s.Budget > 0 {
		_, least := remaining(s.workloads(c, s.Finalists, s.essentialSeeds()), kept)
		seconds = max(min(seconds, (s.Budget-kept.Clock()).Seconds()*workers), least)
		fixed = seconds
	}
	shards := max(s.Shard.Count, 1)
	return &report.Forecast{
		Seconds: seconds / workers / float64(shards), FixedSeconds: fixed / workers / float64(shards),
		Bytes: c.Bytes + bytes + trial.MaxSharedBytes, Trainings: count / shards, Workers: c.Workers,
		Shortcut: "Fewer --candidates, a smaller network or a --budget would shorten it.",
	}, nil
}
