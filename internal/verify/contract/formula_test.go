package contract

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/isa"
	"github.com/ogive-go/ogive/internal/spec"
	"github.com/ogive-go/ogive/internal/spec/expr"
	"github.com/ogive-go/ogive/internal/verify/oracle"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

// sampleFormulas between them use every kernel of formulas, and most steps, for the tests of memory and bits.
func sampleFormulas() []ogive.Func {
	funcs, err := ogive.ParseList(`x + sin(x*3e5)^2*cos(x), max(x, sigmoid(x))/min(x, -1), where(x > 0, x^2, expm1(x) - x/2),
		sqrt(abs(x))*erf(x)^3 + log(2 + sign(x))*erfc(x)*exp(x/4), where(x <= 1, sinc(x)*sinh(x/9), cosh(asinh(x))*atan(x)*log1p(x)^1.5 + x^9),
		(2*relu(x)^2 - 1) - sqrt(x^2 + 4) + (x + x^3)/(1 + x^2) + leaky_relu(x)/3`)
	if err != nil {
		panic(err)
	}
	return funcs
}

// randomFormula returns the text of a formula in x, a and b. Its shapes include those that are rewritten.
func randomFormula(rng *rand.Rand, depth int) string {
	choose := func(options string) string {
		list := strings.Split(options, " | ")
		return list[rng.IntN(len(list))]
	}
	if depth == 0 {
		return choose("x | x | x | x | x | a | b | 1 | 2 | 0.3 | (-1.7) | pi")
	}
	shape := choose([...]string{
		"U + V | U - V | U*V | U*V | U/V | -U | 3*U + 0.5 | U/3 | (U + V)/2 | U*V - W | 0.7*U*V + 1 | U*U | U/pi | 2*relu(U)^2 - 1 | " +
			"(V - sqrt(U^2 + 4))/2 | U^3/5 - 2*U + 0.3*U^2 + 1 | (U + 0.1*U^3)/(1 + U^2/2) | U/(U^3 - 2) | U - U^3/6 + U^5/120 - 2e-4*U^7 | (U*V + 1)*V - 2",
		"U^2 | U^3 | U^4 | U^6 | U^11 | U^-1 | U^5 | abs(U)^1.5 | 2^U | abs(U)^V | min(U, V) | max(U, V) | clamp(U, -1, 2) | clamp(U, min=0) | clamp(U, max=0.5) | " +
			"clamp(U, V, W) | where(x > 0, U, V) | where(U <= V, W, x) | where(U >= 1, V, 0) | where(U < 0, V, W)",
		strings.ReplaceAll("exp expm1 log log1p sqrt abs sign sin cos sinc sinh cosh asinh atan erf erfc", " ", "(U) | ") + "(U)",
		strings.Join(slices.DeleteFunc(ogive.Names(), func(name string) bool { return name == "threshold" }), "(U) | ") + "(U) | threshold(U, 0.5, 2)",
		"log(1 + exp(U)) | exp(U) - 1 | 1 + V - exp(U) | V/(1 + exp(-U)) | exp(U)/(1 + exp(U)) | 1 - sigmoid(U) | 1 + erf(U) | 1 - tanh(U) | " +
			"2*sigmoid(U) - 1 | 1 - cos(U) | log(sigmoid(U)) | log(1 + U + V) | U*V*sigmoid(2*U) | U*tanh(softplus(U)) | U/(2 + 2*abs(U)) | " +
			"U - tanh(U) | (exp(U) - exp(-U))/(exp(-U) + exp(U)) | (exp(U) - 1)/(exp(U) + 1) | V*exp(U) - V | U*relu6(U + 3) | sin(U)*cos(U) | " +
			"log(cosh(U)) | log(2 + exp(U)) | log(3*exp(U) + sin(V)) | log(exp(U) + exp(V)) | exp(U)/(3 + exp(U)) | cosh(U) - 1 | " +
			"V/(1 + exp(U))^2 | U*exp(U)/(1 + exp(U)) | U*expm1(U)/(1 + exp(U)) | sin(a*U)/a | swish(U, a) | leaky_relu(U, b) | celu(U, a) | softplus(U, b) | softshrink(U, a) | softcap(U, 2)",
	}[rng.IntN(5)])
	var operands []string
	for _, name := range []string{"U", "V", "W"} {
		operands = append(operands, name, "("+randomFormula(rng, max(0, depth-1-rng.IntN(2)))+")")
	}
	return strings.NewReplacer(operands...).Replace(shape)
}

// withDefinitions declares the parameters that a random formula uses.
func withDefinitions(text string) string {
	names := strings.FieldsFunc(text, func(c rune) bool { return (c < 'a' || c > 'z') && c != '_' })
	for _, definition := range []string{"a=0.75", "b=-1.25"} {
		if slices.Contains(names, definition[:1]) {
			text += "; learn " + definition
		}
	}
	return text
}

// An expectation is the truth at some inputs, with the error that the operations as written could cause.
type expectation struct {
	truth, tolerance []float64
	judged           int
}

func expect(curve oracle.FormulaCurve, format oracle.Format, x []float64) (e expectation) {
	for _, v := range x {
		truth, tolerance, ok := curve.Expect(v)
		// A rewrite may round twice as often as the form that it replaces, or use a catalogue kernel with its own bound.
		if tolerance = 2*tolerance + 8*format.ULP(truth); !ok {
			tolerance = inf
		} else if tolerance < 1e-3*math.Abs(truth) || tolerance < 1e-9 {
			e.judged++
		}
		e.truth, e.tolerance = append(e.truth, truth), append(e.tolerance, tolerance)
	}
	return e
}

func (e expectation) check(t *testing.T, what string, x, results []float64) {
	t.Helper()
	for i, got := range results {
		if e.tolerance[i] < inf && !(math.Abs(got-e.truth[i]) <= e.tolerance[i]) {
			t.Errorf("%s on %v is %v at %v, want %v ± %.2g", what, isa.Current(), got, x[i], e.truth[i], e.tolerance[i])
			return
		}
	}
}

func TestRandomFormulas(t *testing.T) {
	rng := newRand()
	var judged, tried int
	for i := range *samples * sized(400, 40) {
		text := withDefinitions(randomFormula(rng, 1+i%4))
		tree, err := spec.ParseFormula(text)
		if err != nil {
			continue // it has no x, or a part such as log(-1.7)
		}
		f := ogive.MustParse(text)
		if again, err := ogive.Parse(f.String()); again != f {
			t.Fatalf("%s prints as %v, which parses as %v, %v", text, f, again, err)
		}
		x := []float64{0, 1, -1}
		for _, deviation := range []float64{0.01, 0.5, 1, 1, 1, 2, 3, 10, 100} {
			x = append(x, float64(float32(deviation*rng.NormFloat64())))
		}
		for _, format := range realFormats {
			for _, d := range oracle.Directions {
				e := expect(oracle.NewFormulaCurve(tree, format, d), format, x)
				judged, tried = judged+e.judged, tried+len(x)
				for _, level := range isa.Available() {
					restore := isa.Use(level)
					results := evaluateIn(format, f, d, append(x, nan))
					e.check(t, fmt.Sprintf("the %v of %v in %v", d, tree, format), x, results[:len(x)])
					if restore(); !math.IsNaN(results[len(x)]) {
						t.Errorf("the %v of %v is %v at NaN", d, tree, results[len(x)])
					}
				}
			}
		}
		if len(tree.Learned) > 0 {
			checkTraining(t, f, tree, x)
		}
	}
	if t.Logf("%d of %d results were held to three digits or more", judged, tried); judged < tried*2/3 {
		t.Error("that is too few")
	}
}

// A formula has a program for each job, type and size of data, and each of those takes blocks, strips and a padded end.
func TestEveryProgramOfAFormulaHasTheSameBits(t *testing.T) {
	byType{testProgramsAgree[float32, float32], testProgramsAgree[float64, float64], testProgramsAgree[bf16, float32], testProgramsAgree[f16, float32]}.runOnEachISA(t)
}

// testProgramsAgree compares data of type T with a few elements of the type R that it is computed in.
func testProgramsAgree[T ogive.Float, R float32 | float64](t *testing.T) {
	const period, n = 13, 8192 + 13*47 // more than a task, so that it can stream
	rng := newRand()
	draw := func() []R {
		s := make([]R, period)
		ogive.Convert(s, normals[T](rng, period, 2))
		return s
	}
	long := func(s []R) []T {
		narrow := make([]T, period)
		ogive.Convert(narrow, s)
		return slices.Repeat(narrow, n/period+1)[:n]
	}
	x, dy, up := draw(), draw(), draw()
	for i := range *samples * sized(20, 4) {
		f, err := ogive.Parse(withDefinitions(randomFormula(rng, 2+i%3)))
		if err != nil {
			continue
		}
		y, dx, gated, dgate, dup := make([]R, period), make([]R, period), make([]R, period), make([]R, period), make([]R, period)
		ogive.Forward(f, y, x)
		ogive.Backward(f, dx, dy, x)
		for j := range period {
			gated[j], dgate[j], dup[j] = y[j]*up[j], dy[j]*up[j], y[j]*dy[j]
		}
		ogive.Backward(f, dgate, dgate, x)
		want := [][]T{long(y), long(dx), long(gated), long(dgate), long(dup)}

		t.Run(f.String(), func(t *testing.T) {
			if i%2 == 1 {
				largeFrom(t, n)
			}
			got := [][]T{long(x), long(dy), long(up), long(dy), long(x)} // each output replaces an input
			ogive.Forward(f, got[0], got[0])
			misaligned := append(make([]T, 1), long(x)...)[1:]
			ogive.Backward(f, got[1], got[1], misaligned)
			ogive.Gated(f, got[2], misaligned, got[2])
			ogive.GatedBackward(f, got[3], got[4], got[3], got[4], long(up))
			Operation[T]{Name: "Forward, Backward, Gated and GatedBackward"}.Check(t, "on long slices", got, want)
		})
	}
}

// checkTraining gives each input a feature of its own, so that each gradient is a single derivative.
func checkTraining(t *testing.T, f ogive.Func, tree *expr.Formula, x []float64) {
	t.Helper()
	n := len(x)
	in, y, dx := make([]float32, n), make([]float32, n), make([]float32, n)
	ogive.Convert(in, x)
	var values, grads [][]float32
	for _, p := range tree.Learned {
		values, grads = append(values, slices.Repeat([]float32{float32(p.Value)}, n)), append(grads, make([]float32, n))
	}
	engine.ForwardLearned(engine.Func(f), y, in, values)
	engine.BackwardLearned(engine.Func(f), dx, slices.Repeat([]float32{1}, n), in, values, grads)
	check := func(what string, curve oracle.FormulaCurve, got []float32) {
		wide := make([]float64, n)
		ogive.Convert(wide, got)
		expect(curve, oracle.Float32, x).check(t, fmt.Sprintf("in training, %s of %v", what, tree), x, wide)
	}
	check("the value", oracle.NewFormulaCurve(tree, oracle.Float32, oracle.Value), y)
	check("the derivative", oracle.NewFormulaCurve(tree, oracle.Float32, oracle.Derivative), dx)
	for k, p := range tree.Learned {
		check("the derivative by "+p.Name, oracle.NewLearnedCurve(tree, oracle.Float32, k), grads[k])
	}
}

// The derivatives of these have the most terms, and their programs the most registers.
func TestFormulasAtTheLimits(t *testing.T) {
	var learned strings.Builder
	product, nested, quotient := "x", "x", "x"
	for i := range spec.MaxLearned {
		fmt.Fprintf(&learned, "; learn a%d=%v", i, 1+float64(i)/64)
		product += fmt.Sprintf("*sigmoid(x + a%d)*(1 + sin(a%[1]d*x)/8)*cosh(x/8)", i)
		nested = fmt.Sprintf("tanh(a%d*%s*cos(x/9))", i, nested)
		quotient = fmt.Sprintf("(a%d + %s)/(2 + exp(-x*a%[1]d))", i, quotient)
	}
	for _, text := range []string{product, nested, quotient} {
		f, tree := parseBoth(t, text+learned.String())
		x := []float64{-1, 0.25, 2}
		for _, d := range oracle.Directions {
			expect(oracle.NewFormulaCurve(tree, oracle.Float64, d), oracle.Float64, x).check(t, text, x, evaluateIn(oracle.Float64, f, d, x))
		}
		checkTraining(t, f, tree, x)
	}
}

// measure returns the worst errors of a formula between lo and hi.
func measure(t *testing.T, text string, format oracle.Format, d oracle.Direction, lo, hi float64) oracle.FormulaErrors {
	t.Helper()
	f, tree := parseBoth(t, text)
	return oracle.MeasureFormula(tree, format, d, lo, hi, func(dst, x []float64) { copy(dst, evaluateIn(format, f, d, x)) })
}

func TestRewrittenFormsNeitherOverflowNorCancel(t *testing.T) {
	texts := []string{"3*log(1 + exp(2*x))", "1 - exp(-abs(x))", "3/(1 + exp(-x/2))", "exp(2*x)/(1 + exp(2*x))", "1 + erf(x)", "1 + tanh(x)", "squareplus", "sqrtsoftplus",
		"log(cosh(x))", "log(2 + 3*exp(x))", "log(exp(x) + exp(-x))", "exp(x)/(2 + exp(x))"}
	for _, text := range texts[:sized(len(texts), 2)] {
		for _, format := range realFormats {
			for _, d := range oracle.Directions {
				if worst := measure(t, text, format, d, -1e9, 1e9); worst.ULP > 10 || worst.NotFinite != nil {
					t.Errorf("the %v of %s in %v: %+v", d, text, format, worst)
				}
			}
		}
	}
}

