// Package search looks for an activation that suits a [trial.Problem] better than any of the catalogue.
//
// Every candidate gets a short training, the best of them a longer one, and the best of those a full one. The catalogue
// goes through the same stages, ranked apart from the formulas. Only then are the test examples used, to compare
// a few finalists with the leaders of the catalogue.
//
// What a search trains depends only on its settings and on the results of its earlier trainings, which it keeps in
// a folder. So resuming, and finishing the work of shards, are both just running it again.
package search

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive/internal/experiment/search/folder"
	"github.com/ogive-go/ogive/internal/experiment/search/space"
	"github.com/ogive-go/ogive/internal/experiment/trial"
)

// A Search is a problem with settings that have been completed for it. It runs once.
type Search struct {
	Settings
	Progress Progress
	// OnStage is called as each stage before the final test ends. It may be nil.
	OnStage func(Stage)

	problem *trial.Problem
	config  trial.Config
	holdout *trial.Holdout
	space   *space.Space
	sieve   *space.Sieve
	folder  *folder.Folder

	catalogue, formulas []*entry
	leftOut             []string // sentences about the specs of From that are not trained
	rate                float64  // of short and longer trainings
	leaders             [levels]*entry
	generations         int
	stages              []Stage
}

// New prepares a search. The problem's design must have a shared test set, and c must have been completed for it.
func New(p *trial.Problem, c trial.Config, settings Settings) (*Search, error) {
	formulas, starts, err := settings.parse()
	if err != nil {
		return nil, err
	}
	s := &Search{problem: p, config: c, holdout: trial.NewHoldout(p, c), space: formulas, sieve: space.NewSieve(settings.KeepSign)}
	s.Settings = settings.complete(s.holdout.Steps(), p.Flops*float64(c.Batch))
	s.catalogue = catalogueEntries(s.sieve)
	for _, start := range starts {
		if fault := s.add(start.formula, Given); fault == space.Duplicate {
			s.leftOut = append(s.leftOut, fmt.Sprintf("%q is already among them.", start.spec))
		} else if fault != "" {
			s.leftOut = append(s.leftOut, fmt.Sprintf("%q is left out, because it is %s.", start.spec, fault))
		}
	}
	return s, nil
}

// add adds a formula to the candidates, unless the sieve finds a fault.
func (s *Search) add(f space.Formula, origin Origin) space.Fault {
	candidate, fault := s.sieve.Sift(f, false)
	if fault == "" {
		s.formulas = append(s.formulas, &entry{Candidate: candidate, origin: origin})
	}
	return fault
}

// Run makes the search, and keeps its trainings in a folder. A shard always returns an error, usually [ErrShardDone].
func (s *Search) Run(ctx context.Context, f *folder.Folder) (*Result, error) {
	s.folder = f
	for _, stage := range []func(context.Context) error{s.chooseRate, s.enumerate, s.breed, s.trainLonger, s.trainInFull, s.repeat} {
		if err := stage(ctx); err != nil {
			return nil, err
		}
	}
	return s.finalTest(ctx)
}

// rateProbes returns how many trainings chooseRate makes.
func (s *Search) rateProbes() int {
	if rates := len(s.holdout.BriefRates()); rates > 1 {
		return 2 * rates
	}
	return 0
}

// chooseRate finds the learning rate at which two usual activations, one unbounded and one bounded, do best in a short training.
func (s *Search) chooseRate(ctx context.Context) error {
	rates := s.holdout.BriefRates()
	if s.rate = rates[0]; s.rateProbes() == 0 {
		return nil
	}
	probes := slices.DeleteFunc(slices.Clone(s.catalogue), func(e *entry) bool { return e.Spec != "silu" && e.Spec != "tanh" })
	r := round[trial.Validated]{name: "learning rate", unshared: true, essential: s.rateProbes(), isValid: isValid}
	r.train = func(i int) trial.Validated {
		return s.holdout.Brief(ctx, probes[i%len(probes)].arm(), short.seed(), s.ShortSteps, rates[i/len(probes)])
	}
	for i := range r.essential {
		r.keys = append(r.keys, key(short, rates[i/len(probes)], probes[i%len(probes)]))
	}
	results, err := r.run(ctx, s)
	lowest := math.Inf(1)
	for pair := range slices.Chunk(results, len(probes)) {
		if product := lossOf(pair[0]) * lossOf(pair[1]); product < lowest {
			s.rate, lowest = pair[0].Rate, product
		}
	}
	return err
}

