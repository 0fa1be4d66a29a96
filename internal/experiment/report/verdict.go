package report

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/experiment/split"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/render/console"
)

// Verdict says what the experiment shows. Its first word is Better, Worse, Equivalent or Inconclusive.
func (r *Report) Verdict() string { return strings.Join(r.verdict(), " ") }

// verdict returns the conclusion, and then a paragraph for each thing that qualifies it.
func (r *Report) verdict() []string {
	r = r.renamed(quoteFormula)
	conclusion := capitalise(string(r.Result.Finding)) + ": " + r.conclusion()
	paragraphs := slices.Concat([]string{conclusion}, r.Warnings, []string{r.divergence(), r.unhealthyUnits(), r.cutShort(), r.stepBudget(), r.interruption()})
	return slices.DeleteFunc(paragraphs, func(text string) bool { return text == "" })
}

var formulaPattern = regexp.MustCompile(`\bx\b`)

// quoteFormula puts quotes around a formula, which would otherwise run into the sentence around it.
func quoteFormula(name string) string {
	if formulaPattern.MatchString(name) {
		return `"` + name + `"`
	}
	return name
}

func (r *Report) conclusion() string {
	top, guess := r.Result.Arms[0], r.Score(r.Result.Guess.Mean)
	switch {
	case top.Diverged > 0:
		return "training diverged with every activation. Try a lower --lr, or --clip 1."
	case top.Interval == nil:
		return fmt.Sprintf("one %s cannot tell a difference from luck. On it %s scored %s, against %s for guessing. %s would tell more.",
			r.repeat(), top.Activation, r.Score(*top.Score), guess, r.moreSeeds(usualSeeds))
	case len(r.armsWhere(func(s trial.Standing) bool { return s.BeatsGuess && s.Diverged == 0 })) == 0:
		return r.noneBeatsGuessing()
	case len(r.armsWhere(func(s trial.Standing) bool { return s.Difference != nil })) == 0:
		return fmt.Sprintf("%s scores %s, against %s for guessing, but there is no other activation to compare it with.",
			top.Activation, r.Score(*top.Score), guess)
	}
	switch r.Result.Finding {
	case trial.Better:
		return r.better() + r.also(trial.Worse)
	case trial.Worse:
		worse := r.having(trial.Worse)
		if len(worse) == 1 {
			return fmt.Sprintf("%s is worse than %s, by %s. Keep %[2]s.", worse[0].Activation, r.Result.Baseline, r.gap(worse[0]))
		}
		return fmt.Sprintf("%s worse than %s. Keep %[2]s.", r.namesAre(worse), r.Result.Baseline)
	case trial.Equivalent:
		return fmt.Sprintf("%s within %s of %s.%s Keep %[3]s.", r.namesAre(r.having(trial.Equivalent)), r.margin(), r.Result.Baseline, r.also(trial.Worse))
	default:
		return r.inconclusive() + r.also(trial.Equivalent) + r.also(trial.Worse)
	}
}

// noneBeatsGuessing tells an experiment that found nothing from one that was too small to show what it found.
func (r *Report) noneBeatsGuessing() string {
	top := r.Result.Arms[0]
	scores := fmt.Sprintf("%s scores %s, against %s for always guessing %s", top.Activation, r.Score(*top.Score), r.Score(r.Result.Guess.Mean), r.Metric.Guess)
	if isAhead := r.Metric.Merit(*top.Score-r.Result.Guess.Mean) > r.Result.Margin; isAhead && r.Result.Splits < split.Folds {
		return fmt.Sprintf("%s, but %s are too few to show whether that is luck. %s would tell more.", scores, console.Plural(r.Result.Splits, r.repeat()), r.moreSeeds(usualSeeds))
	}
	return fmt.Sprintf("nothing beats guessing by more than luck: at best, %s. It would take more data, or inputs that say more about the target, to rank activations.", scores)
}

func (r *Report) better() string {
	better := r.having(trial.Better)
	text := fmt.Sprintf("%s is better than %s, by %s.", better[0].Activation, r.Result.Baseline, r.gap(better[0]))
	if _, best := trial.MeritRange(r.Metric, *better[0].Difference.Interval); best < r.Result.Margin {
		text += fmt.Sprintf(" The gain is real but small: it lies within the margin of %s.", r.margin())
	}
	if len(better) > 1 {
		text += fmt.Sprintf(" %s also better than %s; the experiment does not test them against each other.", r.namesAre(better[1:]), r.Result.Baseline)
	}
	return text
}

