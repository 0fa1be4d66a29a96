package properties

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/render/console"
)

// summarise writes a shape as: range, smoothness and its first breaks, tails, largest |f′|, and flags.
func summarise(s Shape) string {
	parts := []string{s.Range(4), s.Smoothness.ASCII()}
	for _, b := range NearestToZero(s.Breaks, 3, func(b Break) float64 { return math.Abs(b.X) }) {
		parts = append(parts, "@"+console.Number(b.X, 4))
	}
	parts = append(parts, string(s.Left.Saturation), string(s.Right.Saturation), console.Number(s.Steepest.Value, 4))
	if s.Monotonic {
		parts = append(parts, "monotonic")
	}
	if s.CanDie {
		parts = append(parts, "dies")
	}
	if len(s.Undefined) > 0 {
		parts = append(parts, "undefined for "+DescribeInputs(s.Undefined[:1]))
	}
	return strings.Join(parts, " ")
}

// Each expected shape was worked out from the formula, not recorded from the code.
func TestFormulaShapes(t *testing.T) {
	for text, want := range map[string]string{
		// Smooth
		"30*tanh(x/30)":             "(-30, 30) Cinf soft soft 1 monotonic",
		"1e-9*atan(x)":              "(-1.571e-9, 1.571e-9) Cinf soft soft 1e-9 monotonic",
		"x/sqrt(1 + x^2)":           "(-1, 1) Cinf soft soft 1 monotonic",
		"(x + sqrt(x^2 + 4))/2":     "(0, ∞) Cinf soft none 1 monotonic",
		"exp(-x^2)":                 "(0, 1] Cinf soft soft 0.8578",
		"x^2*exp(-x^2)":             "[0, 0.3679] Cinf soft soft 0.5872",
		"-x^2":                      "(-∞, 0] Cinf none none ∞",
		"exp(x)":                    "(0, ∞) Cinf soft none ∞ monotonic",
		"asinh(x)":                  "(-∞, ∞) Cinf soft soft 1 monotonic",
		"exp(2*x)/(3 + exp(x)^2)":   "(0, 1) Cinf soft soft 0.5 monotonic",
		"max(x, softplus(x)) + 0.5": "(0.5, ∞) Cinf soft none 1 monotonic",
		"tanh(1e6*x)":               "(-1, 1) Cinf soft soft 1e6 monotonic",
		"0*x + 2":                   "[2, 2] Cinf hard hard 0 monotonic dies",

		"squareplus": "(0, ∞) Cinf soft none 1 monotonic",

		// Periodic
		"sin(x)":       "[-1, 1] Cinf none none 1",
		"x + sin(x)^2": "(-∞, ∞) Cinf none none 2 monotonic",
		"x*sin(x)":     "(-∞, ∞) Cinf none none ∞",
		"sinc(x)":      "[-0.2172, 1] Cinf soft soft 1.37",
		"abs(sin(x))":  "[0, 1] C0 @-3.142 @0 @3.142 none none 1",
		"relu(sin(x))": "[0, 1] C0 @-3.142 @0 @3.142 none none 1 dies",

		// Corners and jumps
		"max(x, sigmoid(x))":            "(0, ∞) C0 @0.659 soft none 1 monotonic",
		"abs(x - 0.3)":                  "[0, ∞) C0 @0.3 none none 1",
		"sqrt((x - 0.3)^2)":             "[0, ∞) C0 @0.3 none none 1",
		"abs(x)*exp(-abs(x))":           "[0, 0.3679] C0 @0 soft soft 1",
		"clamp(x + 1, 0, 2)/2":          "[0, 1] C0 @-1 @1 hard hard 0.5 monotonic dies",
		"min(x, 1000) + 1":              "(-∞, 1001] C0 @1000 none hard 1 monotonic dies",
		"0.5*relu(x)^2 - 1":             "[-1, ∞) C1 @0 hard none ∞ monotonic dies",
		"relu(x)^3":                     "[0, ∞) C2 @0 hard none ∞ monotonic dies",
		"abs(x)^1.5":                    "[0, ∞) C1 @0 none none ∞",
		"sign(x)*sqrt(abs(x))":          "(-∞, ∞) C0 @0 soft soft ∞ monotonic",
		"sign(x)":                       "[-1, 1] discontinuous @0 hard hard 0 monotonic dies",
		"where(x > 1, x + 1, tanh(x))":  "(-1, ∞) discontinuous @1 soft none 1 monotonic",
		"where(x < 1, exp(x), exp(-x))": "(0, 2.718) discontinuous @1 soft soft 2.718",

		// Poles, and gaps in the domain
		"1/x":                "(-∞, ∞) discontinuous @0 soft soft ∞",
		"1/(x - 0.3)^2":      "(0, ∞) discontinuous @0.3 soft soft ∞",
		"sin(x)/cos(x)":      "(-∞, ∞) discontinuous @-4.712 @-1.571 @1.571 none none ∞",
		"log(abs(x) + 1e-8)": "[-18.42, ∞) C0 @0 soft soft 1e8",
		"sin(x)/x":           "[-0.2172, 1) C2 @0 soft soft 0.4362 undefined for x = 0",
		"log(x)":             "(-∞, ∞) Cinf @0 undefined soft ∞ monotonic undefined for x < 0",
		"log1mexp":           "(-∞, 0) Cinf @0 undefined soft ∞ monotonic undefined for x < 0",
		"exp(1/x)":           "(0, ∞) discontinuous @0 soft soft ∞",
		"x^x":                "[0.6922, ∞) Cinf @0 undefined none ∞ undefined for x < 0",
		"(1 + 1/x)^x":        "[1, ∞) Cinf @-1 @0 soft soft ∞ undefined for -1 < x < 0",
		"sqrt(x)":            "[0, ∞) Cinf @0 undefined soft ∞ monotonic undefined for x < 0",
		"sqrt(1 - x^2)":      "[0, 1] Cinf @-1 @1 undefined undefined ∞ undefined for x < -1",
		"sqrt(-1 - x^2)":     "empty Cinf undefined undefined - monotonic undefined for every x",
	} {
		if got := summarise(Describe(ogive.MustParse(text))); got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}

// Doubling makes a formula of a catalogue function, and changes only its scale.
func TestFormulasAgreeWithTheCatalogue(t *testing.T) {
	for _, f := range Catalogue() {
		name, params, _ := strings.Cut(strings.TrimSuffix(f.String(), ")"), "(")
		doubled := ogive.MustParse("2*" + name + "(" + strings.TrimSuffix("x,"+params, ",") + ")")
		want := Describe(f)
		want.Min.Value, want.Max.Value, want.Steepest.Value = 2*want.Min.Value, 2*want.Max.Value, 2*want.Steepest.Value
		if got := summarise(Describe(doubled)); got != summarise(want) || !near(2*Gain(doubled), Gain(f), 1e-10) {
			t.Errorf("%v: got %s and gain %v, want %s and %v", doubled, got, Gain(doubled), summarise(want), Gain(f)/2)
		}
	}
}

func TestFormulaGains(t *testing.T) {
	const eulerGamma = 0.5772156649015329
	const meanLog = -(eulerGamma + math.Ln2) / 2 // E[ln |z|], whose variance is π²/8
	for text, meanSquare := range map[string]float64{
		"x^2": 3, "exp(x)": math.Exp(2), "sin(x)": (1 - math.Exp(-2)) / 2, "sin(50*x)": 0.5, "abs(x - 0.3)": 1.09, "sign(x - 0.3)": 1,
		"sqrt(x + 10)": 10, "log(abs(x))": math.Pi*math.Pi/8 + meanLog*meanLog,
	} {
		if got, want := Gain(ogive.MustParse(text)), 1/math.Sqrt(meanSquare); !near(got, want, 1e-8) {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
	for _, text := range []string{"log(x)", "1/x", "1/sqrt(abs(x - 1))", "exp(x^2/4)", "exp(exp(x))"} {
		if got := Gain(ogive.MustParse(text)); !math.IsNaN(got) {
			t.Errorf("%s has no gain, but got %v", text, got)
		}
	}
}

func randomFormula(rng *rand.Rand, depth int) string {
	if depth == 0 {
		return []string{"x", "(x - 0.7)", "(3*x)"}[rng.IntN(3)]
	}
	if unary := strings.Fields("sin tanh abs relu gelu exp log sqrt sign atan softplus"); rng.IntN(2) == 0 {
		return unary[rng.IntN(len(unary))] + "(" + randomFormula(rng, depth-1) + ")"
	}
	binary := []string{"(%s + %s)", "(%s - %s)", "(%s*%s)", "(%s/%s)", "max(%s, %s)", "where(x > 1, %s, %s)"}
	return fmt.Sprintf(binary[rng.IntN(len(binary))], randomFormula(rng, depth-1), randomFormula(rng, depth-1))
}

func TestRandomFormulasStayInTheirRange(t *testing.T) {
	rng, count := rand.New(rand.NewPCG(1, 2)), 150
	if testing.Short() {
		count = 15
	}
	x := make([]float64, 500)
	for range count {
		f := ogive.MustParse(randomFormula(rng, 3))
		for i := range x {
			x[i] = 3 * rng.NormFloat64()
		}
		s := Describe(f)
		for i, y := range Values(f, x) {
			if slack := 1e-3 * max(math.Abs(y), 1); IsFinite(y) && !(s.Min.Value <= y+slack && y-slack <= s.Max.Value) {
				t.Errorf("%v is %v at %v, outside its range %s", f, y, x[i], s.Range(5))
				break
			}
		}
	}
}

func FuzzDescribe(f *testing.F) {
	for _, text := range []string{
		"x*tanh(softplus(x))", "where(x > 1e-3, x^x, 1/sin(7*x))", "log(abs(x - 3e9))/clamp(x, -2, a); learn a=5", "sqrt(-x^2)*hardshrink(x, 2)",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		activation, err := ogive.Parse(text)
		if err != nil {
			return
		}
		s, p := Describe(activation), Propagate(activation)
		inOrder := slices.IsSortedFunc(s.Breaks, func(a, b Break) int { return cmp.Compare(a.X, b.X) })
		if s.Min.Value > s.Max.Value || s.Steepest.Value < 0 || p.Gain <= 0 || len(s.Breaks) > MaxBreaks || !inOrder {
			t.Errorf("%s: %s, with gain %v", text, summarise(s), p.Gain)
		}
		if gap, _ := Gaps(activation, activation); gap.Value > 0 {
			t.Errorf("%s is %v away from itself", text, gap.Value)
		}
	})
}

func BenchmarkDescribeFormula(b *testing.B) {
	for _, text := range []string{"x*tanh(x)", "max(x, sigmoid(x))", "abs(sin(x))"} {
		b.Run(text, func(b *testing.B) {
			f := ogive.MustParse(text)
			for b.Loop() {
				describe(f)
			}
		})
		b.Run("gain of "+text, func(b *testing.B) {
			f := ogive.MustParse(text)
			for b.Loop() {
				gain(f)
			}
		})
	}
}
