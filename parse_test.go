package ogive_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/spec"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

func TestParseMeanings(t *testing.T) {
	for _, c := range []struct {
		name   string
		params []float64
		specs  string // separated by " | "
	}{
		{"identity", nil, "linear | torch:Identity | keras:linear | jax:identity | onnx:Identity | onnx:Clip | hf:linear"},
		{"sigmoid", nil, "expit | 'sigmoid' | torch:Sigmoid | torch.special.expit | keras:sigmoid | jax:sigmoid | onnx:Sigmoid | hf:sigmoid"},
		{"tanh", nil, "torch:Tanh | keras:tanh | jax:tanh | onnx:Tanh | hf:tanh"},
		{"relu", nil, "ReLU() | ReLU(True) | ReLU(inplace=True) | torch:relu_ | torch:ReLU(True) | keras:relu | keras:ReLU | keras:RELU | " +
			"keras:ReLU(max_value=None) | jax:relu | onnx:Relu | onnx:Clip(0) | hf:relu"},
		{"leaky_relu", []float64{0.01}, "LeakyReLU | leaky-relu | Leaky ReLU | tf.keras.layers.LeakyReLU(0.01) | torch:LeakyReLU | torch:leakyrelu | jax:leaky_relu | onnx:LeakyRelu | " +
			"hf:leaky_relu | LeakyReLU(inplace=True)"},
		{"leaky_relu", []float64{0.2}, "leaky_relu(0.2) | leaky_relu( slope = .2 ) | LeakyReLU(negative_slope=0.2) | leaky_relu(alpha=2e-1) | " +
			"torch:LeakyReLU(negative_slope=0.2, inplace=True) | keras:leaky_relu | KERAS:leaky_relu | keras:LeakyReLU(alpha=0.2) | " +
			"keras:relu(0.2) | keras:ReLU(None, 0.2) | onnx:LeakyRelu(alpha=0.2) | LeakyReLU(0.2, True) | keras.ops.leaky_relu"},
		{"leaky_relu", []float64{0.3}, "keras:LeakyReLU | keras:LeakyReLU() | keras.layers.LeakyReLU | keras:leaky_relu(0.3)"},
		{"elu", []float64{1}, "torch:ELU | keras:elu | keras:ELU | jax:elu | onnx:Elu"},
		{"elu", []float64{2}, "elu(2) | ELU(alpha=2.0) | torch:elu(2) | keras:ELU(alpha=2) | jax:elu(alpha=2) | onnx:Elu(alpha=2)"},
		{"selu", nil, "torch:SELU | keras:selu | jax:selu | onnx:Selu"},
		{"selu", []float64{2, 3}, "selu(scale=3,alpha=2) | onnx:Selu(gamma=3, alpha=2) | Selu(2, gamma=3)"},
		{"gelu", nil, "GELU | x·Φ(x) | x/2*(1 + erf(x/√2)) | gelu(approximate='none') | gelu(approximate=False) | torch:gelu | nn.GELU() | F.gelu | keras:gelu | " +
			"jax:gelu(approximate=False) | onnx:Gelu | hf:gelu | hf:gelu_python | gelu_python"},
		{"gelu_tanh", nil, `gelu(approximate='tanh') | GELU(approximate="tanh") | gelu(approximate=tanh) | gelu(approximate=True) | ` +
			"torch:GELU('tanh') | torch.nn.functional.gelu(approximate='tanh') | keras:gelu(approximate=True) | keras:ops.gelu | " +
			"keras.ops.nn.gelu | jax:gelu | jax.nn.gelu | onnx:Gelu(approximate='tanh') | gelu_new | hf:gelu_new | hf:gelu_fast | " +
			"hf:gelu_accurate | hf:gelu_pytorch_tanh | hf:gelu_python_tanh"},
		{"silu", nil, "torch:SiLU | keras:silu | keras:swish | jax:silu | jax:swish | hf:silu | hf:swish"},
		{"swish", []float64{1}, "swish | onnx:Swish"},
		{"swish", []float64{2}, "swish(beta=2) | swish(alpha=2) | onnx:Swish(alpha=2)"},
		{"mish", nil, "torch:Mish | keras:mish | jax:mish | onnx:Mish | hf:mish"},
		{"softplus", []float64{1}, "Softplus(beta=1.0, threshold=20.0) | torch:Softplus | keras:softplus | jax:softplus | onnx:Softplus"},
		{"softplus", []float64{2}, "softplus(2) | torch:softplus(2, 50)"},
		{"hardswish", nil, "hard_silu | torch:Hardswish | keras:hard_silu | keras:hard_swish | jax:hard_silu | jax:hard_swish | " +
			"onnx:HardSwish | hf:hardswish"},
		{"hardsigmoid", []float64{1.0 / 6, 0.5}, "HardSigmoid | torch:Hardsigmoid | keras:hard_sigmoid | jax:hard_sigmoid"},
		{"hardsigmoid", []float64{0.2, 0.5}, "hardsigmoid(0.2) | onnx:HardSigmoid"},
		{"hardsigmoid", []float64{0.2, 0.6}, "onnx:HardSigmoid(beta=0.6) | HardSigmoid(alpha=0.2, beta=0.6)"},
		{"relu6", nil, "torch:ReLU6 | keras:relu6 | keras:ReLU(6) | relu(max_value=6) | jax:relu6 | onnx:Clip(0,6) | hf:relu6"},
		{"quick_gelu", nil, "QuickGELU | hf:quick_gelu"},
		{"relu2", nil, "hf:relu2"},
		{"celu", []float64{2}, "torch:CELU(2) | keras:celu(alpha=2) | jax:celu(2) | onnx:Celu(alpha=2)"},
		{"hardtanh", []float64{-1, 1}, "torch:Hardtanh | keras:hard_tanh | jax:hard_tanh | onnx:Clip(min=-1, max=1)"},
		{"hardtanh", []float64{-1, 2}, "hardtanh(max=2) | Hardtanh(min_val=-1.0, max_val=2.0) | torch:Hardtanh(max_value=2)"},
		{"hardtanh", []float64{0, 2}, "keras:ReLU(2) | keras:relu(max_value=2) | keras:relu(0, 2)"},
		{"log_sigmoid", nil, "logsigmoid | torch:LogSigmoid | keras:log_sigmoid | jax:log_sigmoid"},
		{"softsign", nil, "torch:Softsign | keras:softsign | jax:soft_sign | onnx:Softsign"},
		{"hardshrink", []float64{0.5}, "torch:Hardshrink | keras:hard_shrink | onnx:Shrink"},
		{"hardshrink", []float64{1}, "hardshrink(lambda=1) | hardshrink(lambd=1) | keras:hard_shrink(threshold=1) | onnx:Shrink(lambd=1)"},
		{"softshrink", []float64{0.5}, "torch:Softshrink | keras:soft_shrink | onnx:Shrink(bias=0.5)"},
		{"tanhshrink", nil, "torch:Tanhshrink | keras:tanh_shrink"},
		{"threshold", []float64{1, 0}, "threshold(1,0) | onnx:ThresholdedRelu | ThresholdedReLU | keras:relu(threshold=1)"},
		{"threshold", []float64{2, 2}, "torch:Threshold(2, value=2) | keras:threshold(2, default_value=2) | onnx:Clip(min=2)"},
	} {
		want, err := ogive.New(c.name, c.params...)
		if err != nil {
			t.Fatal(err)
		}
		for text := range strings.SplitSeq(c.specs+" | "+want.String(), " | ") {
			if got, err := ogive.Parse(text); err != nil || got != want {
				t.Errorf("Parse(%q) = %v, %v; want %v", text, got, err, want)
			}
		}
	}
}

