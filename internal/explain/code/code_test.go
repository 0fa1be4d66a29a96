package code

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/spec"
)

// testdata/check.py runs the printed code in the frameworks themselves.

// catalogueVariants returns the catalogue with its default parameters, and with others.
func catalogueVariants() []ogive.Func {
	funcs := properties.Catalogue()
	for text := range strings.FieldsSeq(`leaky_relu(0.2) leaky_relu(0.3) leaky_relu(0) elu(2) selu(1,2) swish(1.702) swish(-2)
		softplus(2) hardsigmoid(0.2) celu(0.5) hardtanh(0,6) hardtanh(0,2) hardtanh(-2,3) hardshrink(1e-5) softshrink(2)
		threshold(2,2) threshold(0.5,-3)`) {
		funcs = append(funcs, ogive.MustParse(text))
	}
	return funcs
}

var (
	onnxOperator = regexp.MustCompile(`y = (\w+)`)
	onnxArgument = regexp.MustCompile(`(\w+) = (?:Constant<value_float = )?([-\d"][^,>]*)`)
)

// asSpec turns a target's code into a spec. Python needs no change.
func asSpec(t target, code string) string {
	switch t.prefix {
	case "hf":
		return "hf:" + strings.Trim(strings.TrimPrefix(code, `"hidden_act": `), `"`)
	case "onnx":
		var args []string
		for _, match := range onnxArgument.FindAllStringSubmatch(code, -1) {
			args = append(args, match[1]+"="+match[2])
		}
		return "onnx:" + onnxOperator.FindStringSubmatch(code)[1] + "(" + strings.Join(args, ",") + ")"
	}
	return code
}

func TestBuiltInCodeParsesBack(t *testing.T) {
	funcs := catalogueVariants()
	for _, named := range spec.NamedFormulas {
		funcs = append(funcs, ogive.MustParse(named.Name))
	}
	for _, f := range funcs {
		for i, snippet := range BuiltIn(f) {
			if snippet.Text == "" {
				continue
			}
			for _, text := range []string{snippet.Text, strings.Replace(snippet.Text, "torch.nn.functional.", "F.", 1)} {
				if g, err := ogive.Parse(asSpec(targets[i], text)); err != nil || !properties.Same(f, g) {
					t.Errorf("%v: %s reads as %v, %v", f, text, g, err)
				}
			}
		}
	}
}

func TestEveryFrameworksNameHasCode(t *testing.T) {
	for i, target := range targets {
		for _, name := range target.framework().Spellings() {
			f, err := ogive.Parse(target.prefix + ":" + name)
			if err == nil && BuiltIn(f)[i].Text == "" && f.Name() != "identity" {
				t.Errorf("%s has %s, but no code for %v", target.title, name, f)
			}
		}
	}
}

func TestWarnings(t *testing.T) {
	want := map[string][]string{
		"gelu":        {"jax.nn.gelu mean gelu_tanh"},
		"gelu_tanh":   {"torch.nn.GELU"},
		"leaky_relu":  {"keras.ops.leaky_relu mean leaky_relu(0.2)", "keras.layers.LeakyReLU means leaky_relu(0.3)"},
		"hardsigmoid": {"ONNX's HardSigmoid means hardsigmoid(0.2,0.5)"},
	}
	for _, f := range properties.Catalogue() {
		if got := Warnings(f); !slices.EqualFunc(got, want[f.Name()], strings.Contains) {
			t.Errorf("%v: got %q, want %q", f, got, want[f.Name()])
		}
	}
}

// The Python for a formula with no temporary variables is itself a formula.
func TestEveryActivationCanBeInAFormula(t *testing.T) {
	for _, atom := range catalogueVariants() {
		name, params, _ := strings.Cut(strings.TrimSuffix(atom.String(), ")"), "(")
		f := ogive.MustParse("0.5 + " + name + "(" + strings.TrimSuffix("x,"+params, ",") + ")")
		for _, snippet := range Formula(f)[1:] {
			_, result, _ := strings.Cut(snippet.Text, "return ")
			g, err := ogive.Parse(strings.NewReplacer("ops.clip", "clamp", "ops.", "").Replace(result))
			if value, _ := properties.Gaps(f, g); err != nil || value.Value > 1e-9 {
				t.Errorf("%v in %s: %s reads as %v, %v", f, snippet.Target, result, g, err)
			}
		}
	}
}

func TestPyTorch(t *testing.T) {
	for text, want := range map[string]string{
		"-x^2/sqrt(4) + max(x, 0.5)": `
def activation(x):
    return -x**2/2 + torch.maximum(x, x.new_tensor(0.5))`,
		"x + log(1 + exp(x))": `
def activation(x):
    return x + torch.nn.functional.softplus(x)`,
		"where(x > 0, sqrt(lambda*x), x); learn lambda=2": `
class Activation(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.lambda_ = torch.nn.Parameter(torch.tensor(2.0))

    def forward(self, x):
        mask1 = x > 0  # below, it keeps NaN from the unused branch out of the gradient
        p2 = torch.where(mask1, self.lambda_, 1.0)
        x3 = torch.where(mask1, x, 1.0)
        return torch.where(mask1, torch.sqrt(p2*x3), x)`,
	} {
		if got := Formula(ogive.MustParse(text))[1].Text; got != "import torch\n"+want {
			t.Errorf("%s: got\n%s\nwant%s", text, got, want)
		}
	}
}