// gap gives the size of an arm's difference from the baseline, with its interval on the same side of 0.
func (r *Report) gap(s trial.Standing) string {
	d := *s.Difference
	i := *d.Interval
	if d.Mean < 0 {
		i.Low, i.High = -i.High, -i.Low
	}
	return fmt.Sprintf("%s (%s)", r.withUnit(r.number(math.Abs(d.Mean))), interval(&i, r.number))
}

// inconclusive describes the best of the arms that are not settled, and what would settle it.
func (r *Report) inconclusive() string {
	open := r.having(trial.Inconclusive)
	s, verb := open[0], "leads"
	if r.Metric.Merit(s.Difference.Mean) < 0 {
		verb = "trails"
	}
	text := fmt.Sprintf("%s %s %s by %s", s.Activation, verb, r.Result.Baseline, r.gap(s))
	if r.number(s.Difference.Mean) == r.number(0) {
		text = fmt.Sprintf("%s ties with %s (%s)", s.Activation, r.Result.Baseline, r.withUnit(interval(s.Difference.Interval, r.signed)))
	}
	if worst, best := trial.MeritRange(r.Metric, *s.Difference.Interval); worst > 0 || best < 0 {
		text += ", but the one that is ahead does not clearly beat guessing."
	} else {
		text += fmt.Sprintf(", which shows neither a difference nor equivalence within %s.", r.margin())
	}
	switch n := s.Needs; {
	case n == nil:
		text += " It would take more data to settle that."
	case n.DataFactor > 100: // a forecast says little that far out
		text += " It would take far more data to settle that; more seeds would not do."
	case n.Seeds > 0:
		text += " " + r.moreSeeds(n.Seeds) + " would probably settle that."
	case r.Design.SharedTest:
		text += fmt.Sprintf(" It would take about %s as much test data to settle that.", times(n.DataFactor))
	default:
		text += fmt.Sprintf(" It would take about %s as much data to settle that; more seeds would not do.", times(n.DataFactor))
	}
	if len(open) > 1 {
		text += fmt.Sprintf(" %s not settled either.", r.namesAre(open[1:]))
	}
	return text
}

const usualSeeds = 10

// moreSeeds starts a sentence on how to get that many splits.
func (r *Report) moreSeeds(seeds int) string {
	if r.Result.Interrupted && seeds <= r.Config.Seeds {
		return "Letting it finish"
	}
	return fmt.Sprint("--seeds ", seeds)
}

func times(factor float64) string {
	if factor == 2 {
		return "twice"
	}
	return console.Number(factor, 1) + " times"
}

// also returns a sentence, after a space, about the arms that have a finding other than the main one.
func (r *Report) also(finding trial.Finding) string {
	arms := r.having(finding)
	switch {
	case len(arms) == 0:
		return ""
	case finding == trial.Equivalent:
		return fmt.Sprintf(" %s equivalent to %s.", r.namesAre(arms), r.Result.Baseline)
	}
	return fmt.Sprintf(" %s %s than %s.", r.namesAre(arms), finding, r.Result.Baseline)
}

func (r *Report) armsWhere(matches func(trial.Standing) bool) []trial.Standing {
	return slices.DeleteFunc(slices.Clone(r.Result.Arms), func(s trial.Standing) bool { return !matches(s) })
}

func (r *Report) having(finding trial.Finding) []trial.Standing {
	return r.armsWhere(func(s trial.Standing) bool { return s.Finding == finding })
}

// names lists some arms. It calls a long formula by its rank, unless it has none.
func (r *Report) names(arms []trial.Standing) string {
	var list []string
	for _, s := range arms {
		if s.Diverged == 0 {
			s.Activation = r.shortName(s.Activation)
		}
		list = append(list, s.Activation)
	}
	return console.List(console.Abridge(list))
}

// namesAre returns the arms' names with the verb that follows them: "relu is", "elu and gelu are".
func (r *Report) namesAre(arms []trial.Standing) string {
	if len(arms) == 1 {
		return r.names(arms) + " is"
	}
	return r.names(arms) + " are"
}
