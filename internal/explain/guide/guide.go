// Package guide advises on the activation for a layer. Its rules are data, in
// hidden.go, output.go and settings.go.
package guide

import (
	"fmt"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/papers"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/render/console"
)

// A Pick is a choice, with the reason and the paper behind it.
type Pick struct {
	Choice string        `json:"choice"`
	Reason string        `json:"reason"`
	Source *papers.Paper `json:"reference"`
}

// A Conflict is a rule that was overruled by another.
type Conflict struct {
	Rule   string `json:"rule"`
	Wanted string `json:"wanted"`
	Winner string `json:"winner"`
	Why    string `json:"why"`
}

// Advice is the answer for a situation.
type Advice struct {
	Situation    Situation  `json:"situation"`
	Title        string     `json:"title"`
	First        Pick       `json:"first"`
	Alternatives []Pick     `json:"alternatives"`
	Avoid        []Pick     `json:"avoid"`
	Init         Pick       `json:"initialisation"`
	Dropout      Pick       `json:"dropout"`
	Conflicts    []Conflict `json:"conflicts"`
	Compare      string     `json:"compare"`      // a command line that tests the advice
	CompareNote  string     `json:"compare_note"` // what that test can and cannot show
}

// Advise applies the rules to a situation.
func Advise(s Situation) (Advice, error) {
	s, err := s.complete()
	switch {
	case err != nil:
		return Advice{}, err
	case s.Layer == "hidden":
		return hidden(s), nil
	}
	c := outputs[s.Task]
	if s.Task == "bounded" {
		lo, hi, err := parseBounds(s.Bounds)
		if err != nil {
			return Advice{}, fmt.Errorf("--bounds %.40q: %w", s.Bounds, err)
		}
		c = bounded(lo, hi)
	}
	return Advice{
		Situation: s, Title: "The output layer, for " + c.title,
		First: c.picks[0], Alternatives: c.picks[1:], Avoid: c.avoid,
		Init: outputInit, Dropout: outputDropout, Conflicts: []Conflict{},
		Compare:     compareLine("", conventions[mlp].picks),
		CompareNote: "The task decides the output layer, so this tests the hidden layers. " + onYourTable,
	}, nil
}

func hidden(s Situation) Advice {
	c := conventions[s.Arch]
	a := Advice{Situation: s, Title: "The hidden layers of " + c.title, Avoid: slices.Clone(c.avoid), Conflicts: []Conflict{}}

	// The architecture's convention is the rule of lowest precedence, and may decide everywhere.
	usual := rule{title: c.title, picks: c.picks, decidesIn: Archs}
	var active []rule
	var titles []string
	for _, r := range rules {
		if s.has(r.trait) {
			active, titles, a.Avoid = append(active, r), append(titles, r.title), append(a.Avoid, r.avoid...)
		}
	}
	if len(titles) > 0 {
		a.Title += ", with " + console.List(titles)
	}
	active = append(active, usual)
	winner := active[slices.IndexFunc(active, func(r rule) bool { return slices.Contains(r.decidesIn, s.Arch) })]
	a.First = c.picks[0]
	if winner.trait != "" {
		a.First = mostAgreed(winner.picks, active[:len(active)-1])
	}

	for _, r := range active {
		mayDecide := slices.Contains(r.decidesIn, s.Arch)
		if mayDecide || slices.Contains(r.suggestsIn, s.Arch) {
			a.offer(r.picks)
		}
		if wanted := r.picks[0].Choice; !includes(r.picks, a.First.Choice) || r.trait == "" && wanted != a.First.Choice {
			conflict := Conflict{r.title, wanted, winner.title, winner.whyItWins}
			if !mayDecide {
				conflict.Winner, conflict.Why = usual.title, r.whyItLoses
			}
			a.Conflicts = append(a.Conflicts, conflict)
		}
	}

	dropout := firstSetting(dropouts, s, a.First.Choice)
	a.Init, a.Dropout = firstSetting(initialisations, s, a.First.Choice).pick, dropout.pick
	a.planTest(c.picks[0], dropout.flags)
	return a
}

// mostAgreed returns the pick that most of the rules recommend, and the earliest of any that tie.
func mostAgreed(picks []Pick, active []rule) Pick {
	votes := func(p Pick) (n int) {
		for _, r := range active {
			if includes(r.picks, p.Choice) {
				n++
			}
		}
		return n
	}
	return slices.MaxFunc(picks, func(a, b Pick) int { return votes(a) - votes(b) })
}

func includes(picks []Pick, choice string) bool {
	return slices.ContainsFunc(picks, func(p Pick) bool { return p.Choice == choice })
}

// offer adds the picks that are new to the alternatives. If units are dying, a
// pick whose units can die goes among those to avoid.
func (a *Advice) offer(picks []Pick) {
	for _, p := range picks {
		f, err := ogive.Parse(p.Choice)
		switch {
		case p.Choice == a.First.Choice || includes(a.Alternatives, p.Choice) || includes(a.Avoid, p.Choice):
		case a.Situation.has(Dying) && err == nil && properties.Describe(f).CanDie:
			a.Avoid = append(a.Avoid, Pick{p.Choice, avoidDying.Reason, avoidDying.Source})
		default:
			a.Alternatives = append(a.Alternatives, p)
		}
	}
}
