package network

import (
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive"
)

func resized(s []float32, n int) []float32 { return slices.Grow(s[:0], n)[:n] }

// Learn adds the gradient of a batch's mean loss to the parameters, and returns that loss.
// y holds each row's class, or its number.
func (n *Network) Learn(x, y []float32, rng *rand.Rand) (loss float64) {
	n.out, n.dy = resized(n.out, len(y)*n.Outputs), resized(n.dy, len(y)*n.Outputs)
	n.chain.Train(n.out, x, rng)
	weight := 1 / float32(len(y))
	if n.Outputs == 1 {
		for i, want := range y {
			miss := n.out[i] - want
			loss, n.dy[i] = loss+float64(miss)*float64(miss), 2*weight*miss
		}
	} else {
		shape := []int{len(y), n.Outputs}
		ogive.LogSoftmax(n.out, n.out, shape, 1)
		clear(n.dy)
		for i, class := range y {
			at := i*n.Outputs + int(class)
			loss, n.dy[at] = loss-float64(n.out[at]), -weight
		}
		ogive.LogSoftmaxBackward(n.dy, n.dy, n.out, shape, 1)
	}
	n.chain.Backward(nil, n.dy, x)
	return loss / float64(len(y))
}

// Judge predicts the rows of x, and returns the sum of their losses. It sets each row's
// error: 1 for a wrong class and 0 for the right one, or the square of a number's miss.
func (n *Network) Judge(errors []float64, x, y []float32) (loss float64) {
	n.out = resized(n.out, len(y)*n.Outputs)
	n.chain.Forward(n.out, x)
	if n.Outputs == 1 {
		for i, want := range y {
			miss := float64(n.out[i]) - float64(want)
			errors[i] = miss * miss
			loss += errors[i]
		}
		return loss
	}
	ogive.LogSoftmax(n.out, n.out, []int{len(y), n.Outputs}, 1)
	for i, class := range y {
		row, guess := n.out[i*n.Outputs:][:n.Outputs], 0
		for j, p := range row {
			if p > row[guess] {
				guess = j
			}
		}
		if errors[i] = 1; guess == int(class) {
			errors[i] = 0
		}
		loss -= float64(row[int(class)])
	}
	return loss
}