func TestMeasureFindsCancellationAndOverflow(t *testing.T) {
	if worst := measure(t, "x - sin(x)", oracle.Float32, oracle.Value, -8, 8); worst.ULP < 1e6 || math.Abs(worst.At) > 0.01 || worst.Absolute > 1e-6 {
		t.Errorf("x - sin(x): %+v", worst)
	}
	spans := measure(t, "log(x)*exp(x)", oracle.Float32, oracle.Value, -100, 100).NotFinite
	if len(spans) != 2 || spans[0] != (oracle.Span{Lo: -100}) || spans[1].Lo < 87 || spans[1].Lo > 91 || spans[1].Hi != 100 {
		t.Errorf("log(x)*exp(x) is not finite in %v", spans)
	}
}

func TestNoNaNLeaksIntoTheGradient(t *testing.T) {
	testkit.ForEachISA(t, func(t *testing.T) {
		for _, c := range []struct {
			text                 string
			x, value, derivative float64
		}{
			{"where(x > 0, sqrt(x), x)", -4, -4, 1},
			{"where(x > 0, x*log(x), 0)", 0, 0, 0},
			{"where(x > 0, x, exp(x^2))", 1000, 1000, 1},
			{"where(log(x) > 0, log(x), 0)", -1, 0, 0},
			{"where(x < 0, 2*x, a^x*log(x*a)); learn a=2", -3, -6, 2},
			{"sqrt(where(x > 0, x, 0)) + relu(x)^0.25 + sqrt(max(x, 0))", -1, 0, 0},
			{"x*tanh(exp(x))", 1000, 1000, 1},
			{"1/(2 + exp(x))", 1000, 0, 0},
			{"exp(-exp(x))", 1000, 0, 0},
		} {
			for _, format := range realFormats {
				f, x := ogive.MustParse(c.text), []float64{c.x}
				if y, d := evaluateIn(format, f, oracle.Value, x)[0], evaluateIn(format, f, oracle.Derivative, x)[0]; y != c.value || d != c.derivative {
					t.Errorf("%s at %v in %v is %v with derivative %v, want %v and %v", c.text, c.x, format, y, d, c.value, c.derivative)
				}
			}
		}
	})
	f := engine.Func(ogive.MustParse("where(x < 0, a*x, log(x*a)); learn a=2"))
	grads := [][]float32{{0}}
	if engine.BackwardLearned(f, nil, []float32{1}, []float32{-3}, [][]float32{{2}}, grads); grads[0][0] != -3 {
		t.Errorf("the gradient of a is %v, want -3", grads[0][0])
	}
}

func TestLearnedGradientsOfEveryShape(t *testing.T) {
	rng := newRand()
	f := engine.Func(ogive.MustParse("a*x^2 + b*x; learn a=1, b=1"))
	for _, shape := range [][2]int{{1, 1}, {7, 1}, {70001, 1}, {5, 3}, {3001, 37}, {1, 5000}, {41, 2100}} {
		rows, features := shape[0], shape[1]
		x, dy := normals[float32](rng, rows*features, 1), normals[float32](rng, rows*features, 1)
		values := [][]float32{normals[float32](rng, features, 1), normals[float32](rng, features, 1)}
		run := func(threads int) [][]float32 {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
			y, dx, grads := slices.Clone(x), slices.Clone(dy), CloneAll(values) // in place, and on top of earlier gradients
			engine.ForwardLearned(f, y, y, values)
			engine.BackwardLearned(f, dx, dx, x, values, grads)
			return append(grads, y, dx)
		}
		got := run(1)
		Operation[float32]{Name: fmt.Sprint(shape)}.Check(t, "on four threads", run(4), got)

		near := func(what string, got float32, want, size float64) {
			if !(math.Abs(float64(got)-want) <= 1e-6*size) {
				t.Fatalf("%v: %s is %v, want %v", shape, what, got, want)
			}
		}
		for j := range features {
			a, b := float64(values[0][j]), float64(values[1][j])
			da, db, size := a, b, math.Abs(a)+math.Abs(b)
			for i := j; i < len(x); i += features {
				v, g := float64(x[i]), float64(dy[i])
				near("y", got[2][i], a*v*v+b*v, 100)
				near("dx", got[3][i], g*(2*a*v+b), 100)
				da, db, size = da+g*v*v, db+g*v, size+math.Abs(g*v)*(1+math.Abs(v))
			}
			near("the gradient of a", got[0][j], da, size)
			near("the gradient of b", got[1][j], db, size)
		}
	}
}
