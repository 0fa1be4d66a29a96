package search

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ogive-go/ogive/internal/experiment/search/space"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/spec"
)

// An Origin says where a candidate came from.
type Origin string

// The origins. Candidates of every origin but the first are called formulas.
const (
	Catalogue  Origin = "catalogue"
	Given      Origin = "given"
	Enumerated Origin = "enumerated"
	Bred       Origin = "bred"
)

// A level is a length of training.
type level int

const (
	short level = iota
	longer
	full
	repeated // the mean of several full trainings
	levels
)

func (l level) String() string { return [levels]string{"short", "longer", "full", "repeated"}[l] }

// seed differs between levels, and from those of the final test, so that luck in one does not carry over to the next.
func (l level) seed() int { return trial.MaxSeeds + int(l) }

// An entry is a candidate with the results of its trainings.
type entry struct {
	space.Candidate
	origin  Origin
	results [levels]*trial.Validated
	merits  [levels]float64 // what entries are ranked by
}

func (e *entry) arm() trial.Arm { return mustParseArm(e.Spec) }

// mustParseArm takes a spec that is known to parse, as those that pass the sieve do.
func mustParseArm(spec string) trial.Arm {
	arms, err := trial.ParseArms([]string{spec})
	if err != nil {
		panic(err)
	}
	return arms[0]
}

// record keeps the result of a training. guessLoss is the loss of a constant prediction.
//
// Its merit is its gain over guessing, as the logarithm of the ratio of their losses. Each point of complexity forfeits
// a small share of that gain, since luck grows with it: the lower a loss is, the larger the factor by which two seeds differ.
func (e *entry) record(l level, v trial.Validated, guessLoss float64) {
	const share, leastGain, tiny = 0.002, 0.1, 1e-12
	gain := math.Log((guessLoss + tiny) / (lossOf(v) + tiny))
	e.results[l], e.merits[l] = &v, gain-share*float64(e.Complexity)*max(gain, leastGain)
}

// lossOf returns a training's loss, which is infinite if it diverged.
func lossOf(v trial.Validated) float64 {
	if v.Diverged {
		return math.Inf(1)
	}
	return v.Loss
}

// ranked returns the entries that have been trained at a level, best first.
func ranked(entries []*entry, l level) []*entry {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.results[l] == nil })
	slices.SortStableFunc(entries, func(a, b *entry) int {
		return cmp.Or(
			cmp.Compare(b.merits[l], a.merits[l]),
			cmp.Compare(a.Complexity, b.Complexity),
		)
	})
	return entries
}

// best returns the first n of [ranked], with only the best of those that differ in nothing but the values that they start from.
// If sound is set, it leaves out those that diverged.
func best(entries []*entry, l level, n int, sound bool) (chosen []*entry) {
	seen := map[uint64]bool{}
	for _, e := range ranked(entries, l) {
		if len(chosen) < n && !seen[e.Form] && (!sound || !e.results[l].Diverged) {
			chosen, seen[e.Form] = append(chosen, e), true
		}
	}
	return chosen
}

// A start is a spec that a search starts from.
type start struct {
	spec    string
	formula space.Formula
}

func parseStart(text string) (start, error) {
	s := start{spec: text}
	if meaning, err := spec.Resolve(text, nil); err == nil && meaning.Name == spec.PReLU {
		text = "leaky_relu(x, slope); learn slope=0.25"
	}
	var err error
	s.formula, err = space.Seed(text)
	return s, err
}

// parse reads the operators, and the specs to start from.
func (s Settings) parse() (*space.Space, []start, error) {
	formulas, err := space.New(s.Operators)
	if err != nil {
		return nil, nil, fmt.Errorf("--operators: %w", err)
	}
	starts := make([]start, len(s.From))
	for i, text := range s.From {
		if starts[i], err = parseStart(text); err != nil {
			return nil, nil, fmt.Errorf("--from %.60q: %w", text, err)
		}
	}
	return formulas, starts, nil
}

// catalogueEntries returns the distinct functions of the catalogue, and prelu. The identity is among them,
// since on linear data it is the one to beat.
func catalogueEntries(sieve *space.Sieve) (entries []*entry) {
	// The usual ones come first, because a budget may not reach the end.
	specs := slices.Clone(trial.DefaultActivations)
	for _, f := range properties.Catalogue() {
		specs = append(specs, f.String())
	}
	for _, text := range specs {
		s, err := parseStart(text)
		if err != nil {
			panic(err)
		}
		if candidate, fault := sieve.Sift(s.formula, true); fault == "" {
			candidate.Spec = text
			entries = append(entries, &entry{Candidate: candidate, origin: Catalogue})
		}
	}
	clear(sieve.Dropped)
	return entries
}