var badSpecs = map[string]string{
	"":                         "name is missing",
	"hf:":                      "name is missing",
	":gelu":                    "framework before the colon",
	"tf:gelu":                  `unknown framework "tf"`,
	"gelu,relu":                "not a list",
	"elu(1":                    "parentheses",
	"elu(1)y":                  "parentheses",
	"elu((1))":                 "parentheses",
	"elu(1,)":                  "value is missing",
	"elu(=1)":                  "name is missing",
	"elu(one)":                 "alpha must be a number",
	"elu('1')":                 "alpha must be a number",
	"elu(1,2)":                 "too many parameters for elu(alpha=1)",
	"elu(1,alpha=2)":           "alpha is given twice",
	"elu(beta=1)":              `no parameter "beta"`,
	"hardtanh(min=0,1)":        "need names too",
	"threshold(1)":             "value is missing",
	"relu(6)":                  "relu takes no parameters",
	"torch:relu(6)":            "must be True or False",
	"hf:leaky_relu(0.2)":       "takes no parameters",
	"torch:LeakyReLU(alpha=1)": `no parameter "alpha"`,
	"keras:selu(1,1)":          "takes no parameters",
	strings.Repeat("x", 1000):  "at most 256 bytes",

	"elu(nan)":         "alpha",
	"elu(1e999)":       "alpha",
	"softplus(0)":      "beta",
	"hardtanh(1,-1)":   "min",
	"onnx:Clip(max=1)": "min must be a number",

	"gleu":           "nearest names are gelu,",
	"leaky":          "nearest names are leaky_relu,",
	"gelu_nwe":       "nearest names are gelu_new,",
	"torch:gelu_new": "PyTorch has no activation of this name",
	"jax:hardshrink": "JAX has no activation of this name",

	"keras:leakyrelu":       "keras:leaky_relu for the function",
	"keras:Leaky_ReLU(0.1)": "keras:leaky_relu for the function",
	"keras:RELU(2)":         "differ",

	"torch:RReLU(0.1,0.3)":         "outside the catalogue",
	"keras:sparsemax":              "outside the catalogue",
	"torch:Linear":                 "outside the catalogue",
	"gelu(approximate='sigmoid')":  "outside the catalogue",
	"jax:gelu(approximate='none')": "must be True or False",
	"softplus(threshold=5)":        "outside the catalogue",
	"keras:relu(0.1, 6)":           "outside the catalogue",
	"keras:ReLU(0, 6)":             "outside the catalogue",
	"onnx:Shrink(bias=0.1)":        "outside the catalogue",

	"softmax":                 "along an axis",
	"torch:LogSoftmax(dim=1)": "along an axis",
	"hf:prelu":                "learns its slopes",
	"swiglu":                  "two inputs",
}

