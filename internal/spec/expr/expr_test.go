package expr_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/spec"
	"github.com/ogive-go/ogive/internal/spec/expr"
)

// That the rewrites and derivatives are right in value is tested against the
// oracle, in internal/verify/contract. These tests pin down their form.

func parse(t *testing.T, text string) *expr.Formula {
	t.Helper()
	f, err := spec.ParseFormula(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return f
}

func TestSimplified(t *testing.T) {
	for text, want := range map[string]string{
		"2*(3*x) + (1 - 1)":                    "6*x",
		"x/4":                                  "0.25*x",
		"x/3":                                  "x/3",
		"x*x":                                  "x^2",
		"x^0.5 + x^-1":                         "sqrt(x) + 1/x",
		"e^x":                                  "exp(x)",
		"(x + 1e8) - 1e8":                      "x + 1e+08 - 1e+08",
		"(1e-20*x)*(1e-20*sin(x))":             "1e-20*x*1e-20*sin(x)",
		"log(1 + exp(3*x))":                    "softplus(3*x)",
		"log(exp(x) + 1)":                      "softplus(x)",
		"log(1 + x + x^2)":                     "log1p(x + x^2)",
		"log(1 + x^2 + (x - sin(x)))":          "log1p(x^2 + (x - sin(x)))",
		"log(1 - sigmoid(x))":                  "log_sigmoid(-x)",
		"log(2 + exp(x))":                      "where(x > 88, x, log(exp(x) + 2))",
		"log(1 + sin(x) + exp(x))":             "where(x > 88, x, log1p(sin(x) + exp(x)))",
		"log(exp(x) + x^9)":                    "log(exp(x) + x^9)",
		"log(exp(x) + exp(sin(x)))":            "max(x, sin(x)) + softplus(-abs(x - sin(x)))",
		"exp(x)*silu(exp(x))":                  "exp(x)*silu(exp(x))",
		"cosh(x) - 1":                          "2*sinh(0.5*x)^2",
		"exp(x)/(2 + exp(x))":                  "1/(2*exp(-x) + 1)",
		"x + exp(x) - 1":                       "x + expm1(x)",
		"2 - 2*exp(x)":                         "-2*expm1(x)",
		"a*exp(x) - a; learn a=1":              "a*expm1(x)",
		"3/(1 + exp(-sin(x)))":                 "3*sigmoid(sin(x))",
		"exp(x)/(1 + exp(x))":                  "sigmoid(x)",
		"exp(x)/(1 + exp(x))^2":                "sigmoid(x)*sigmoid(-x)",
		"(exp(2*x) - 1)/(exp(2*x) + 1)":        "tanh(x)",
		"(e^x - e^-x)/(e^x + e^-x)":            "tanh(x)",
		"2*sigmoid(2*x) - 1":                   "tanh(x)",
		"1 + erf(x)":                           "erfc(-x)",
		"1 - cos(x)":                           "2*sin(0.5*x)^2",
		"sigmoid(x)*cos(x)*x":                  "silu(x)*cos(x)",
		"where(1 > 2, x, sin(x))":              "sin(x)",
		"where(log(x) > 0, log(x), 0)":         "where(log(x) > 0, log(x), 0)",
		"clamp(x, min=a); learn a=0":           "max(x, a)",
		"clamp(sin(x), 0, 0.5)":                "hardtanh(sin(x), 0, 0.5)",
		"x*sigmoid(b*x); learn b=1":            "x*sigmoid(b*x)",
		"leaky_relu(x) + leaky_relu(x, 0.125)": "leaky_relu(x) + leaky_relu(x, 0.125)",
	} {
		if got := parse(t, text).Simplified().String(); got != want {
			t.Errorf("%s is simplified to %s, want %s", text, got, want)
		}
	}
}

func TestDerivative(t *testing.T) {
	for text, want := range map[string]string{
		"3*x + 1":                       "3",
		"sign(x)":                       "0",
		"x + sin(x)^2":                  "sin(2*x) + 1",
		"x + sin(a*x)^2/a; learn a=1":   "sin(2*a*x) + 1",
		"30*tanh(x/30)":                 "1/cosh(x/30)^2",
		"gelu(2*x)":                     "2*gelu'(2*x)",
		"where(x > 0, x^2, expm1(x)-x)": "where(x > 0, 2*x, expm1(x))",
		"max(x, 0)":                     "where(x > 0, 1, where(x < 0, 0, 0.5))",
		"log(1 + exp(x)) + x^3":         "sigmoid(x) + 3*x^2",
		"x/(x^2 + 1)":                   "(1 - 2*x/(x^2 + 1)*x)/(x^2 + 1)",
		"erf(x)":                        "2/sqrt(pi)*exp(-x^2)",
	} {
		if got := parse(t, text).Derivative().String(); got != want {
			t.Errorf("the derivative of %s is %s, want %s", text, got, want)
		}
	}
}

func TestAsActivation(t *testing.T) {
	for text, want := range map[string]string{
		"1*x + 0":                    "identity[]",
		"x*sigmoid(x)":               "silu[]",
		"x/(1 + exp(-x))":            "silu[]",
		"x*exp(x)/(1 + exp(x))":      "silu[]",
		"x/(1 + exp(2*x))*exp(2*x)":  "swish[2]",
		"x*sigmoid(1.702*x)":         "quick_gelu[]",
		"sigmoid(x*2)*x":             "swish[2]",
		"x*tanh(log(1 + exp(x)))":    "mish[]",
		"0.5*x*(1 + erf(x/sqrt(2)))": "gelu[]",
		"0.5*x*(1 + tanh(sqrt(2/pi)*(x + 0.044715*x^3)))": "gelu_tanh[]",
		"x/2*(1 + tanh(sqrt(2/pi)*x*(1 + 0.044715*x*x)))": "gelu_tanh[]",
		"x*relu6(x + 3)/6":                  "hardswish[]",
		"clamp(x + 3, 0, 6)/6":              "hardsigmoid[]",
		"x/(1 + abs(x))":                    "softsign[]",
		"x - tanh(x)":                       "tanhshrink[]",
		"relu(x)*relu(x)":                   "relu2[]",
		"clamp(x, min=0)":                   "relu[]",
		"where(x > 0, x, 0.2*x)":            "leaky_relu[0.2]",
		"where(x <= 0, exp(x) - 1, x)":      "elu[1]",
		"1.5*where(x > 0, x, 2*expm1(x))":   "selu[2 1.5]",
		"log(1 + exp(3*x))/3":               "softplus[3]",
		"-log(1 + exp(-x))":                 "log_sigmoid[]",
		"max(x, 0)":                         "", // its derivative at 0 is ½
		"where(x >= 0, x, 0)":               "", // and this one's is 1
		"x*(1 + erf(x/1.4142))/2":           "",
		"softplus(3*x + sin(x))/3":          "",
		"x*sigmoid(x + 1)":                  "",
		"x*sigmoid(1.5957691216057308*x^2)": "",
	} {
		got := ""
		if name, params, ok := expr.AsActivation(expr.NewBuilder(nil).Simplify(parse(t, text).Root)); ok {
			got = fmt.Sprintf("%s%v", name, params)
		}
		if got != want {
			t.Errorf("%s is %q of the catalogue, want %q", text, got, want)
		}
	}
}

func TestNestedRewritesAreNotPrintable(t *testing.T) {
	for depth, want := range map[int]bool{2: true, 20: false} {
		f := parse(t, strings.Repeat("log(2 + exp(", depth)+"x"+strings.Repeat("))", depth))
		if got := f.Simplified().IsPrintable(); got != want {
			t.Errorf("at depth %d, IsPrintable is %v", depth, got)
		}
	}
}

// A rewrite that gives back what it was given overflows the stack. The shapes here are those that the rules look for.
func TestRewritingEnds(t *testing.T) {
	shapes := strings.Fields("U exp(U) exp(-U) expm1(U) silu(U) silu(-U) quick_gelu(U) swish(U,2) sigmoid(U) sigmoid(-U) tanh(U) " +
		"sin(U) cos(U) sinh(U) cosh(U) (1+exp(U)) (2+exp(U)) (1+exp(U))^2 (1+abs(U)) 1")
	for _, inner := range []string{"x", "exp(x)", "expm1(x)"} {
		for _, left := range shapes {
			for _, right := range shapes {
				text := fmt.Sprintf("%s*%s + %[1]s/%[2]s*U + log(%[1]s + %[2]s)", left, right)
				f := parse(t, strings.ReplaceAll(text, "U", inner))
				if !f.Simplified().IsPrintable() || !f.Derivative().IsPrintable() {
					t.Errorf("%v grows beyond %d nodes", f, expr.MaxPrinted)
				}
			}
		}
	}
}
