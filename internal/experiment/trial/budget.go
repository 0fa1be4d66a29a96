package trial

import (
	"cmp"

	"github.com/ogive-go/ogive/optim"
)

// A pace divides a training into rounds, each of which ends with a validation, and sets its learning rates.
// Rounds are counted from 1, and the steps within one from 0.
type pace interface {
	steps(round int) int
	// rateFactor returns the share of the full learning rate to use.
	rateFactor(round, step int) float64
	// record takes the results of a round, and reports whether to train for another.
	record(round int, trainLoss float64, v validation) (goOn bool)
	// wasCutShort reports whether the training was meant to converge, and met its limit first.
	wasCutShort() bool
}

// The cosine schedule warms up for a twentieth of the steps, and ends at a tenth of the rate, as nanoGPT's does.
const warmUpShare, finalRateShare = 0.05, 0.1

// A budget is the pace of a training that takes exactly [Config.Steps].
type budget struct {
	total, rounds int
	rate          optim.Schedule
}

func newBudget(c Config, validationExamples int) budget {
	b := budget{total: c.Steps, rounds: c.Validations(validationExamples), rate: optim.Constant(1)}
	if warmUp := int(warmUpShare * float64(c.Steps)); c.Schedule == Cosine {
		b.rate = optim.WarmUp(warmUp, optim.Cosine(1, finalRateShare, c.Steps-warmUp))
	}
	return b
}

// Validations returns how often a budget of steps is validated: as often as takes about a sixth of the training's time.
func (c Config) Validations(examples int) int {
	const fewest, most = 2, 20
	affordable := int64(c.Steps) * int64(c.Batch) / int64(2*examples)
	return min(int(min(max(affordable, fewest), most)), cmp.Or(c.checkpoints, most), c.Steps)
}

// end returns the steps taken by the end of a round.
func (b budget) end(round int) int { return b.total * round / b.rounds }

func (b budget) steps(round int) int                            { return b.end(round) - b.end(round-1) }
func (b budget) rateFactor(round, step int) float64             { return b.rate(b.end(round-1) + step) }
func (b budget) record(round int, _ float64, _ validation) bool { return round < b.rounds }
func (budget) wasCutShort() bool                                { return false }
