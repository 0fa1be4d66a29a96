package show

import (
	"fmt"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/papers"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/spec"
)

func otherPage(m spec.Meaning) Page {
	var page Page
	var call string
	switch m.Name {
	case spec.Softmax:
		page, call = softmaxPage(), fmt.Sprintf("ogive.Softmax(dst, x, shape, %v)", m.Params[0])
	case spec.LogSoftmax:
		page, call = logSoftmaxPage(), fmt.Sprintf("ogive.LogSoftmax(dst, x, shape, %v)", m.Params[0])
	case spec.PReLU:
		page, call = preluPage(), "ogive.PReLU(dst, x, slopes, shape, axis)"
	default:
		page, call = gatedPage(), `ogive.Gated(ogive.MustParse("sigmoid"), dst, gate, up)`
	}
	page.Spec, page.Paper = m.Name, papers.Origin(m.Name)
	page.Code = append([]Line{{Go, call}}, frameworkLines([]spec.Meaning{m})...)
	return page
}

const guessedAxis = "Without dim, PyTorch guesses the axis from the rank, and takes the first for a tensor of three."

func softmaxPage() Page {
	return Page{
		Title:      "scores made into probabilities",
		Formula:    "y[i] = exp(x[i]) / Σ exp(x[j]), along an axis",
		Derivative: "∂y[i]/∂x[j] = y[i]·(1 − y[i]) if i = j, else −y[i]·y[j]",
		Notes: []string{
			"Outputs lie in (0, 1) and sum to 1, which suits the output layer for classes that exclude one another.",
			"It is C∞, and saturates when one score is far ahead. Adding a constant to every score changes nothing, " +
				"so the largest is subtracted first, and nothing overflows.",
		},
		Curve: new(ogive.MustParse("sigmoid")), Caption: "Of two classes, the first has probability sigmoid(x), where x is its lead:",
		Warnings: []string{guessedAxis, "PyTorch's CrossEntropyLoss applies softmax itself: give it the raw scores."},
	}
}

func logSoftmaxPage() Page {
	return Page{
		Title:      "scores made into log-probabilities",
		Formula:    "y[i] = x[i] − ln Σ exp(x[j]), along an axis",
		Derivative: "∂y[i]/∂x[j] = 1 − exp(y[j]) if i = j, else −exp(y[j])",
		Notes:      []string{"Outputs lie in (-∞, 0). It is C∞, and keeps its digits where softmax rounds to 0, whose logarithm is -∞."},
		Curve:      new(ogive.MustParse("log_sigmoid")), Caption: "Of two classes, the first has log_sigmoid(x), where x is its lead:",
		Warnings: []string{guessedAxis},
	}
}

func preluPage() Page {
	start := ogive.MustParse("leaky_relu(0.25)")
	return Page{
		Title:      "the leaky rectifier with learned slopes",
		Formula:    "x if x > 0, else slope·x, with one slope or one for each channel",
		Derivative: "by x, 1 if x > 0, else slope; by the slope, 0 if x > 0, else x",
		Notes:      []string{"The slopes are further parameters, which a small data set may overfit."},
		Profile:    new(properties.Of(start)), Curve: &start, Caption: "The curve and the numbers are for the usual first slope, 0.25:",
		Warnings: []string{"PyTorch starts with one slope of 0.25. Keras starts with a slope of 0 for each element of the input."},
	}
}

func gatedPage() Page {
	return Page{
		Title:      "gated units",
		Formula:    "f(gate)·up, for two projections of one input",
		Derivative: "by gate, f′(gate)·up; by up, f(gate)",
		Notes: []string{"f is sigmoid in GLU, silu in SwiGLU, gelu in GeGLU and relu in ReGLU (" +
			papers.Shazeer2020.Short() + "). Most recent language models use SwiGLU or GeGLU."},
		Warnings: []string{
			"These lines are GLU. For SwiGLU, give Go silu, and elsewhere write silu(gate) * up.",
			"PyTorch, Keras and JAX split x in two and take the second half as the gate. Phi-3 takes the first.",
		},
	}
}
