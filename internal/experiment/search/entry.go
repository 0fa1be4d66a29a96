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
	levels
)

func (l level) String() string { return [levels]string{"short", "longer", "full"}[l] }

// seed differs between levels, and from those of the final test, so that luck in one does not carry over to the next.
func (l level) seed() int { return trial.MaxSeeds + int(l) }

// An entry is a candidate with the results of its trainings.
type entry struct {
	space.Candidate
	origin  Origin
	results [levels]*trial.Validated
}

func (e *entry) arm() trial.Arm {
	arms, err := trial.ParseArms([]string{e.Spec})
	if err != nil {
		panic(err) // the sieve has parsed it
	}
	return arms[0]
}

// tie is the share of its loss that a candidate forfeits for each point of complexity. It is far less than the luck of a training.
const tie = 0.0005

// penalisedLoss is what candidates are ranked by.
func penalisedLoss(v trial.Validated, complexity int) float64 {
	if v.Diverged {
		return math.Inf(1)
	}
	return v.Loss * (1 + tie*float64(complexity))
}

// ranked returns the entries that have been trained at a level, best first.
func ranked(entries []*entry, l level) []*entry {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.results[l] == nil })
	slices.SortStableFunc(entries, func(a, b *entry) int {
		return cmp.Or(
			cmp.Compare(penalisedLoss(*a.results[l], a.Complexity), penalisedLoss(*b.results[l], b.Complexity)),
			cmp.Compare(a.Complexity, b.Complexity),
		)
	})
	return entries
}

// best returns the first n of [ranked]. If sound is set, it leaves out those that diverged.
func best(entries []*entry, l level, n int, sound bool) []*entry {
	entries = ranked(entries, l)
	return slices.DeleteFunc(entries[:min(n, len(entries))], func(e *entry) bool { return sound && e.results[l].Diverged })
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
