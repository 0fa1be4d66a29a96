package guide

import (
	"fmt"
	"math"

	"github.com/ogive-go/ogive/internal/explain/papers"
)

var rawScores = Pick{"identity", "In training, give the raw scores to a loss that takes logits: it is the same model, and does not overflow.", papers.Goodfellow2016}

var outputs = map[string]convention{
	"binary": {"two classes", []Pick{
		{"sigmoid", "One output, read as the probability of a class. Train with binary cross-entropy.", papers.Goodfellow2016},
		rawScores,
		{"softmax", "Over two outputs it is the same model, with redundant weights.", papers.Goodfellow2016},
	}, []Pick{{"relu", "Its output is not a probability, and passes no gradient for a negative score.", papers.Goodfellow2016}}},

	"multiclass": {"mutually exclusive classes", []Pick{
		{"softmax", "One output per class, as probabilities that sum to 1. Train with cross-entropy.", papers.Bridle1990},
		rawScores,
		{"log_softmax", "With a negative log-likelihood loss: it stays accurate for tiny probabilities.", papers.Goodfellow2016},
	}, []Pick{{"sigmoid", "Its outputs do not compete, and do not sum to 1.", papers.Goodfellow2016}}},

	"multilabel": {"labels that may occur together", []Pick{
		{"sigmoid", "One output per label, each a probability of its own. Train with binary cross-entropy.", papers.Goodfellow2016},
		rawScores,
	}, []Pick{{"softmax", "It makes the labels compete, so that two cannot both be likely.", papers.Goodfellow2016}}},

	"regression": {"regression", []Pick{
		{"identity", "No activation, so any value can be reached. Standardise the targets.", papers.Goodfellow2016},
		{"softplus", "If the target is always positive.", papers.Dugas2000},
	}, []Pick{
		{"relu", "It cannot go below 0, and gets no gradient once it is there.", papers.Goodfellow2016},
		{"tanh", "Like sigmoid, it cannot reach a target outside its bounds.", papers.Goodfellow2016},
	}},
}

var (
	outputInit    = Pick{"Glorot", "Variance 2/(fan-in + fan-out) starts the outputs near 0, clear of any saturation.", papers.Glorot2010}
	outputDropout = Pick{"none", "It belongs before this layer: dropping an output would drop the prediction.", papers.Hinton2012}
)

// bounded maps an activation's range onto the bounds, of which one may be infinite.
func bounded(lo, hi float64) convention {
	const atBound = "It never reaches a bound, so keep the targets a little inside."
	c := convention{title: fmt.Sprintf("a value from %v to %v", lo, hi)}
	first := Pick{affine(lo, hi-lo, "sigmoid"), "It stays between the bounds, and is smooth. " + atBound, papers.LeCun1998}
	clipped := fmt.Sprintf("hardtanh(%v,%v)", lo, hi)
	switch {
	case math.IsInf(hi, 0):
		first, clipped = Pick{affine(lo, 1, "softplus"), "It stays above the bound, and is smooth. " + atBound, papers.Dugas2000}, affine(lo, 1, "relu")
	case math.IsInf(lo, 0):
		first, clipped = Pick{affine(hi, -1, "softplus"), "It stays below the bound, and is smooth. " + atBound, papers.Dugas2000}, affine(hi, -1, "relu")
	case lo == -hi:
		first.Choice = affine(0, hi, "tanh")
	}
	c.picks = []Pick{first, {"identity", "Clip it after training. This suits targets that often lie on a bound.", papers.Goodfellow2016}}
	c.avoid = []Pick{{clipped, "In training, an output that passes a bound gets no gradient to bring it back.", papers.Goodfellow2016}}
	return c
}

// affine writes offset + scale·name(x), leaving out an offset of 0 and a scale of 1.
func affine(offset, scale float64, name string) string {
	if offset == 0 && scale == 1 {
		return name
	}
	term := name + "(x)"
	if math.Abs(scale) != 1 {
		term = fmt.Sprintf("%.12g·%s", math.Abs(scale), term)
	}
	switch {
	case offset == 0 && scale < 0:
		return "-" + term
	case offset == 0:
		return term
	case scale < 0:
		return fmt.Sprintf("%v - %s", offset, term)
	}
	return fmt.Sprintf("%v + %s", offset, term)
}
