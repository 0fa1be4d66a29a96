package search

import (
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/experiment/search/space"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/explain/code"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/render/console"
)

// A Result is what a search found.
type Result struct {
	Test      *trial.Result `json:"-"`
	Searched  int           `json:"searched"` // distinct formulas trained, besides the catalogue
	Finalists []Finalist    `json:"finalists"`
	// BaselineCost is the baseline's [Finalist.Cost].
	BaselineCost float64 `json:"baseline_ns_per_value"`
	Course       Course  `json:"search"`

	arms []trial.Arm // of the final test, the baseline first
}

// A Course says how a search went. All its losses and scores are on validation data, and flatter the leaders.
type Course struct {
	Settings
	BudgetSeconds float64             `json:"budget_seconds,omitzero"`
	Generations   int                 `json:"generations"`
	Dropped       map[space.Fault]int `json:"dropped"`
	Stages        []Stage             `json:"stages"`
	// Starts holds the catalogue and the given formulas, ranked among all candidates by their short trainings.
	Starts []Place `json:"starts"`
	// Records holds each formula whose short training beat all those before it.
	Records []Record `json:"records"`
}

// A Stage is the state of a search at one length of training.
type Stage struct {
	Name      string `json:"name"`
	Steps     int    `json:"steps,omitzero"` // 0 for full trainings
	Seeds     int    `json:"seeds"`          // that its figures are the means of
	Formulas  int    `json:"formulas"`       // that have had a training of this length
	Catalogue int    `json:"catalogue"`
	Diverged  int    `json:"diverged"`
	// Leaders holds the best few formulas and the best catalogue function, in order.
	Leaders []Place `json:"leaders"`
}

// A Place is a candidate's rank among all that had a training of the same length.
type Place struct {
	Rank       int    `json:"rank"`
	Activation string `json:"activation"`
	Origin     Origin `json:"origin"`
	trial.Validated
}

// A Record is the loss of the formula that was trained after this many others.
type Record struct {
	After      int     `json:"after"`
	Activation string  `json:"activation"`
	Loss       float64 `json:"loss"`
}

// A Finalist is a formula in the final test, whose results are under the same name in [Result.Test].
type Finalist struct {
	Activation string          `json:"activation"`
	Origin     Origin          `json:"origin"`
	Learned    []trial.Learned `json:"learned,omitzero"`
	// Trained holds, for each layer, the spec with the values that it learned.
	Trained []string `json:"trained,omitzero"`
	// Rescales is a multiple of a catalogue function, perhaps plus a constant, if the finalist is no more than that.
	Rescales string         `json:"rescales,omitzero"`
	Cost     float64        `json:"ns_per_value"` // of the forward pass, on this machine
	Code     []code.Snippet `json:"code"`
}

func (s *Search) places(l level) (places []Place) {
	for i, e := range ranked(slices.Concat(s.catalogue, s.formulas), l) {
		places = append(places, Place{i + 1, e.Spec, e.origin, *e.results[l]})
	}
	return places
}

func (s *Search) stage(name string, l level) Stage {
	const leaders = 5
	stage := Stage{Name: name, Seeds: 1}
	if l == repeated {
		stage.Seeds += repeats
	}
	if l < full {
		stage.Steps = s.steps(l)
	}
	for _, p := range s.places(l) {
		count, shown := &stage.Formulas, leaders
		if p.Origin == Catalogue {
			count, shown = &stage.Catalogue, 1
		}
		if *count++; p.Diverged {
			stage.Diverged++
		} else if *count <= shown {
			stage.Leaders = append(stage.Leaders, p)
		}
	}
	return stage
}

func (s *Search) endStage(name string, l level) {
	stage := s.stage(name, l)
	if s.stages = append(s.stages, stage); s.OnStage != nil {
		s.OnStage(stage)
	}
}

// SoFar returns the leaders of a search that has been interrupted, at the longest training that any formula has had.
func (s *Search) SoFar() (stage Stage, ok bool) {
	for l := full; l >= short && stage.Formulas == 0; l-- {
		stage = s.stage("so far", l)
	}
	return stage, len(stage.Leaders) > 0
}

func (s *Search) result(test *trial.Result, arms []trial.Arm) *Result {
	r := &Result{Test: test, arms: arms, Searched: len(s.formulas), Finalists: []Finalist{}, Course: Course{
		Settings: s.Settings, BudgetSeconds: s.Budget.Seconds(), Generations: s.generations, Dropped: s.sieve.Dropped, Stages: s.stages,
		Starts: slices.DeleteFunc(s.places(short), func(p Place) bool { return p.Origin != Catalogue && p.Origin != Given }),
	}}
	if baseline, err := explain.Parse(arms[0].Name); err == nil {
		r.BaselineCost = properties.Cost(baseline.Func)
	}
	for i, e := range s.formulas {
		if v, records := e.results[short], r.Course.Records; !v.Diverged && (records == nil || v.Loss < records[len(records)-1].Loss) {
			r.Course.Records = append(records, Record{i, e.Spec, v.Loss})
		}
	}
	for _, standing := range test.Arms {
		if i := slices.IndexFunc(s.formulas, func(e *entry) bool { return e.Spec == standing.Activation }); i >= 0 {
			r.Finalists = append(r.Finalists, newFinalist(standing, s.formulas[i].origin))
		}
	}
	return r
}

func newFinalist(standing trial.Standing, origin Origin) Finalist {
	f := ogive.MustParse(standing.Activation)
	finalist := Finalist{Activation: standing.Activation, Origin: origin, Learned: standing.Learned, Rescales: rescales(f), Cost: properties.Cost(f), Code: snippets(f)}
	for layer := 0; len(standing.Learned) > 0 && layer < len(standing.Learned[0].Layers); layer++ {
		var values []float64
		for _, parameter := range standing.Learned {
			values = append(values, console.Round(parameter.Layers[layer], 3))
		}
		if trained, err := f.WithLearned(values...); err == nil {
			finalist.Trained = append(finalist.Trained, trained.String())
		}
	}
	return finalist
}

// snippets returns the code for Go and for PyTorch.
func snippets(f ogive.Func) []code.Snippet {
	return slices.DeleteFunc(code.Formula(f), func(s code.Snippet) bool { return s.Target != code.Go && s.Target != "PyTorch" })
}
