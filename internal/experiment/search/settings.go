package search

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/ogive-go/ogive/internal/experiment/trial"
)

// The limits on a search.
const (
	MaxCandidates = 1_000_000
	MaxFinalists  = 10
	MaxShards     = 100_000
)

// Settings say what to search and for how long. [New] chooses Candidates and ShortSteps if they are 0.
type Settings struct {
	Candidates int           `json:"candidates"` // distinct formulas to train, besides the catalogue
	Budget     time.Duration `json:"-"`          // 0 for no limit
	ShortSteps int           `json:"short_steps"`
	Finalists  int           `json:"finalists"`
	From       []string      `json:"from,omitzero"`
	Operators  []string      `json:"operators,omitzero"`
	EverySeed  bool          `json:"-"` // the budget does not shorten the final test
	KeepSign   bool          `json:"-"` // see [space.NewSieve]
	Shard      Shard         `json:"-"`
}

// DefaultFinalists is few, because each one more widens the intervals of the final test.
const DefaultFinalists = 3

// Check reports a setting that is out of range, whatever the data.
func (s Settings) Check() error {
	switch {
	case s.Candidates < 0 || s.Candidates > MaxCandidates:
		return fmt.Errorf("--candidates must be from 1 to %d, not %d", MaxCandidates, s.Candidates)
	case s.ShortSteps < 0 || s.ShortSteps > trial.MaxSteps/longerFactor:
		return fmt.Errorf("--short-steps must be from 1 to %d, not %d", trial.MaxSteps/longerFactor, s.ShortSteps)
	case s.Finalists < 1 || s.Finalists > MaxFinalists:
		return fmt.Errorf("--finalists must be from 1 to %d, not %d", MaxFinalists, s.Finalists)
	case s.Budget < 0:
		return fmt.Errorf("--budget must be above 0, not %v", s.Budget)
	case s.Budget > 0 && s.Shard.Count > 0:
		return errors.New("shards must agree on what to train, so --shard takes --candidates, not --budget")
	}
	_, _, err := s.parse()
	return err
}

// The schedule. docs/search.md has the measurements behind it.
const (
	// A short training takes usualShortSteps, or 1/shortShare of a full one if that is less.
	usualShortSteps, shortShare = 200, 4
	// A longer training takes this many times the steps of a short one.
	longerFactor = 4
	// One formula in longerShare gets a longer training, and one in fullShare a full one.
	longerShare, fullShare = 16, 256
	// The best few then train in full this many more times.
	repeats = 2
	// This many catalogue functions contend to be the baseline in the final test, which a budget leaves at least fewestSeeds.
	contenders, fewestSeeds = 3, 3
	// enumeratedShare is the most of the candidates that are enumerated. The rest are bred.
	enumeratedShare = 0.8
	// Those are divided between this many generations, unless that makes them too small.
	generations, smallestGeneration = 8, 8
	// With a budget their number is unknown, so a generation adds 1/budgetGenerationShare to the formulas so far.
	budgetGenerationShare = 24

	// By default a search has usualCandidates, or as many as can have short trainings in defaultFlops, but at least fewestCandidates.
	usualCandidates, fewestCandidates, defaultFlops = 3200, 64, 8e12
)

// The shares of a budget by which each stage ends. The final test has the rest.
const enumerationEnds, breedingEnds, longerEnds, fullEnds, repeatsEnd = 0.35, 0.55, 0.7, 0.82, 0.9

// longerCount and fullCount return how many of that many formulas go on to those trainings.
func (s Settings) longerCount(formulas int) int { return max(formulas/longerShare, 2*s.Finalists) }
func (s Settings) fullCount(formulas int) int   { return max(formulas/fullShare, s.Finalists+1) }

// complete chooses the defaults that depend on the length of a full training and the cost of a step.
func (s Settings) complete(fullSteps int, stepFlops float64) Settings {
	s.ShortSteps = cmp.Or(s.ShortSteps, min(max(fullSteps/shortShare, 1), usualShortSteps))
	if s.Budget > 0 {
		s.Candidates = cmp.Or(s.Candidates, MaxCandidates)
	}
	affordable := defaultFlops / (float64(s.ShortSteps) * stepFlops)
	s.Candidates = max(cmp.Or(s.Candidates, int(min(max(affordable, fewestCandidates), usualCandidates))), len(s.From))
	return s
}

// A Shard is one of several processes that share a search. The zero Shard is a process that does it all.
type Shard struct{ Index, Count int }

// has reports whether the shard makes training i of a round.
func (s Shard) has(i int) bool { return s.Count == 0 || i%s.Count == s.Index%s.Count }

// String implements pflag.Value.
func (s *Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Type implements pflag.Value.
func (*Shard) Type() string { return "I/N" }

// Set reads I/N. Shards 0 and N are the same, so that a scheduler may count from 0 or from 1.
func (s *Shard) Set(text string) error {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if indexErr != nil || countErr != nil || count < 1 || count > MaxShards || index < 0 || index > count {
		return fmt.Errorf("write I/N, such as 2/8, with I from 1 to N or from 0 to N-1, and N at most %d", MaxShards)
	}
	*s = Shard{index, count}
	return nil
}
