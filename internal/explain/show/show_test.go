package show

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain"
)

func lookup(t *testing.T, text string) Page {
	t.Helper()
	a, err := explain.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return newPage(a)
}

func TestCode(t *testing.T) {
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
			"activated = Gelu(gate)  # since opset 20\ny = Mul(activated, up)", `"hidden_act": "gelu"`,
		},
	} {
		for i, line := range lookup(t, text).Code {
			if line.Text != want[i] {
				t.Errorf("%s in %s: got %q, want %q", text, line.Target, line.Text, want[i])
			}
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
		"threshold(1,0)": {"[0, ∞), except the values that it jumps over", "0 for x from -∞ to 1"},
	} {
		if got := facts(*lookup(t, text).Profile); got[0].text != want[0] || got[1].text != want[1] {
			t.Errorf("%s: got %v, want %q", text, got[:2], want)
		}
	}
}

func TestFormulaPages(t *testing.T) {
	if testing.Short() {
		t.Skip("measuring errors against the oracle is slow")
	}
	for text, wants := range map[string][]string{
		"x*sin(x)":            {"Derivative sin(x) + x*cos(x)", "it oscillates", "Not finite nowhere", "return x*torch.sin(x)"},
		"log(x)":              {"Undefined for x < 0", "Gain none", "the value for x ≤ 0"},
		"exp(x)":              {"the value and the derivative for x ≥ 88.723"},
		"1/(x - 2)":           {"it has a pole at x = 2", "the value and the derivative for x = 2"},
		"x + log(1 + exp(x))": {"ogive computes it as x + softplus(x)"},
		"snake":               {"learn alpha=1", "Ziyin", "snake(alpha=2)", "class Activation(keras.layers.Layer)"},
		"squareplus":          {"built in as", "jax.nn.squareplus(x)"},
		"sqrt(-1 - x^2)":      {"Undefined for every x Go:"},
		"abs(x)":              {"C⁰: its derivative is not continuous at x = 0", "Error of f none was found"},
	} {
		var out strings.Builder
		if err := (Report{Pages: []Page{lookup(t, text)}}).WriteText(&out); err != nil {
			t.Fatal(err)
		}
		got := strings.Join(strings.Fields(out.String()), " ")
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %q:\n%s", text, want, &out)
			}
		}
	}
}

func TestAccuracyShowsCancellation(t *testing.T) {
	if testing.Short() {
		t.Skip("measuring errors against the oracle is slow")
	}
	if good := lookup(t, "x*tanh(x)").ValueAccuracy; good.Float32.ULP < 0.5 || good.Float32.ULP > 5 || good.Float64.ULP > 5 {
		t.Errorf("x*tanh(x): %+v", good)
	}
	if bad := lookup(t, "x - sin(x)").ValueAccuracy; bad.Float32.ULP < 1e6 || bad.Float64.ULP < 1e6 || bad.Float32.Absolute > 1e-6 {
		t.Errorf("x - sin(x): %+v", bad)
	}
}

func BenchmarkFormulaPage(b *testing.B) {
	for _, terms := range []int{1, 33} {
		text := "x"
		for k := range terms {
			text += fmt.Sprintf(" + sin(%d*x)", k+2)
		}
		b.Run(fmt.Sprint(terms, " sines"), func(b *testing.B) {
			for b.Loop() {
				formulaPage(ogive.MustParse(text))
			}
		})
	}
}
