package engine

import (
	"errors"
	"math"
	"strconv"

	"github.com/ogive-go/ogive/internal/engine/kernel"
)

// An Activation is a function of the catalogue, which is generated in catalogue.go.
type Activation struct {
	Name   string
	Params []Param

	// Default runs it with its default parameters, perhaps on kernels that are tuned to them.
	Default Kernels

	general kernelPair // for any parameters
}

// Catalogue lists the activations. A program that calls it links the kernels of them all.
func Catalogue() []*Activation { return catalogue[:] }

type kernelPair struct{ forward, backward *kernel.Activation }

// A Param is a parameter of an activation.
type Param struct {
	Name     string
	Default  float64
	Required bool // it has no default
	rule     rule
}

// A rule restricts a parameter, beyond being finite.
type rule uint8

const (
	anyFinite rule = iota
	aScale         // kernels multiply or divide by it, so it is neither tiny nor huge
	aScaleOrZero
	nonNegative
	notBelowFirst
)

// Kernels are an activation's kernels with the values of its parameters, ready to run.
type Kernels struct {
	kernelPair
	p, q float64
}

func (a *Activation) isDefault(p, q float64) bool {
	return p == a.Default.p && q == a.Default.q || len(a.Params) == 0
}

func (a *Activation) bind(p, q float64) Kernels {
	if a.isDefault(p, q) {
		return a.Default
	}
	return Kernels{a.general, p, q}
}

// MustBind returns a's kernels for data of type T, and panics on a meaningless parameter.
func MustBind[T Float](a *Activation, p, q float64) Kernels {
	if !a.isDefault(p, q) {
		if err := a.check([2]float64{p, q}, sizeOf[T]() < 8); err != nil {
			panic(err.Error())
		}
	}
	return a.bind(p, q)
}

// check returns an error for a meaningless parameter. If narrow, each must also
// keep its meaning when it is rounded to float32.
func (a *Activation) check(values [2]float64, narrow bool) error {
	// Within these, the product or quotient of two scales is a normal number.
	smallest, largest := 1e-150, 1e150
	if narrow {
		smallest, largest = 1e-18, 1e18
	}
	for i, p := range a.Params {
		var fault string
		switch v := values[i]; {
		case math.IsNaN(v) || math.IsInf(v, 0):
			fault = "must be finite"
		case narrow && math.Abs(v) > math.MaxFloat32:
			fault = "is too large for float32"
		case p.rule == aScale && v == 0:
			fault = "must not be 0"
		case (p.rule == aScale || p.rule == aScaleOrZero && v != 0) && (math.Abs(v) < smallest || math.Abs(v) > largest):
			fault = "must lie between " + formatParam(smallest) + " and " + formatParam(largest) + " in size"
		case p.rule == nonNegative && v < 0:
			fault = "must not be negative"
		case p.rule == notBelowFirst && v < values[0]:
			fault = "must not be below " + a.Params[0].Name
		default:
			continue
		}
		return errors.New("ogive: " + a.format(values) + ": " + p.Name + " " + fault)
	}
	return nil
}

// format returns the spec with all its parameters written out.
func (a *Activation) format(values [2]float64) string {
	spec, separator := a.Name, "("
	for i := range a.Params {
		spec += separator + formatParam(values[i])
		separator = ","
	}
	return spec + ")"
}

func formatParam(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }
