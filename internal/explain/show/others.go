package show

import (
	"fmt"
	"slices"

	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/explain/code"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/spec"
)

// This file has the pages of the activations that take more than one value.

const guessedAxis = "If dim is left out, PyTorch guesses it from the number of axes, and takes the first of three."

func softmaxCode(a explain.Activation, goName string) []code.Snippet {
	meaning := spec.Meaning{Name: a.Name, Params: []float64{float64(a.Axis)}}
	call := fmt.Sprintf("ogive.%s(dst, x, shape, %d)", goName, a.Axis)
	return withGo(call, code.Named(meaning))
}

func softmaxPage(a explain.Activation) Page {
	return Page{
		Title:      "turns scores into probabilities",
		Formula:    "y[i] = exp(x[i]) / Σ exp(x[j]), along an axis",
		Derivative: "∂y[i]/∂x[j] = y[i]·(1 − y[i]) if i = j, else −y[i]·y[j]",
		Notes: []string{
			"Outputs lie in (0, 1) and sum to 1, which suits the output layer for mutually exclusive classes.",
			"It is C∞, and saturates when one score is far above the rest. Adding a constant to every score changes nothing, " +
				"so ogive subtracts the largest first, and nothing overflows.",
		},
		Code:     softmaxCode(a, "Softmax"),
		Warnings: []string{guessedAxis, "PyTorch's CrossEntropyLoss applies softmax itself: give it the raw scores."},
		caption:  "For the two scores (x, 0), the first output is sigmoid(x):",
	}
}

func logSoftmaxPage(a explain.Activation) Page {
	return Page{
		Title:      "turns scores into log-probabilities",
		Formula:    "y[i] = x[i] − ln Σ exp(x[j]), along an axis",
		Derivative: "∂y[i]/∂x[j] = 1 − exp(y[j]) if i = j, else −exp(y[j])",
		Notes:      []string{"Outputs lie in (-∞, 0). It is C∞, and stays accurate where softmax rounds to 0 and its logarithm would be -∞."},
		Code:       softmaxCode(a, "LogSoftmax"),
		Warnings:   []string{guessedAxis},
		caption:    "For the two scores (x, 0), the first output is log_sigmoid(x):",
	}
}

func preluPage(a explain.Activation) Page {
	slope, profile := a.Func.Params()[0], properties.Of(a.Func)
	profile.Name = a.Name
	snippets := code.Named(spec.Meaning{Name: spec.PReLU})
	for i, c := range snippets { // the frameworks start from different slopes
		switch {
		case c.Text == "torch.nn.PReLU()" && slope != 0.25:
			snippets[i].Text = fmt.Sprintf("torch.nn.PReLU(init=%v)", slope)
		case c.Text == "keras.layers.PReLU()" && slope != 0:
			snippets[i].Text = fmt.Sprintf("keras.layers.PReLU(keras.initializers.Constant(%v))", slope)
		}
	}
	return Page{
		Title:      "the leaky rectifier with learned slopes",
		Formula:    "x if x > 0, else slope·x, with one slope or one for each channel",
		Derivative: "∂y/∂x = 1 if x > 0, else slope; ∂y/∂slope = 0 if x > 0, else x",
		Notes:      []string{"The slopes are extra parameters, which may overfit a small data set."},
		Code:       withGo("ogive.PReLU(dst, x, slopes, shape, axis)", snippets),
		Warnings:   []string{"By default, PyTorch learns one slope, starting at 0.25. Keras learns one for each element of the input, starting at 0."},
		Profile:    &profile,
		caption:    fmt.Sprintf("The curve and the numbers are for the initial slope, %v:", slope),
	}
}

func gatedPage(a explain.Activation) Page {
	gate, snippets := a.Func.String(), code.Gated(a.Func)
	f, title := gate, "the gated unit with "+gate
	if gate != a.Func.Name() || a.Func.IsFormula() { // it is too long to stand inside the formulas
		f, title = "f", "the gated unit with f = "+gate
	}
	page := Page{
		Title:      title,
		Formula:    f + "(gate)·up, where gate and up are two linear projections of one input",
		Derivative: fmt.Sprintf("∂y/∂gate = %s′(gate)·up; ∂y/∂up = %[1]s(gate)", f),
		Notes: []string{
			"The gate's function is sigmoid in glu, silu in swiglu, gelu in geglu and relu in reglu. Most recent language models use swiglu or geglu.",
		},
		Code:    withGo(fmt.Sprintf("ogive.Gated(ogive.MustParse(%q), dst, gate, up)", gate), slices.DeleteFunc(snippets, func(s code.Snippet) bool { return s.Text == "" })),
		caption: "With gate = x and up = 1, it is " + f + "(x):",
	}
	if a.Name == spec.Gated {
		page.Warnings = append(page.Warnings, "torch.nn.GLU, keras.activations.glu and jax.nn.glu take up and gate joined in one tensor, "+
			"with the gate as its second half. Phi-3's joined projection has the gate first.")
	}
	if slices.ContainsFunc(page.Code, func(s code.Snippet) bool { return s.Target == code.HuggingFace }) {
		page.Warnings = append(page.Warnings, "In a Hugging Face config, hidden_act names only the gate's function. The model's type decides whether there is a gate.")
	}
	return page
}
