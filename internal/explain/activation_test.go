package explain

import (
	"strings"
	"testing"

	"github.com/ogive-go/ogive"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]Activation{
		"jax:gelu":              {Elementwise, "gelu_tanh", ogive.MustParse("gelu_tanh"), 0},
		"softmax":               {Softmax, "softmax", ogive.MustParse("sigmoid"), -1},
		"torch:LogSoftmax(1)":   {LogSoftmax, "log_softmax", ogive.MustParse("log_sigmoid"), 1},
		"F.softmax(x, dim=1)":   {Softmax, "softmax", ogive.MustParse("sigmoid"), 1},
		"F.prelu(x, weight)":    {PReLU, "prelu(0.25)", ogive.MustParse("leaky_relu(0.25)"), 0},
		"prelu":                 {PReLU, "prelu(0.25)", ogive.MustParse("leaky_relu(0.25)"), 0},
		"prelu(0.1)":            {PReLU, "prelu(0.1)", ogive.MustParse("leaky_relu(0.1)"), 0},
		"torch:PReLU(init=0.5)": {PReLU, "prelu(0.5)", ogive.MustParse("leaky_relu(0.5)"), 0},
		"keras:PReLU":           {PReLU, "prelu(0)", ogive.MustParse("leaky_relu(0)"), 0},
		"SwiGLU":                {Gated, "swiglu", ogive.MustParse("silu"), 0},
		"ge_glu":                {Gated, "geglu", ogive.MustParse("gelu"), 0},
		"torch.nn.GLU":          {Gated, "glu", ogive.MustParse("sigmoid"), 0},
	} {
		if got, err := Parse(text); err != nil || got != want {
			t.Errorf("%s: got %+v, %v; want %+v", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"softmax(0.5)": "not an axis", "torch:PReLU(3)": "initial slope", "gleu": "gelu", "softmax(x+1)": "along an axis", "prelu(x-1)": "initial slope",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestAGateTakesAnySpec(t *testing.T) {
	for text, want := range map[string]string{
		"gated(mish)": "gated(mish)", " GLU( Mish )": "gated(mish)", "gated(torch:SiLU)": "swiglu", "glu(prelu)": "gated(prelu)",
		"gated(leaky_relu(0.2))": "gated(leaky_relu(0.2))", "glu(dim=-1)": "glu",
	} {
		if a, err := Parse(text); err != nil || a.Kind != Gated || a.Name != want {
			t.Errorf("%s: got %q, %v; want %s", text, a.Name, err, want)
		}
	}
	all, err := ParseAll([]string{"gated(a*tanh(b*x); learn a=1, b=2),relu", "gated(a*tanh(b*x)); learn a=1, b=2"})
	if err != nil || len(all) != 3 || all[0].Name != all[2].Name || len(all[0].Func.Learned()) != 2 {
		t.Fatalf("got %v, %v", all, err)
	}
	if again, err := Parse(all[0].Name); err != nil || again.Name != all[0].Name {
		t.Errorf("%s reads back as %s, %v", all[0].Name, again.Name, err)
	}
}
