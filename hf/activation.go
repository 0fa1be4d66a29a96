package hf

import (
	"fmt"
	"math"
	"strings"

	"github.com/ogive-go/ogive"
)

// A learnedActivation has parameters that the checkpoint stores, each as a tensor of one element.
type learnedActivation struct {
	tensors []string
	spec    func(values []float64) string
}

// learnedActivations are keyed by their names in a config.
var learnedActivations = map[string]learnedActivation{
	"prelu": {[]string{"weight"}, func(v []float64) string { return fmt.Sprintf("leaky_relu(%g)", v[0]) }},
	"xielu": {[]string{"alpha_p", "alpha_n", "beta", "eps"}, func(v []float64) string {
		// transformers stores the first two through the inverse of softplus, which keeps them positive in training.
		alphas, beta, eps := make([]float64, 2), v[2], v[3]
		ogive.Softplus(alphas, v[:2], 1)
		return fmt.Sprintf("xielu(alpha_p=%g, alpha_n=%g, beta=%g, eps=%g)", alphas[0], beta+alphas[1], beta, eps)
	}},
}

// activationName returns transformers' name for the activation that a config asks for, after checking that ogive has it.
func (f family) activationName(settings object) (string, error) {
	name, err := f.activation.read(settings)
	if err != nil {
		return "", err
	}
	key := f.activation.key(settings)
	if name == "gelu" && key != "" && key == f.tanhGELUKey {
		name = "gelu_pytorch_tanh"
	}
	if _, learned := learnedActivations[name]; learned {
		return name, nil
	}
	// Parse also takes calls and formulas, which are not names that transformers knows.
	plain := name != "x" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
	if _, err := ogive.Parse("hf:" + name); err != nil || !plain {
		return "", fmt.Errorf("unsupported activation %.60q in %s", name, key)
	}
	return name, nil
}

// readActivation returns the named activation, with any learned parameters from the tensors of module.
func readActivation(c *checkpoint, module, name string) (ogive.Func, error) {
	learned, ok := learnedActivations[name]
	if !ok {
		return ogive.Parse("hf:" + name)
	}
	values := make([]float64, len(learned.tensors))
	for i, parameter := range learned.tensors {
		t, err := c.scalar(module + "." + parameter)
		if err != nil {
			return ogive.Func{}, err
		}
		value, err := t.floats(1)
		if err != nil {
			return ogive.Func{}, err
		}
		if values[i] = float64(value[0]); math.IsNaN(values[i]) || math.IsInf(values[i], 0) {
			return ogive.Func{}, fmt.Errorf("%s is %v", t.label, values[i])
		}
	}
	f, err := ogive.Parse(learned.spec(values))
	if err != nil {
		return f, fmt.Errorf("%s: the parameters of %s: %w", c.listing, module, err)
	}
	return f, nil
}
