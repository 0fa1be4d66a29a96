package optim

import (
	"math"
)

// A Schedule gives the learning rate of each step, counted from 0:
//
//	optimizer.Rate = schedule(step)
type Schedule func(step int) float64

// Constant returns a rate that never changes.
func Constant(rate float64) Schedule { return func(int) float64 { return rate } }

// Linear returns a rate that goes from first to last in a straight line over the given
// steps, and then stays. It is PyTorch's LinearLR.
func Linear(first, last float64, steps int) Schedule {
	checkSteps(steps, 0)
	return func(step int) float64 { return first + (last-first)*progress(step, steps) }
}

// Cosine returns a rate that goes from first to last along half a cosine wave over the
// given steps, as PyTorch's CosineAnnealingLR does. It then stays, where PyTorch's rises again.
func Cosine(first, last float64, steps int) Schedule {
	checkSteps(steps, 0)
	return func(step int) float64 { return last + (first-last)*(1+math.Cos(math.Pi*progress(step, steps)))/2 }
}

// StepDecay returns a rate that starts at first, and is multiplied by factor each time
// that the given steps have passed. It is PyTorch's StepLR.
func StepDecay(first, factor float64, steps int) Schedule {
	checkSteps(steps, 1)
	return func(step int) float64 { return first * math.Pow(factor, float64(step/steps)) }
}

// WarmUp returns a rate that rises linearly for the given steps, towards the first rate of
// schedule. After that it follows schedule, from its step 0.
func WarmUp(steps int, schedule Schedule) Schedule {
	checkSteps(steps, 0)
	return func(step int) float64 {
		if step < steps {
			return schedule(0) * float64(step+1) / float64(steps+1)
		}
		return schedule(step - steps)
	}
}

// progress returns the share of the steps that have passed, at most 1.
func progress(step, steps int) float64 {
	if step >= steps {
		return 1
	}
	return float64(step) / float64(steps)
}

func checkSteps(steps, least int) {
	checkRange("a schedule's number of steps", float64(steps), float64(least), math.MaxInt)
}
