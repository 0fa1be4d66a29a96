package ogive

import (
	"errors"
	"math"
	"strconv"

	"github.com/ogive-go/ogive/internal/engine/kernel"
)

// An entry is an activation of the catalogue.
type entry struct {
	name    string
	params  []param
	preset  binding    // to the preset parameters, perhaps with faster kernels
	general kernelPair // for any parameters
}

type kernelPair struct{ forward, backward *kernel.Map }

type param struct {
	name     string
	preset   float64
	required bool
	rule     rule
}

// A rule restricts a parameter, beyond being finite.
type rule uint8

const (
	anyFinite rule = iota
	nonZero
	nonNegative
	notBelowFirst
)

// A binding is an activation with its parameters, ready to run.
type binding struct {
	kernelPair
	p, q float64
}

func (e *entry) isPreset(p, q float64) bool {
	return p == e.preset.p && q == e.preset.q || len(e.params) == 0
}

func (e *entry) bind(p, q float64) binding {
	if e.isPreset(p, q) {
		return e.preset
	}
	return binding{e.general, p, q}
}

// mustBind is bind for parameters that have not been checked.
func mustBind[T Float](e *entry, p, q float64) binding {
	if !e.isPreset(p, q) {
		if err := e.check([2]float64{p, q}, sizeOf[T]() < 8); err != nil {
			panic(err.Error())
		}
	}
	return e.bind(p, q)
}

// check returns an error for a meaningless parameter. If narrow, they must also
// keep their meaning when rounded to float32.
func (e *entry) check(values [2]float64, narrow bool) error {
	for i, p := range e.params {
		var fault string
		switch v := values[i]; {
		case math.IsNaN(v) || math.IsInf(v, 0):
			fault = "must be finite"
		case narrow && math.Abs(v) > math.MaxFloat32:
			fault = "is too large for float32"
		case p.rule == nonZero && v == 0:
			fault = "must not be 0"
		case p.rule == nonZero && narrow && math.Abs(v) < 0x1p-126:
			fault = "is too close to 0 for float32"
		case p.rule == nonNegative && v < 0:
			fault = "must not be negative"
		case p.rule == notBelowFirst && v < values[0]:
			fault = "must not be below " + e.params[0].name
		default:
			continue
		}
		return errors.New("ogive: " + e.format(values) + ": " + p.name + " " + fault)
	}
	return nil
}

// format returns the spec with all its parameters written out.
func (e *entry) format(values [2]float64) string {
	spec, separator := e.name, "("
	for i := range e.params {
		spec += separator + strconv.FormatFloat(values[i], 'g', -1, 64)
		separator = ","
	}
	return spec + ")"
}
