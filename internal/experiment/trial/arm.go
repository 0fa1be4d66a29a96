package trial

import (
	"fmt"
	"slices"

	"github.com/ogive-go/ogive/internal/experiment/network"
)

// DefaultActivations are the ones that most networks choose between.
var DefaultActivations = []string{"relu", "leaky_relu", "prelu", "elu", "selu", "gelu", "silu", "tanh", "sigmoid"}

// An Arm is an activation in an experiment.
type Arm struct {
	Name       string
	activation network.Activation
	repeat     int // how many earlier arms have the same activation
}

// Activation returns the arm's activation.
func (a Arm) Activation() network.Activation { return a.activation }

// ParseArms reads specs, among which may be prelu and gated units. An activation that is named again
// starts from other random weights, which shows how far apart luck alone puts two arms.
func ParseArms(specs []string) ([]Arm, error) {
	arms, seen := make([]Arm, len(specs)), map[string]int{}
	for i, text := range specs {
		activation, err := network.ParseActivation(text)
		if err != nil {
			return nil, err
		}
		name := activation.String()
		arms[i] = Arm{name, activation, seen[name]}
		if seen[name]++; seen[name] > 1 {
			arms[i].Name += fmt.Sprintf(" #%d", seen[name])
		}
	}
	return arms, nil
}

// SetArms sets the arms and the baseline from their specs. A baseline that is not among
// the arms is added as the first. If it is empty, it is relu, or else the first arm.
func (c *Config) SetArms(specs []string, baseline string) (err error) {
	if c.Arms, err = ParseArms(specs); err != nil {
		return err
	}
	isBaseline := func(a Arm) bool { return a.Name == c.Baseline }
	if baseline == "" {
		if c.Baseline = "relu"; len(c.Arms) > 0 && !slices.ContainsFunc(c.Arms, isBaseline) {
			c.Baseline = c.Arms[0].Name
		}
		return nil
	}
	named, err := ParseArms([]string{baseline})
	if err != nil {
		return fmt.Errorf("--baseline: %w", err)
	}
	if c.Baseline = named[0].Name; !slices.ContainsFunc(c.Arms, isBaseline) {
		c.Arms = append(named, c.Arms...)
	}
	return nil
}