func TestParseErrors(t *testing.T) {
	for text, want := range badSpecs {
		f, err := ogive.Parse(text)
		if err == nil || !strings.Contains(strings.TrimPrefix(err.Error(), fmt.Sprintf("ogive: %q", text)), want) {
			t.Errorf("Parse(%q) = %v, %v; want an error with %q", text, f, err, want)
		}
	}
}

func TestEveryFrameworkNameParses(t *testing.T) {
	for _, framework := range spec.Frameworks {
		for _, name := range framework.Spellings() {
			text := framework.Prefix + ":" + name
			if strings.EqualFold(name, "threshold") {
				text += "(1,2)"
			}
			if _, err := ogive.Parse(text); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestParseList(t *testing.T) {
	got, err := ogive.ParseList("gelu, hardtanh(0,1),jax:gelu")
	want := []ogive.Func{ogive.MustParse("gelu"), ogive.MustParse("hardtanh(0,1)"), ogive.MustParse("gelu_tanh")}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	for _, list := range []string{"", "gelu,", "gelu,,relu", "gelu,nope", "elu(1,relu"} {
		if got, err := ogive.ParseList(list); err == nil {
			t.Errorf("ParseList(%q) = %v, want an error", list, got)
		}
	}
}

func TestMustParsePanics(t *testing.T) {
	defer func() {
		if message, _ := recover().(string); !strings.HasPrefix(message, "ogive: ") {
			t.Errorf("recovered %q", message)
		}
	}()
	ogive.MustParse("nope")
}

func TestUnmarshalTextKeepsValueOnError(t *testing.T) {
	f := ogive.MustParse("mish")
	if err := f.UnmarshalText([]byte("nope")); err == nil || f.Name() != "mish" {
		t.Errorf("got %v, %v", f, err)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range append(ogive.Names(), "keras:ReLU(None, 0.2)", "gelu(approximate='tanh')", "threshold(-0,1e-320)", "gelu(approximate=a\nb)", "elu(a\x1bb=1)", "elu(a\rb)") {
		f.Add(text)
	}
	for text := range badSpecs {
		f.Add(text)
	}
	for _, text := range []string{
		"where(x > 0, x², expm1(x) − x/2)", "x + sin(a*x)**2/a; learn a=1, b=2", "u*F.leaky_relu(u, 1e-2); u=-x.abs()", "nn.ELU(alpha=2)(x)",
		"2*snake(x, 2)*xielu(x)", "np.clip(jax:gelu(x), None, 0x1p2)^-pi", "log(1 + e^x)/(1 + exp(-x))^2", "star_relu(bias=0)", "hardtanh(x, a, x); learn a=-1",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var got ogive.Func
		var err error
		testkit.Bounded(t, 4<<20+100*len(text), func() { got, err = ogive.Parse(text) })
		if err != nil {
			if !strings.HasPrefix(err.Error(), "ogive: ") || strings.ContainsFunc(err.Error(), unicode.IsControl) {
				t.Errorf("Parse(%q): the error %q is not one plain line that starts ogive:", text, err)
			}
		} else if again, err := ogive.Parse(got.String()); err != nil || again != got {
			t.Errorf("Parse(%q) = %v, which parses as %v, %v", text, got, again, err)
		} else {
			x := []float32{0, -2.5, float32(math.NaN())}
			ogive.Forward(got, x, x)
			ogive.Backward(got, x, x, x)
			if !math.IsNaN(float64(x[2])) {
				t.Errorf("%v makes %v of NaN", got, x[2])
			}
		}
	})
}

func ExampleParse() {
	for _, text := range []string{"torch:gelu", "jax:gelu", "keras:LeakyReLU", "x/(1 + exp(-x))", "c*tanh(x/c); c=30", "2x"} {
		if f, err := ogive.Parse(text); err != nil {
			fmt.Println(err)
		} else {
			fmt.Println(text, "is", f)
		}
	}
	// Output:
	// torch:gelu is gelu
	// jax:gelu is gelu_tanh
	// keras:LeakyReLU is leaky_relu(0.3)
	// x/(1 + exp(-x)) is silu
	// c*tanh(x/c); c=30 is 30*tanh(x/30)
	// ogive: "2x": column 2: an operator is missing: for a product, write 2*x
}

func ExampleFunc_UnmarshalText() {
	var config struct {
		Activation ogive.Func `json:"hidden_act"`
	}
	err := json.Unmarshal([]byte(`{"hidden_act": "gelu_new"}`), &config)
	fmt.Println(config.Activation, err)
	// Output: gelu_tanh <nil>
}
