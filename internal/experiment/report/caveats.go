package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/render/console"
)

// Each function here returns a paragraph that qualifies the verdict, or "" if there is no need.

func (r *Report) divergence() string {
	diverged := r.having(trial.Diverged)
	if len(diverged) == 0 || len(diverged) == len(r.Result.Arms) {
		return ""
	}
	text := "Training diverged with " + r.names(diverged)
	if slices.ContainsFunc(diverged, func(s trial.Standing) bool { return s.Activation == r.Config.Baseline }) {
		text += ", so " + r.Result.Baseline + " stands in as the baseline"
	}
	return text + "."
}

// unhealthyUnits names the arms that are behind and have a layer which is half dead, or nearly all saturated.
// Good networks have such layers too, so of the other arms it names only the baseline and the leader, and only if a layer is nearly all dead.
func (r *Report) unhealthyUnits() string {
	const half, nearlyAll = 0.5, 0.8
	var faults []string
	anyBehind := false
	for i, s := range r.Result.Arms {
		if s.Score == nil {
			continue
		}
		isBehind := r.Metric.Merit(*r.Result.Arms[0].Score-*s.Score) > r.Result.Margin || s.Finding == trial.Worse
		matters := i == 0 || s.Finding == trial.IsBaseline
		fault := ""
		if layer, share := worstLayer(s, func(l trial.Layer) float64 { return l.Dead }); isBehind && share >= half || matters && share >= nearlyAll {
			fault = fmt.Sprintf("%s of layer %d dead", console.Percent(share), layer)
		} else if layer, share := worstLayer(s, func(l trial.Layer) float64 { return l.Saturated }); isBehind && share >= nearlyAll {
			fault = fmt.Sprintf("%s of layer %d saturated", console.Percent(share), layer)
		}
		if fault != "" {
			faults, anyBehind = append(faults, r.names([]trial.Standing{s})+" has "+fault), anyBehind || isBehind
		}
	}
	if faults == nil {
		return ""
	}
	text := console.List(console.Abridge(faults)) + "."
	switch {
	case r.Config.Rate > 0:
		text += fmt.Sprintf(" That may mean that --lr %g is too high: leave it out, so that each activation gets its own.", r.Config.Rate)
	case anyBehind:
		text += " Such units hardly learn, which may be what holds the score back."
	default:
		text += " That wastes width, although the score is near the best."
	}
	return text
}

// worstLayer returns the layer, counted from 1, in which a share is largest.
func worstLayer(s trial.Standing, shareOf func(trial.Layer) float64) (layer int, share float64) {
	for i, l := range s.Layers {
		if shareOf(l) > share {
			layer, share = i+1, shareOf(l)
		}
	}
	return layer, share
}

func (r *Report) cutShort() string {
	var arms []trial.Standing
	cut, all, sound := 0, 0, 0
	for _, s := range slices.Concat(r.Result.Arms, r.Result.RunnersUp) {
		if cut, all = cut+s.CutShort, all+len(s.Runs); s.CutShort > 0 {
			arms = append(arms, s)
		}
		if s.Diverged == 0 {
			sound++
		}
	}
	if cut == 0 {
		return ""
	}
	text := fmt.Sprintf("The limit of %s cut short %d of %s", console.Plural(r.Config.Epochs, "epoch"), cut, console.Plural(all, "training"))
	if len(arms) < sound {
		text += " (with " + r.names(arms) + ")"
	}
	text += " before the validation score had stopped improving, which favours activations that start fast."
	if r.Config.Epochs < trial.MaxEpochs {
		text += " Raise --epochs."
	}
	return text
}

func (r *Report) stepBudget() string {
	if r.Config.Steps == 0 {
		return ""
	}
	text := fmt.Sprintf("Every training had a budget of %s, so this compares the activations at that budget; longer training may rank them differently.",
		console.Plural(r.Config.Steps, "step"))
	return strings.Join(append([]string{text}, r.PartOfData...), " ")
}

func (r *Report) interruption() string {
	if !r.Result.Interrupted {
		return ""
	}
	return "The experiment was interrupted, so this rests only on the trainings that had finished."
}
