package guide

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/render/console"
)

// A Situation is what a user says about a layer. Empty fields are inferred: a
// task means the output layer, and otherwise it is a hidden layer of an MLP.
type Situation struct {
	Layer  string   `json:"layer"`
	Task   string   `json:"task,omitempty"`
	Bounds string   `json:"bounds,omitempty"` // LO:HI, for the task "bounded"
	Arch   string   `json:"arch,omitempty"`
	Traits []string `json:"traits,omitempty"`
}

// The choices of a [Situation].
var (
	Layers = []string{"hidden", "output"}
	Tasks  = []string{"binary", "multiclass", "multilabel", "regression", "bounded"}
	Archs  = []string{mlp, cnn, cnnEfficient, cnnMobile, encoder, decoder, rnn, discriminator}
)

const (
	mlp           = "mlp"
	cnn           = "cnn"
	cnnEfficient  = "cnn-efficient"
	cnnMobile     = "cnn-mobile"
	encoder       = "transformer-encoder"
	decoder       = "transformer-decoder"
	rnn           = "rnn"
	discriminator = "gan-discriminator"
)

// The traits. Each is also the name of its flag.
const (
	NoNorm     = "no-norm"
	Normalised = "normalised"
	Dying      = "dying"
	Noisy      = "noisy"
	SmallData  = "small-data"
)

func (s Situation) has(trait string) bool { return slices.Contains(s.Traits, trait) }

// complete fills in what can be inferred, and refuses what makes no sense.
func (s Situation) complete() (Situation, error) {
	if s.Arch == "lstm" || s.Arch == "gru" {
		s.Arch = rnn
	}
	if err := cmp.Or(checkIfGiven("layer", s.Layer, Layers), checkIfGiven("task", s.Task, Tasks), checkIfGiven("arch", s.Arch, Archs)); err != nil {
		return s, err
	}
	if s.Bounds != "" {
		s.Task = cmp.Or(s.Task, "bounded")
	}
	if s.Task != "" {
		s.Layer = cmp.Or(s.Layer, "output")
	}
	if s.Layer != "output" {
		s.Layer, s.Arch = "hidden", cmp.Or(s.Arch, mlp)
	}
	switch output := s.Layer == "output"; {
	case s.has(NoNorm) && s.has(Normalised):
		return s, errors.New("--no-norm and --normalised contradict each other")
	case !output && s.Task != "":
		return s, errors.New("--task and --bounds choose the output layer, not a hidden one")
	case output && s.Task == "":
		return s, errors.New("the output layer needs a --task: " + strings.Join(Tasks, ", "))
	case output && s.Arch != "":
		return s, errors.New("--arch is about hidden layers, and the task alone decides the output layer: run advise once for each")
	case output && len(s.Traits) > 0:
		return s, fmt.Errorf("--%s is about hidden layers, and the task alone decides the output layer: run advise once for each", s.Traits[0])
	case (s.Task == "bounded") != (s.Bounds != ""):
		return s, errors.New("--task bounded and --bounds LO:HI go together, as in --bounds 0:1")
	}
	return s, nil
}

func checkIfGiven(flag, value string, choices []string) error {
	if value == "" {
		return nil
	}
	return console.CheckChoice(flag, value, choices)
}

func parseBounds(text string) (lo, hi float64, err error) {
	from, to, ok := strings.Cut(text, ":")
	if !ok {
		return 0, 0, errors.New("want LO:HI, such as 0:1 or 0:inf")
	}
	lo, loErr := console.ParseNumber(from)
	hi, hiErr := console.ParseNumber(to)
	huge := func(x float64) bool { return math.Abs(x) > 1e30 && !math.IsInf(x, 0) }
	switch err := cmp.Or(loErr, hiErr); {
	case err != nil:
		return 0, 0, err
	case lo >= hi || math.IsNaN(lo) || math.IsNaN(hi):
		return 0, 0, errors.New("LO must be below HI")
	case math.IsInf(lo, 0) && math.IsInf(hi, 0):
		return 0, 0, errors.New("with neither bound, the task is regression")
	case huge(lo) || huge(hi):
		return 0, 0, errors.New("a bound must be within ±1e30, or inf")
	}
	return lo, hi, nil
}
