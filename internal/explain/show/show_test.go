package show

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/spec"
)

func lookup(t *testing.T, text string) Page {
	t.Helper()
	a, err := explain.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return newPage(a)
}

var (
	withoutInput = strings.NewReplacer("(x, weight)", "", "(x)", "", "(x, ", "(", `"hidden_act": `, "", `"`, "")
	onnxOperator = regexp.MustCompile(`y = (\w+)`)
	onnxArgument = regexp.MustCompile(`(\w+) = (?:Constant<value_float = )?([-\d"][^,>]*)`)
)

// asSpec turns a target's code into the spec that names the same function.
func asSpec(prefix, code string) string {
	if prefix != "onnx" {
		return prefix + ":" + withoutInput.Replace(code)
	}
	var args []string
	for _, match := range onnxArgument.FindAllStringSubmatch(code, -1) {
		args = append(args, match[1]+"="+match[2])
	}
	return "onnx:" + onnxOperator.FindStringSubmatch(code)[1] + "(" + strings.Join(args, ",") + ")"
}

func TestLinesParseBackToTheSameFunction(t *testing.T) {
	specs := []string{
		"softmax(1)", "leaky_relu(0.2)", "leaky_relu(0.3)", "leaky_relu(0)", "elu(2)", "selu(1,2)", "swish(1.702)", "softplus(2)",
		"hardsigmoid(0.2)", "celu(0.5)", "hardtanh(0,6)", "hardtanh(0,2)", "hardtanh(-2,3)", "hardshrink(1e-5)", "softshrink(2)",
		"threshold(2,2)", "threshold(0.5,-3)",
		"softmax", "log_softmax",
	}
	for _, f := range properties.Catalogue() {
		specs = append(specs, f.String())
	}
	for _, text := range specs {
		page := lookup(t, text)
		for i, line := range page.Code[1:] {
			if line.Text == "" {
				continue
			}
			back := asSpec(targets[i].prefix, line.Text)
			if f, err := ogive.Parse(text); err == nil {
				if g, err := ogive.Parse(back); err != nil || !properties.Same(f, g) {
					t.Errorf("%s: %s reads as %v, %v", text, line.Text, g, err)
				}
				continue
			}
			want, _ := spec.Resolve(text, nil)
			if got, err := spec.Resolve(back, nil); err != nil || got.Name != want.Name || !slices.Equal(got.Params, want.Params) {
				t.Errorf("%s: %s reads as %v, %v", text, line.Text, got, err)
			}
		}
	}
}

func TestEveryFrameworksNameGetsItsLine(t *testing.T) {
	for i, target := range targets {
		for _, name := range target.framework().Spellings() {
			f, err := ogive.Parse(target.prefix + ":" + name)
			if err == nil && builtInCode(meanings(synonyms(f)))[i].Text == "" && f.Name() != "identity" {
				t.Errorf("%s has %s, but no line for %v", target.title, name, f)
			}
		}
	}
}

func TestLines(t *testing.T) {
	for text, want := range map[string][]string{
		"leaky_relu": {
			"ogive.LeakyReLU(dst, x, 0.01)", "torch.nn.LeakyReLU()", "torch.nn.functional.leaky_relu(x)",
			"keras.activations.leaky_relu(x, negative_slope=0.01)", "jax.nn.leaky_relu(x)", "y = LeakyRelu(x)", `"hidden_act": "leaky_relu"`,
		},
		"gelu_tanh": {
			"ogive.GELUTanh(dst, x)", "torch.nn.GELU(approximate='tanh')", "torch.nn.functional.gelu(x, approximate='tanh')",
			"keras.activations.gelu(x, approximate=True)", "jax.nn.gelu(x)", `y = Gelu<approximate = "tanh">(x)  # since opset 20`, `"hidden_act": "gelu_pytorch_tanh"`,
		},
		"selu(1.5,2)": {`ogive.Forward(ogive.MustParse("selu(1.5,2)"), dst, x)`, "", "", "", "", "y = Selu<alpha = 1.5, gamma = 2.0>(x)", ""},
		"relu6": {
			"ogive.ReLU6(dst, x)", "torch.nn.ReLU6()", "torch.nn.functional.relu6(x)", "keras.activations.relu6(x)", "jax.nn.relu6(x)",
			"min = Constant<value_float = 0.0>()\nmax = Constant<value_float = 6.0>()\ny = Clip(x, min, max)", `"hidden_act": "relu6"`,
		},
		"geglu": {
			`ogive.Gated(ogive.MustParse("gelu"), dst, gate, up)`, "torch.nn.GELU()(gate) * up", "torch.nn.functional.gelu(gate) * up",
			"keras.activations.gelu(gate) * up", "jax.nn.gelu(gate, approximate=False) * up",
			"opened = Gelu(gate)  # since opset 20\ny = Mul(opened, up)", `"hidden_act": "gelu"`,
		},
	} {
		for i, line := range lookup(t, text).Code {
			if line.Text != want[i] {
				t.Errorf("%s in %s: got %q, want %q", text, line.Target, line.Text, want[i])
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
		if got := namesakeWarnings(f); !slices.EqualFunc(got, want[f.Name()], strings.Contains) {
			t.Errorf("%v: got %q, want %q", f, got, want[f.Name()])
		}
	}
}

func TestSymbolsAreDefinedOnce(t *testing.T) {
	for name, d := range descriptions {
		if strings.Count(d.value+d.derivative, ", with ") > 1 {
			t.Errorf("%s: %s; %s", name, d.value, d.derivative)
		}
	}
}

func TestRangeAndMinimum(t *testing.T) {
	for text, want := range map[string][2]string{
		"sigmoid":        {"(0, 1)", "0, approached as x → -∞"},
		"relu6":          {"[0, 6]", "0 for x from -∞ to 0"},
		"silu":           {"[-0.27846, ∞)", "-0.27846 at x = -1.2785"},
		"selu":           {"(-1.7581, ∞)", "-1.7581, approached as x → -∞"},
		"log_sigmoid":    {"(-∞, 0)", "unbounded as x → -∞"},
		"threshold(1,5)": {"(1, ∞)", "1, approached as x → 1"},
		"threshold(1,0)": {"[0, ∞), less the values that it jumps over", "0 for x from -∞ to 1"},
	} {
		if got := facts(*lookup(t, text).Profile); got[0].text != want[0] || got[1].text != want[1] {
			t.Errorf("%s: got %v, want %q", text, got[:2], want)
		}
	}
}
