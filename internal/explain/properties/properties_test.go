package properties

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ogive-go/ogive"
)

var inf = math.Inf(1)

func near(got, want, tolerance float64) bool {
	return got == want || math.Abs(got-want) <= tolerance*math.Abs(want)
}

func TestGELU(t *testing.T) {
	p := Of(ogive.MustParse("gelu"))
	value, _ := Gaps(p.Func, ogive.MustParse("gelu_tanh"))
	for name, c := range map[string][3]float64{
		"minimum":            {p.Min.Value, -0.16997, 1e-5},
		"its place":          {p.Min.From, -0.75179, 1e-5},
		"mean":               {p.Mean, 1 / (2 * math.SqrtPi), 1e-12},
		"largest derivative": {p.Steepest.Value, 1.1289, 1e-5},
		"where that is":      {p.Steepest.From, math.Sqrt2, 1e-6},
		"gain":               {p.Gain, 1 / math.Sqrt(1.0/3+1/(2*math.Pi*math.Sqrt(3))), 1e-12},
		"gap to gelu_tanh":   {value.Value, 4.7e-4, 1e-2},
	} {
		if !near(c[0], c[1], c[2]) {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
	if p.Cost <= 0 || math.IsInf(p.Cost, 0) {
		t.Errorf("a cost of %v ns", p.Cost)
	}
}

func TestPropagate(t *testing.T) {
	for spec, want := range map[string]struct {
		gain      float64
		stability Stability
	}{
		"identity":        {1, Neutral},
		"relu":            {math.Sqrt2, Neutral},
		"leaky_relu(0.2)": {math.Sqrt(2 / 1.04), Neutral},
		"swish(1e9)":      {math.Sqrt2, Neutral},
		"relu2":           {math.Sqrt(2.0 / 3), Unstable},
		"selu":            {1, Stable},
		"threshold(0,-1)": {1, Stable},
		"hardshrink(1.3)": {1 / math.Sqrt(math.Erfc(1.3/math.Sqrt2)+1.3*math.Sqrt(2/math.Pi)*math.Exp(-1.3*1.3/2)), Unstable},
		"hardtanh(0,0)":   {inf, NoSignal},
	} {
		f := ogive.MustParse(spec)
		if gain, stability := Gain(f), Propagate(f).Stability(); !near(gain, want.gain, 1e-10) || stability != want.stability {
			t.Errorf("%s: gain %v and %s, want %v", spec, gain, stability, want)
		}
	}
}

func TestDescribe(t *testing.T) {
	type summary struct {
		min, max, steepest float64
		smoothness         Smoothness
		left, right        Saturation
		monotonic, canDie  bool
	}
	const seluFloor = 1.7580993408473766
	for spec, want := range map[string]summary{
		"sigmoid":            {0, 1, 0.25, CInfinity, Soft, Soft, true, false},
		"tanh":               {-1, 1, 1, CInfinity, Soft, Soft, true, false},
		"relu":               {0, inf, 1, C0, Hard, None, true, true},
		"leaky_relu":         {-inf, inf, 1, C0, None, None, true, false},
		"leaky_relu(1)":      {-inf, inf, 1, CInfinity, None, None, true, false},
		"leaky_relu(-2)":     {0, inf, 2, C0, None, None, false, false},
		"elu":                {-1, inf, 1, C1, Soft, None, true, false},
		"elu(2)":             {-2, inf, 2, C0, Soft, None, true, false},
		"elu(0)":             {0, inf, 1, C0, Hard, None, true, true},
		"selu":               {-seluFloor, inf, seluFloor, C0, Soft, None, true, false},
		"silu":               {-0.278464543, inf, 1.09983932, CInfinity, Soft, None, false, false},
		"swish(1e17)":        {-0.278464543e-17, inf, 1.09983932, CInfinity, Soft, None, false, false},
		"swish(-1e-17)":      {-inf, 0.278464543e17, 1.09983932, CInfinity, None, Soft, false, false},
		"celu(1e17)":         {-1e17, inf, 1, C1, Soft, None, true, false},
		"hardswish":          {-0.375, inf, 1.5, C0, Hard, None, false, true},
		"hardsigmoid(-7,99)": {0, 1, 7, C0, Hard, Hard, true, true},
		"relu2":              {0, inf, inf, C1, Hard, None, true, true},
		"softsign":           {-1, 1, 1, C1, Soft, Soft, true, false},
		"tanhshrink":         {-inf, inf, 1, CInfinity, None, None, true, false},
		"hardshrink":         {-inf, inf, 1, Discontinuous, None, None, true, true},
		"hardshrink(0)":      {-inf, inf, 1, CInfinity, None, None, true, false},
		"threshold(1,1)":     {1, inf, 1, C0, Hard, None, true, true},
		"threshold(1,5)":     {1, inf, 1, Discontinuous, Hard, None, false, true},
		"hardtanh(2,2)":      {2, 2, 0, CInfinity, Hard, Hard, true, true},
	} {
		s := Describe(ogive.MustParse(spec))
		got := summary{want.min, want.max, want.steepest, s.Smoothness, s.Left.Saturation, s.Right.Saturation, s.Monotonic, s.CanDie}
		if got != want || !near(s.Min.Value, want.min, 1e-8) || !near(s.Max.Value, want.max, 1e-8) || !near(s.Steepest.Value, want.steepest, 1e-8) {
			t.Errorf("%s: got %+v, want %+v", spec, s, want)
		}
	}
}

// A new activation whose pieces meet elsewhere needs a case in catalogueJoints.
func TestEveryBreakIsFound(t *testing.T) {
	const step = 1.0 / 1024
	x := floats.Span(make([]float64, 20/step+1), -10+step/3, 10+step/3)
	for _, f := range Catalogue() {
		breaks := Describe(f).Breaks
		y, d := Values(f, x), Derivatives(f, x)
		for i := 1; i < len(x)-1; i++ {
			rough := math.Abs(y[i+1]-2*y[i]+y[i-1]) > 1e-4 || math.Abs(d[i+1]-2*d[i]+d[i-1]) > 2e-5
			if known := slices.ContainsFunc(breaks, func(b Break) bool { return math.Abs(b.X-x[i]) < step }); rough != known {
				t.Errorf("%v near %.3f: rough is %v, but its breaks are %v", f, x[i], rough, breaks)
			}
		}
	}
}

func TestGaps(t *testing.T) {
	for pair, want := range map[[2]string]float64{
		{"relu", "softplus"}: math.Ln2, {"relu", "elu"}: 1, {"relu", "tanh"}: inf, {"silu", "swish"}: 0, {"relu", "hardswish"}: 0.375,
	} {
		f, g := ogive.MustParse(pair[0]), ogive.MustParse(pair[1])
		if got, _ := Gaps(f, g); !near(got.Value, want, 1e-9) && (want != 0 || got.Value > 1e-14) || Same(f, g) != (want == 0) {
			t.Errorf("%v: a gap of %v, and Same is %v; want %v", pair, got, Same(f, g), want)
		}
	}
}

func FuzzAnyParameters(f *testing.F) {
	f.Add(uint8(10), 1e-300, 0.0)
	f.Add(uint8(18), -1e-30, 0.0)
	f.Add(uint8(14), 1e-30, 1e30)
	f.Fuzz(func(t *testing.T, index uint8, p, q float64) {
		usual := Catalogue()[int(index)%len(ogive.Names())]
		fn, err := ogive.New(usual.Name(), []float64{p, q}[:len(usual.Params())]...)
		if err != nil {
			return
		}
		s, y := Describe(fn), Values(fn, []float64{-2, 0.3, 7})
		slack := 1e-12*floats.Norm(y, inf) + negligible
		if floats.HasNaN([]float64{s.Min.Value, s.Max.Value, s.Steepest.Value, s.Left.Edge, s.Right.Edge}) ||
			math.IsNaN(Gain(fn)) && IsFinite(s.Steepest.Value) ||
			s.Min.Value > slices.Min(y)+slack || s.Max.Value < slices.Max(y)-slack {
			t.Errorf("%v: %+v, gain %v", fn, s, Gain(fn))
		}
	})
}
