package spec

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/engine"
)

func TestFormulasParseAndPrintBack(t *testing.T) {
	for text, want := range map[string]string{
		"-x^2":                                      "-x^2",
		"(-x)**2":                                   "(-x)^2",
		"2^-x^2":                                    "2^-x^2",
		"(2^x)^2":                                   "(2^x)^2",
		"-2^x + (-2)^x":                             "-2^x + (-2)^x",
		"x-(1-x)-x/(2*x)*+3":                        "x - (1 - x) - x/(2*x)*3",
		"x·σ(π×x) − x² ÷ x³":                        "x*sigmoid(pi*x) - x^2/x^3",
		"√(2/π)*x/√2 + √x²":                         "sqrt(2/pi)*x/sqrt(2) + sqrt(x)^2",
		"Φ(2*x)":                                    "(1 + erf(2*x/sqrt(2)))/2",
		"1e-3*x + .5 + 1_000. + 0x1p-2*e":           "0.001*x + 0.5 + 1000 + 0.25*e",
		"c*tanh(x/c); c=30":                         "30*tanh(x/30)",
		"c=-2; u*x; u=c*x;":                         "-2*x*x",
		"a*x + β; learn a=1/4, β=-c; c=2":           "a*x + β; learn a=0.25; learn β=-2",
		"a*x + b; learn a=1; b=2":                   "a*x + 2; learn a=1",
		"where(x>=0, x, expm1(x)-x/2)":              "where(x >= 0, x, expm1(x) - x/2)",
		"F.leaky_relu(x, 0.01)":                     "leaky_relu(x)",
		"leaky_relu(x, negative_slope=1/4)":         "leaky_relu(x, 0.25)",
		"F.gelu(x, approximate='tanh')":             "gelu_tanh(x)",
		"gelu(x, approximate=tanh) + jax:gelu(x)":   "gelu_tanh(x) + gelu_tanh(x)",
		"keras.layers.LeakyReLU()(x)":               "leaky_relu(x, 0.3)",
		"nn.ELU(alpha=2)(x)":                        "elu(x, 2)",
		"F.relu(input=x, inplace=True)":             "relu(x)",
		"np.maximum(jnp.arctan(x), np.tanh(x))":     "max(atan(x), tanh(x))",
		"torch.special.erf(x/math.sqrt(np.pi))":     "erf(x/sqrt(pi))",
		"torch.clamp(x, max=1) + np.clip(x,0,None)": "clamp(x, max=1) + clamp(x, min=0)",
		"torch.max(x, torch.zeros_like(x))":         "max(x, 0)",
		"x.sigmoid().pow(2)*torch.square(x)":        "sigmoid(x)^2*x^2",
		"swish(x, b); learn b=1":                    "x*sigmoid(b*x); learn b=1",
		"F.leaky_relu(x, a); learn a=0.25":          "where(x > 0, x, a*x); learn a=0.25",
		"2*softcap(x + 1, 5)":                       "2*(5*tanh((x + 1)/5))",
		"alpha*snake(x, 2); learn alpha=1":          "alpha*(x + sin(alpha2*x)^2/alpha2); learn alpha=1; learn alpha2=2",
		"snake(x, a); learn a=3":                    "x + sin(a*x)^2/a; learn a=3",
		"snake(x)":                                  "snake",
		"SoftCap(x, cap=50)":                        "softcap(50)",
		"star-relu(bias=0)":                         "star_relu(0.8944,0)",
	} {
		for _, text := range []string{text, want} {
			if f, err := ParseFormula(text); err != nil || f.String() != want {
				t.Errorf("%s parses as %v, %v; want %s", text, f, err, want)
			}
		}
	}
}

