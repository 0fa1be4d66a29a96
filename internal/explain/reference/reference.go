// Package reference holds what cannot be computed about an activation: its
// formula as written, and the papers behind it.
package reference

import "slices"

//go:generate go run ./gen

// A Formula is a catalogue entry in words and symbols.
type Formula struct {
	Name, Title       string
	Value, Derivative string
	Symbols           string // of the parameters, separated by spaces
	GoName            string
	GoTakesParams     bool // or else the named function is fixed at the defaults
}

// FormulaOf returns the formula of a name in the catalogue.
func FormulaOf(name string) Formula {
	return formulas[slices.IndexFunc(formulas[:], func(f Formula) bool { return f.Name == name })]
}

// PaperOf returns the paper that introduced an activation or made it known, or
// nil if it has none.
func PaperOf(name string) *Paper { return origins[name] }

var origins = map[string]*Paper{
	"sigmoid":     Rumelhart1986,
	"tanh":        LeCun1998,
	"relu":        Nair2010,
	"leaky_relu":  Maas2013,
	"elu":         Clevert2016,
	"selu":        Klambauer2017,
	"gelu":        Hendrycks2016,
	"gelu_tanh":   Hendrycks2016,
	"silu":        Elfwing2017,
	"swish":       Ramachandran2017,
	"mish":        Misra2019,
	"softplus":    Dugas2000,
	"hardswish":   Howard2019,
	"hardsigmoid": Howard2019,
	"relu6":       Krizhevsky2010,
	"quick_gelu":  Hendrycks2016,
	"relu2":       So2021,
	"celu":        Barron2017,
	"hardtanh":    Collobert2004,
	"softsign":    Bergstra2009,
	"hardshrink":  Donoho1994,
	"softshrink":  Donoho1994,
	"threshold":   Konda2015,
	"softmax":     Bridle1990,
	"log_softmax": Bridle1990,
	"prelu":       He2015,
	"glu":         Dauphin2017,
}