func isValid(_ int, v trial.Validated) bool { return v.IsValid() }

// key names a training in the folder. A full training chooses its own rate.
func key(l level, rate float64, e *entry) string {
	if l == full {
		return fmt.Sprintf("%v %s", l, e.Spec)
	}
	return fmt.Sprintf("%v %g %s", l, rate, e.Spec)
}

// steps returns the length of a short or a longer training.
func (s *Search) steps(l level) int {
	if l == short {
		return s.ShortSteps
	}
	return max(min(longerFactor*s.ShortSteps, s.holdout.Steps()), s.ShortSteps)
}

// train gives entries a training at a level, and reports whether the budget allowed them all one.
func (s *Search) train(ctx context.Context, name string, l level, entries []*entry, essential int, endsAt float64) (all bool, err error) {
	r := round[trial.Validated]{name: name, essential: essential, endsAt: endsAt, isValid: isValid}
	for _, e := range entries {
		r.keys = append(r.keys, key(l, s.rate, e))
	}
	r.train = func(i int) trial.Validated {
		if l == full {
			return s.holdout.Full(ctx, entries[i].arm(), l.seed())
		}
		return s.holdout.Brief(ctx, entries[i].arm(), l.seed(), s.steps(l), s.rate)
	}
	r.observe = func(i int, v trial.Validated) {
		e := entries[i]
		e.record(l, v, s.holdout.GuessLoss()) // at once, so that an interrupted search can name its leaders
		if s.leaders[l] == nil || e.merits[l] > s.leaders[l].merits[l] {
			s.leaders[l] = e
			s.Progress.lead(e.Spec)
		}
	}
	results, err := r.run(ctx, s)
	if err != nil {
		return false, err
	}
	for i, e := range entries {
		if e.results[l] = nil; i < len(results) {
			e.record(l, results[i], s.holdout.GuessLoss())
		}
	}
	return len(results) == len(entries), nil
}

// enumerate gives short trainings to the catalogue, the given formulas and the simplest of the small space.
func (s *Search) enumerate(ctx context.Context) error {
	given := len(s.formulas)
	if err := s.sift(ctx, "enumeration", func() { s.addSimplest(ctx) }); err != nil {
		return err
	}
	essential := len(s.catalogue) + max(given, s.Finalists)
	if _, err := s.train(ctx, "enumeration", short, slices.Concat(s.catalogue, s.formulas), essential, enumerationEnds); err != nil {
		return err
	}
	s.dropUntrained()
	s.endStage("enumeration", short)
	return nil
}

// addSimplest adds formulas of one unit, until they are their share of the candidates.
func (s *Search) addSimplest(ctx context.Context) {
	if !s.hasRoomToEnumerate() {
		return
	}
	for candidate, fault := range s.sieve.SiftEach(s.space.Small()) {
		if fault == "" {
			s.formulas = append(s.formulas, &entry{Candidate: candidate, origin: Enumerated})
		}
		if !s.hasRoomToEnumerate() || ctx.Err() != nil {
			return
		}
	}
}

func (s *Search) hasRoomToEnumerate() bool {
	return float64(len(s.formulas)) < enumeratedShare*float64(s.Candidates)
}

// sift calls add, which passes the formulas of a round through the sieve. The folder keeps the sieve's verdicts,
// so that every later run has the same candidates. A search that began in format 1 has none.
func (s *Search) sift(ctx context.Context, round string, add func()) error {
	recalled, isKept := folder.Get(s.folder, "sifted "+round, space.Verdicts.IsValid)
	s.sieve.Recall(recalled)
	add()
	if isKept || ctx.Err() != nil || s.sieve.Verdicts() == "" || s.folder.HasInFormat(key(short, s.rate, s.catalogue[0]), 1) {
		return ctx.Err()
	}
	return s.folder.Put("sifted "+round, s.sieve.Verdicts())
}

// dropUntrained forgets the formulas that the budget did not reach.
func (s *Search) dropUntrained() {
	s.formulas = slices.DeleteFunc(s.formulas, func(e *entry) bool { return e.results[short] == nil })
}