func TestMistakesInFormulas(t *testing.T) {
	var doubling, learned strings.Builder
	for i := range 40 {
		fmt.Fprintf(&doubling, "; u%d=u%d*u%[2]d", i+1, i)
		fmt.Fprintf(&learned, "; learn a%d=1", i)
	}
	for text, want := range map[string]string{
		"2x":                           "column 2: an operator is missing: for a product, write 2*x",
		"xσ(x)":                        "column 2: an operator is missing: for a product, write x*σ",
		"(x+1)(x-1)":                   "column 6: an operator is missing",
		"x(1+x)":                       "column 1: x is not a function: for a product, write x*(",
		"x·sigmod(x)":                  "column 3: unknown function sigmod; the nearest names are sigmoid,",
		"x*sqr(x)":                     "nearest names are sqrt,",
		"x*torch:gelu_new(x)":          "PyTorch has no activation of this name",
		"a*x":                          `column 1: a is not defined: add "; a=1" for a constant, or "; learn a=1"`,
		"x*sin(ax); a=2":               "write a*x",
		"x*tanh(X)":                    "the variable is x, in lower case",
		"x*sigmoid":                    "sigmoid is a function: write sigmoid(x)",
		"1 - tanh²(x)":                 "write tanh(x)^2",
		"2√x":                          "for a product, write 2*√",
		"x*gelu()":                     "the first argument of gelu is its input",
		"z*sigmoid(z)":                 "a formula's variable is x",
		"sin":                          "write sin(x)",
		"x*":                           "column 3: a number, a name or ( is missing here",
		"sin(x":                        "column 4: this ( is never closed",
		"x)":                           "column 2: this ) has no ( before it",
		"|x|":                          "write abs(x)",
		"x % 2":                        `"%" has no meaning`,
		"x*[1+x]":                      "use ( and )",
		"0,5*x":                        "not a list",
		"1.2.3*x":                      "1.2.3 is not a number",
		"x*(x>0)":                      "write where(x > 0, 1, 0)",
		"x if x > 0 else 0":            "write where(condition, then, otherwise)",
		"where(x, 1, 0)":               "a condition is one comparison",
		"where(0<x<1, 1, 0)":           "a condition is one comparison",
		"where(x==0, 1, 0)":            "the comparisons are",
		"sin(x>0)":                     "a condition is one comparison",
		"max(x)":                       "other is missing",
		"sin(x, 2)":                    "too many parameters",
		"sin('x') + x":                 "must be a number or a formula",
		"clamp(x)":                     "needs a min or a max",
		"clamp(x, 1, -1)":              "must not be below its min",
		"f(x) = x":                     "write only the right side",
		"y = x":                        "there are only definitions",
		"x; 2*x":                       "column 4: want a definition",
		"a*x; learn a":                 "want a definition with its value",
		"a*x; a=1; a=2":                "a is defined twice",
		"x; c=1":                       "c is defined and never used",
		"x + zeros_like(a); learn a=1": "a is defined and never used",
		"a*x; a=b; b=a":                "in terms of itself",
		"e*x; e=2":                     "e already has a meaning",
		"a*x; learn a=x":               "must be a number",
		"a*x+b; learn a=b, b=1":        "must be a number",
		"ones_like(x)":                 "does not depend on x",
		"x/(1-1)":                      "column 2: this divides by 0",
		"x/a; learn a=0":               "this divides by 0",
		"x*log(-1)":                    "column 3: log(-1) is NaN",
		"1e39*x":                       "too large for float32",
		"x*exp(100)":                   "not a finite float32",
		"x*softplus(x, 0)":             "column 3: softplus(0): beta must not be 0",
		"x*softmax(x)":                 "works along an axis",
		"softcap(0)":                   "in softcap: this divides by 0",
		"squareplus(-1)":               "b of squareplus must be positive",
		"snake(nan)":                   "must be a finite float32",

		"x" + strings.Repeat(" ", MaxFormulaLen):    fmt.Sprint("at most ", MaxFormulaLen, " bytes"),
		strings.Repeat("(", 500) + "x":              "at most 64 levels deep",
		strings.Repeat("-", 500) + "x":              "at most 64 levels deep",
		"x" + strings.Repeat("^x", MaxDepth+1):      "at most 64 levels deep",
		"x" + strings.Repeat("+x", MaxOperations+1): "at most 256 operations",
		"u40; u0=x" + doubling.String():             "at most 256 operations",
		"x" + learned.String():                      "at most 16 learned parameters",
		"c*c*x*c*c*c; c=a" + strings.Repeat("a", 500) + "; learn a" + strings.Repeat("a", 500) + "=1": "with its definitions written out",
	} {
		if f, err := ParseFormula(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s parses as %v, %v; want an error with %q", text, f, err, want)
		}
	}
}

func TestAFormulaAtTheLimitsParsesBack(t *testing.T) {
	for _, text := range []string{
		"x" + strings.Repeat("+x", MaxOperations),
		"x" + strings.Repeat("^x", MaxDepth),
		strings.Repeat("-(x+", MaxDepth/2) + "x" + strings.Repeat(")", MaxDepth/2),
		strings.Repeat("x^-(", MaxDepth/2-1) + "x+1" + strings.Repeat(")", MaxDepth/2-1),
	} {
		f, err := ParseFormula(text)
		if err == nil {
			_, err = ParseFormula(f.String())
		}
		if err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestEveryNamedFormulaParsesWithItsDefaults(t *testing.T) {
	for _, named := range NamedFormulas {
		byName, err := ParseFormula(named.Name)
		byText, textErr := ParseFormula(named.Text)
		if err != nil || textErr != nil || byName.String() != named.Name || byName.Text() != byText.Text() {
			t.Errorf("%s is %v, %v, and its text %v, %v", named.Name, byName, err, byText, textErr)
		}
	}
}

func TestEveryParameterOfTheCatalogueCanBeLearned(t *testing.T) {
	for _, a := range engine.Catalogue() {
		if len(a.Params) == 0 {
			continue
		}
		text := a.Name + "(x" + strings.Repeat(", a", len(a.Params)) + "); learn a=0.5"
		if f, err := ParseFormula(text); err != nil || len(f.Learned) != 1 {
			t.Errorf("%s parses as %v, %v", text, f, err)
		}
	}
}

func TestIsFormula(t *testing.T) {
	for text, want := range map[string]bool{"x": true, "2x": true, "0x": true, "softmax": false, "elu(0x1p-2)": false, "gelu('x')": false, "xielu": false} {
		if IsFormula(text) != want {
			t.Errorf("IsFormula(%q) = %v", text, !want)
		}
	}
}

func TestSplitKeepsDefinitionsTogether(t *testing.T) {
	got := Split("gelu,a*x+b*c; learn a=1, b=max(1,2), learn c=1,relu,max(x,0)")
	if want := []string{"gelu", "a*x+b*c; learn a=1, b=max(1,2), learn c=1", "relu", "max(x,0)"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
