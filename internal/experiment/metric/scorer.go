package metric

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// An Outcome is how well a set of targets was predicted.
type Outcome struct {
	Score float64
	Loss  float64 // the mean cross-entropy, squared error or (for [MAE]) absolute error, as training sees it
	// Parts holds a pseudo-value for each part of the targets. Their mean is Score, and if the
	// parts are independent, their variance over their number estimates the variance of Score.
	Parts []float64
}

// Minus returns the paired difference of two outcomes on the same targets.
func (o Outcome) Minus(other Outcome) Outcome {
	return Outcome{o.Score - other.Score, o.Loss - other.Loss, floats.SubTo(make([]float64, len(o.Parts)), o.Parts, other.Parts)}
}

// Over returns the outcome with its scores divided by a unit.
func (o Outcome) Over(unit float64) Outcome {
	return Outcome{o.Score / unit, o.Loss, floats.ScaleTo(make([]float64, len(o.Parts)), 1/unit, o.Parts)}
}

// A Scorer collects predictions one at a time, and then scores them.
type Scorer struct {
	metric  *Metric
	targets Targets
	parts   int
	loss    float64
	count   int
	// Every metric but AUC is a mean of a value for each target, or of such means by class.
	tallies []tally
	// AUC needs the predictions themselves: for each class that is ranked, one for each target.
	predictions [][]prediction
}

type prediction struct {
	logProbability float32
	part           uint16
	isOfClass      bool
}

// NewScorer returns a scorer for targets that are divided into the given number of parts.
func (m *Metric) NewScorer(t Targets, parts int) *Scorer {
	s := &Scorer{metric: m, targets: t, parts: parts}
	switch {
	case m == AUC && t.Outputs() == 2: // the second class has the same AUC as the first
		s.predictions = make([][]prediction, 1)
	case m == AUC:
		s.predictions = make([][]prediction, t.Outputs())
	case m == BalancedAccuracy:
		for range t.Outputs() {
			s.tallies = append(s.tallies, newTally(parts))
		}
	default:
		s.tallies = []tally{newTally(parts)}
	}
	return s
}

// Add records the output for one target: the log-probability of each class, or a number.
func (s *Scorer) Add(output []float32, target float32, part int) {
	s.count++
	if !s.metric.ForClasses {
		residual := float64(output[0]) - float64(target)
		if s.metric == MAE {
			s.loss += math.Abs(residual)
			s.tallies[0].add(part, math.Abs(residual)*s.targets.Scale)
		} else {
			s.loss += residual * residual
			s.tallies[0].add(part, 1-residual*residual/s.targets.Variance)
		}
		return
	}
	class := int(target)
	s.loss -= float64(output[class])
	switch s.metric {
	case Accuracy:
		s.tallies[0].add(part, oneIf(likeliest(output, nil) == class))
	case BalancedAccuracy:
		s.tallies[class].add(part, oneIf(likeliest(output, s.targets.LogShares) == class))
	case LogLoss:
		s.tallies[0].add(part, -float64(output[class]))
	case AUC:
		if len(output) == 2 { // the log-odds stay distinct where a log-probability rounds to 0
			s.predictions[0] = append(s.predictions[0], prediction{output[0] - output[1], uint16(part), class == 0})
			return
		}
		for c := range s.predictions {
			s.predictions[c] = append(s.predictions[c], prediction{output[c], uint16(part), class == c})
		}
	}
}

// likeliest returns the class with the highest log-probability, after subtracting offsets unless that is nil.
func likeliest(logProbabilities, offsets []float32) (class int) {
	highest := float32(math.Inf(-1))
	for c, p := range logProbabilities {
		if offsets != nil {
			p -= offsets[c]
		}
		if p > highest {
			class, highest = c, p
		}
	}
	return class
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// Outcome scores what has been added. Means over classes leave out those that no target has.
// An AUC of targets that are all of one class is 0.5.
func (s *Scorer) Outcome() Outcome {
	o, terms := Outcome{Loss: s.loss / float64(s.count), Parts: make([]float64, s.parts)}, 0.0
	for _, t := range s.tallies {
		if t.size() > 0 {
			o.Score, terms = o.Score+t.mean(), terms+1
			t.addInfluence(o.Parts)
		}
	}
	for _, predictions := range s.predictions {
		if positives, negatives := placements(predictions, s.parts); positives.size() > 0 && negatives.size() > 0 {
			o.Score, terms = o.Score+positives.mean(), terms+1
			positives.addInfluence(o.Parts)
			negatives.addInfluence(o.Parts)
		}
	}
	if terms == 0 {
		o.Score, terms = 0.5, 1
	}
	o.Score /= terms
	floats.Scale(float64(s.parts)/terms, o.Parts)
	floats.AddConst(o.Score, o.Parts)
	return o
}

// placements tallies, for each positive, the share of negatives that rank below it, and for each negative
// the share of positives above it. A tie counts half. Either mean is the AUC, and the two influences add,
// as in DeLong's variance.
func placements(predictions []prediction, parts int) (positives, negatives tally) {
	slices.SortFunc(predictions, func(a, b prediction) int { return cmp.Compare(a.logProbability, b.logProbability) })
	countClasses := func(predictions []prediction) (positive, negative float64) {
		for _, p := range predictions {
			positive += oneIf(p.isOfClass)
		}
		return positive, float64(len(predictions)) - positive
	}
	positives, negatives = newTally(parts), newTally(parts)
	allPositive, allNegative := countClasses(predictions)
	positiveAbove, negativeBelow := allPositive, 0.0
	for len(predictions) > 0 {
		tied := 1
		for tied < len(predictions) && predictions[tied].logProbability == predictions[0].logProbability {
			tied++
		}
		tiedPositive, tiedNegative := countClasses(predictions[:tied])
		positiveAbove -= tiedPositive
		for _, p := range predictions[:tied] {
			if p.isOfClass {
				positives.add(int(p.part), (negativeBelow+tiedNegative/2)/allNegative)
			} else {
				negatives.add(int(p.part), (positiveAbove+tiedPositive/2)/allPositive)
			}
		}
		negativeBelow, predictions = negativeBelow+tiedNegative, predictions[tied:]
	}
	return positives, negatives
}

// A tally holds the sum and the count of some values, by part.
type tally struct{ sums, counts []float64 }

func newTally(parts int) tally { return tally{make([]float64, parts), make([]float64, parts)} }

func (t tally) add(part int, value float64) {
	t.sums[part] += value
	t.counts[part]++
}

func (t tally) size() float64 { return floats.Sum(t.counts) }

func (t tally) mean() float64 { return floats.Sum(t.sums) / t.size() }

// addInfluence adds how far each part pulls the mean. The amounts sum to 0.
func (t tally) addInfluence(influence []float64) {
	mean, size := t.mean(), t.size()
	for part := range influence {
		influence[part] += (t.sums[part] - t.counts[part]*mean) / size
	}
}
