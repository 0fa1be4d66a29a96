package trial

import (
	"math"

	"github.com/ogive-go/ogive/internal/engine/intmath"
)

// The schedules of the learning rate.
const (
	// Plateau cuts the rate whenever the validation score stops improving, and ends the training once a cut no longer helps.
	Plateau = "plateau"
	// Constant holds the rate, and trains for exactly [Config.Epochs] or [Config.Steps].
	Constant = "constant"
	// Cosine warms the rate up, and then lowers it along half a cosine wave until [Config.Steps] have been taken.
	Cosine = "cosine"
)

// Schedules are the choices of [Config.Schedule].
var Schedules = []string{Plateau, Constant, Cosine}

// A training has reached a plateau once it has gone without improvement for the longest of
// patienceSteps, patienceEpochs, and patienceShare of the epochs so far.
// The last of these gives a slow learner longer to show progress.
const (
	patienceSteps  = 150
	patienceEpochs = 4
	patienceShare  = 0.2
)

// A network can sit at the loss of guessing for a long time before it starts to learn. While its
// training loss is above stuckLoss times that, its patience is at least stuckSteps.
const (
	stuckSteps = 1000
	stuckLoss  = 0.95
)

const (
	// rateCut is the factor on the rate at each plateau.
	rateCut = 0.3
	// finalDecay is the share of the limit on epochs over which the rate falls to 0, if training lasts that long.
	finalDecay = 0.25
)

// The validation loss improves if it falls by minLossShare of itself plus minLoss. A score that counts
// right answers improves if it rises by minScore. Beside such a score the loss must fall by more,
// minLossBesideScore, because growing confidence in the same answers can lower it for ever.
const (
	minLossShare       = 0.005
	minLoss            = 1e-4
	minLossBesideScore = 3e-3
	minScore           = 5e-4
)

// A schedule is the pace of a training whose rounds are epochs. It decides the learning rate and the end from the validation results.
type schedule struct {
	decays        bool
	limit         int
	stepsPerEpoch int
	guessLoss     float64

	cuts                int
	bestLoss, bestScore float64
	improvedAt, cutAt   int // epochs
	// converged is set if a cut of the rate did not help or, at a constant rate, if the last epoch was on a plateau.
	converged bool
}

func newSchedule(c Config, stepsPerEpoch int, guessLoss float64) *schedule {
	return &schedule{
		decays: c.Schedule == Plateau, limit: c.Epochs, stepsPerEpoch: stepsPerEpoch, guessLoss: guessLoss,
		bestLoss: math.MaxFloat64, bestScore: math.Inf(-1),
	}
}

func (s *schedule) steps(int) int     { return s.stepsPerEpoch }
func (s *schedule) wasCutShort() bool { return !s.converged }

func (s *schedule) rateFactor(epoch, step int) float64 {
	return s.factor(float64(epoch-1) + float64(step)/float64(s.stepsPerEpoch))
}

// factor returns the share of the full learning rate to use after this many epochs, which need not be whole.
func (s *schedule) factor(epochs float64) float64 {
	if !s.decays {
		return 1
	}
	return math.Pow(rateCut, float64(s.cuts)) * min((1-epochs/float64(s.limit))/finalDecay, 1)
}

// record takes the results after an epoch, counted from 1, and reports whether to train for another.
func (s *schedule) record(epoch int, trainLoss float64, v validation) (goOn bool) {
	minFall := minLoss
	if v.score != 0 {
		minFall = minLossBesideScore
	}
	if v.loss < (1-minLossShare)*s.bestLoss-minFall {
		s.bestLoss, s.improvedAt = v.loss, epoch
	}
	if v.score > s.bestScore+minScore {
		s.bestScore, s.improvedAt = v.score, epoch
	}
	steps := patienceSteps
	if trainLoss > stuckLoss*s.guessLoss {
		steps = stuckSteps
	}
	patience := max(intmath.CeilDiv(steps, s.stepsPerEpoch), patienceEpochs, int(patienceShare*float64(epoch)))
	onPlateau := epoch-max(s.improvedAt, s.cutAt) >= patience
	switch {
	case !s.decays:
		s.converged = onPlateau
	case onPlateau && s.improvedAt <= s.cutAt:
		s.converged = true
		return false
	case onPlateau:
		s.cuts, s.cutAt = s.cuts+1, epoch
	}
	return epoch < s.limit
}