// breed adds generations of children of the best formulas so far, until there are enough candidates.
func (s *Search) breed(ctx context.Context) error {
	for {
		before := len(s.formulas)
		size := (s.Candidates - before) / max(generations-s.generations, 1)
		if s.Budget > 0 {
			size = min(size, before/budgetGenerationShare)
		}
		name, total := fmt.Sprint("generation ", s.generations+1), min(before+max(size, smallestGeneration), s.Candidates)
		if err := s.sift(ctx, name, func() { s.addChildren(ctx, total) }); err != nil {
			return err
		}
		if len(s.formulas) == before {
			break
		}
		s.generations++
		all, err := s.train(ctx, name, short, s.formulas[before:], 0, breedingEnds)
		if err != nil {
			return err
		}
		if s.dropUntrained(); !all {
			break
		}
	}
	if s.generations > 0 {
		s.endStage("breeding", short)
	}
	return ctx.Err()
}

// addChildren breeds until there are total formulas, or until a narrow space seems to hold no more.
func (s *Search) addChildren(ctx context.Context, total int) {
	const givenShare, patience = 8, 2000
	parents := s.formulas
	if len(s.Operators) == 0 { // otherwise the catalogue's children would lie outside the space
		parents = slices.Concat(s.catalogue, parents)
	}
	given := slices.DeleteFunc(slices.Clone(parents), func(e *entry) bool { return e.origin != Given })
	parents = ranked(parents, short)
	rng := rand.New(rand.NewPCG(s.config.Seed, uint64(s.generations)))
	for failures := 0; len(parents) > 0 && len(s.formulas) < total && failures < patience && ctx.Err() == nil; failures++ {
		// Ranks have a geometric distribution. Its mean grows while the best have no new children to give.
		choose := func() space.Formula {
			mean := math.Sqrt(float64(len(parents))) / 2 * (1 + float64(failures)/50)
			return parents[int(rng.ExpFloat64()*mean)%len(parents)].Formula
		}
		parent := choose()
		if len(given) > 0 && rng.IntN(givenShare) == 0 {
			parent = given[rng.IntN(len(given))].Formula
		}
		if s.add(s.space.Breed(parent, choose(), rng), Bred) == "" {
			failures = 0
		}
	}
}

// promote trains the best formulas and catalogue functions of one level at the next.
// They take turns, so that a budget cuts both short alike.
func (s *Search) promote(ctx context.Context, to level, formulas, catalogue int, endsAt float64) error {
	lists := [][]*entry{best(s.catalogue, to-1, catalogue, false), best(s.formulas, to-1, formulas, true)}
	var entries []*entry
	for i := range max(formulas, catalogue) {
		for _, list := range lists {
			if i < len(list) {
				entries = append(entries, list[i])
			}
		}
	}
	name := to.String() + " trainings"
	s.Progress.lead("")
	if _, err := s.train(ctx, name, to, entries, 2*s.Finalists, endsAt); err != nil {
		return err
	}
	s.endStage(name, to)
	return nil
}

// As many catalogue functions go on as formulas do, as far as the catalogue reaches.
func (s *Search) trainLonger(ctx context.Context) error {
	count := s.longerCount(len(s.formulas))
	return s.promote(ctx, longer, count, count, longerEnds)
}

func (s *Search) trainInFull(ctx context.Context) error {
	count := s.fullCount(len(s.formulas))
	return s.promote(ctx, full, count, count, fullEnds)
}

// repeat trains the best few formulas and catalogue functions with more seeds. Otherwise a function that trains well only now and
// then could keep a steady one out of the final test. If the budget ends first, the full trainings decide.
func (s *Search) repeat(ctx context.Context) error {
	entries := slices.Concat(best(s.catalogue, full, contenders+1, true), best(s.formulas, full, s.Finalists+1, true))
	r := round[trial.Validated]{name: "repeated trainings", endsAt: repeatsEnd, isValid: isValid, train: func(i int) trial.Validated {
		e := entries[i/repeats]
		return s.holdout.Again(ctx, e.arm(), repeated.seed()+i%repeats, e.results[full].Rate)
	}}
	for i := range repeats * len(entries) {
		r.keys = append(r.keys, fmt.Sprintf("%v %d %s", repeated, i%repeats, entries[i/repeats].Spec))
	}
	results, err := r.run(ctx, s)
	if err != nil || len(results) < len(r.keys) {
		return err
	}
	for i, e := range entries {
		mean := *e.results[full]
		for _, v := range results[i*repeats:][:repeats] {
			mean.Loss, mean.Score, mean.Diverged = mean.Loss+v.Loss, mean.Score+v.Score, mean.Diverged || v.Diverged
		}
		mean.Loss, mean.Score = mean.Loss/(repeats+1), mean.Score/(repeats+1)
		e.record(repeated, mean, s.holdout.GuessLoss())
	}
	s.endStage(r.name, repeated)
	return nil
}
