package trial

import "slices"

// rateLadder holds the learning rates that a search may try.
var rateLadder = []float64{1e-6, 3e-6, 1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1, 3}

// firstRates are where a search starts, by optimizer.
var firstRates = map[string]float64{"adam": 3e-3, "sgd": 0.03}

// longTraining is the number of epochs past which a search tries no lower rate. Each step down
// triples the time, and the schedule has by then passed through the lower rates anyway.
const longTraining = 200

// searchRates returns the training that did best on the validation examples. It tries the first rate and the
// next one up and, unless that was better, the next one down. It goes on in the direction that
// helped for as long as each step helps clearly. It also goes down while every training has diverged.
func searchRates(first float64, train func(rate float64) *training) *training {
	start, best := slices.Index(rateLadder, first), train(first)
	walk := func(direction int) {
		for i := start + direction; i >= 0 && i < len(rateLadder); i += direction {
			previous, t := best, train(rateLadder[i])
			if !t.diverged && (best.diverged || t.best.beats(best.best) && !t.best.isFluke(best.best)) {
				best = t
			}
			if !previous.diverged && !best.best.clearlyBeats(previous.best) {
				return
			}
			if direction < 0 && !best.diverged && len(best.curves.TrainLoss) > longTraining {
				return
			}
		}
	}
	if !best.diverged {
		walk(+1)
	}
	if best.rate == first {
		walk(-1)
	}
	return best
}

// A validation is a result on validation examples.
type validation struct {
	score float64 // 0 if the metric only restates the loss
	loss  float64
}

func (v validation) beats(other validation) bool {
	return v.score > other.score || v.score == other.score && v.loss < other.loss
}

// isFluke reports whether the loss is so much higher that a higher score must be luck. An unstable
// training's score jumps about, and the best of its epochs can beat a sound training by a row or two.
func (v validation) isFluke(other validation) bool {
	const factor, slack = 3, 0.1
	return v.loss > factor*other.loss+slack
}

// clearlyBeats reports whether the score is half a point higher or, where scores tie, the loss is lower by 10% or by 0.005.
func (v validation) clearlyBeats(other validation) bool {
	const halfPoint, lossShare = 0.005, 0.1
	return v.score > other.score+halfPoint || v.score == other.score && other.loss-v.loss > min(halfPoint, lossShare*other.loss)
}
