package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/experiment/trial"
)

// Verdict says in one sentence what the experiment shows.
func (r *Report) Verdict() string {
	verdict := r.conclusion()
	if diverged := r.having(trial.Diverged); len(diverged) > 0 && len(diverged) < len(r.Result.Arms) {
		verdict += "; " + names(diverged) + " diverged"
	}
	if r.Result.Interrupted {
		verdict += " (interrupted, so only on the runs that had finished)"
	}
	return verdict + "."
}

func (r *Report) conclusion() string {
	m, arms, baseline := r.metric(), r.Result.Arms, r.Result.Baseline
	better, worse, level := r.having(trial.Better), r.having(trial.Worse), r.having(trial.NoDifference)
	top := arms[0]
	switch {
	case top.Diverged > 0:
		return "Training diverged with every activation: try a lower --lr, or --clip"
	case top.Interval == nil:
		return fmt.Sprintf("One split cannot tell a difference from luck; on it %s scored %s, against %s for guessing",
			top.Activation, m.score(*top.Score), m.score(r.Result.Guess.Mean))
	case len(better) == 0 && !slices.ContainsFunc(arms, func(s trial.Standing) bool { return s.BeatsGuess }):
		if len(worse) > 0 {
			return fmt.Sprintf("No activation does detectably better than always guessing %s, and %s worse than %s", m.guess, are(worse), baseline)
		}
		return "No activation does detectably better than always guessing " + m.guess + ", and there is no detectable difference between them"
	case len(better) > 0:
		d := better[0].Difference
		text := fmt.Sprintf("%s is better than %s, by %s%s (%s)", better[0].Activation, baseline, m.number(d.Mean), m.unit, interval(d.Interval, m.number))
		if len(better) > 1 {
			text += ", and " + are(better[1:]) + " better too"
		}
		return text
	case len(level) > 0:
		most := 0.0
		for _, s := range level {
			most = max(most, s.Difference.Interval.High)
		}
		if len(worse) > 0 {
			return fmt.Sprintf("Keep %s: %s worse, and there is no detectable difference for the rest, whose gain is unlikely to exceed %s%s",
				baseline, are(worse), m.number(most), m.unit)
		}
		return fmt.Sprintf("Keep %s: there is no detectable difference, and a gain is unlikely to exceed %s%s", baseline, m.number(most), m.unit)
	case len(worse) > 0:
		return fmt.Sprintf("Keep %s: %s worse", baseline, are(worse))
	}
	return fmt.Sprintf("%s scores %s, against %s for guessing, with nothing else to compare it to", top.Activation, m.score(*top.Score), m.score(r.Result.Guess.Mean))
}

func (r *Report) having(finding trial.Finding) []trial.Standing {
	return slices.DeleteFunc(slices.Clone(r.Result.Arms), func(s trial.Standing) bool { return s.Finding != finding })
}

func names(arms []trial.Standing) string {
	var list []string
	for _, s := range arms {
		list = append(list, s.Activation)
	}
	if last := len(list) - 1; last > 0 {
		return strings.Join(list[:last], ", ") + " and " + list[last]
	}
	return list[0]
}

func are(arms []trial.Standing) string {
	if len(arms) == 1 {
		return names(arms) + " is"
	}
	return names(arms) + " are"
}
