package papers

// Origin returns the paper that introduced an activation or made it known, or
// nil if there is none.
func Origin(name string) *Paper { return origins[name] }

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
	"squareplus":  Barron2021,
	"laplace":     Ma2022,
	"xielu":       Huang2024,
	"snake":       Ziyin2020,
	"star_relu":   Yu2022,
	"softmax":     Bridle1990,
	"log_softmax": Bridle1990,
	"prelu":       He2015,
	"glu":         Dauphin2017,
	"swiglu":      Shazeer2020,
	"geglu":       Shazeer2020,
	"reglu":       Shazeer2020,
}
