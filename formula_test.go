package ogive_test

import (
	"encoding/json"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ogive-go/ogive"
)

// What formulas compute is tested in internal/verify/contract.

func TestSpecsThatAreOneFunc(t *testing.T) {
	for _, specs := range []string{
		"identity | x | (x)",
		"silu | x*sigmoid(x) | x·σ(x) | F.silu(x) | x/(1 + exp(-x))",
		"gelu | F.gelu(x) | torch.nn.functional.gelu(x) | jax.nn.gelu(x, approximate=False) | 0.5*x*(1 + erf(x/sqrt(2)))",
		"leaky_relu | F.leaky_relu(x, 0.01) | where(x > 0, x, 0.01*x)",
		"swish | swish(x)",
		"threshold(1,0) | torch.nn.functional.threshold(x, threshold=1.0, value=0.0)",
		"30*tanh(x/30) | c*tanh(x/c); c=30 | 30 * torch.tanh( x / 30.0 )",
		"squareplus | squareplus(4) | jax:squareplus | keras:squareplus(b=4) | jax.nn.squareplus(x)",
		"gelu_10 | hf:gelu_10",
		"exponential | keras:exponential",
		"snake(2) | Snake(alpha=2) | snake(x, 2)",
	} {
		texts := strings.Split(specs, " | ")
		want := ogive.MustParse(texts[0])
		for _, text := range texts {
			if got, err := ogive.Parse(text); err != nil || got != want || got.String() != texts[0] {
				t.Errorf("Parse(%q) = %v, %v; want %v", text, got, err, want)
			}
		}
	}
	if ogive.MustParse("sin(x)") == ogive.MustParse("cos(x)") {
		t.Error("two formulas are equal")
	}
}

func TestAccessorsOfFormulas(t *testing.T) {
	for text, want := range map[string]string{
		"elu(2)":           "false elu [alpha] [2] []",
		"a*x; learn a=0.5": "true a*x; learn a=0.5 [] [] [{a 0.5}]",
		"softcap(5)":       "true softcap [cap] [5] []",
		"xielu(beta=0.25)": "true xielu [alpha_p alpha_n beta eps] [0.8 0.8 0.25 -1e-06] [{alpha_p 0.8} {alpha_n 0.8}]",
	} {
		f := ogive.MustParse(text)
		if got := fmt.Sprintf("%v %s %v %v %v", f.IsFormula(), f.Name(), f.ParamNames(), f.Params(), f.Learned()); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestWithLearned(t *testing.T) {
	for _, c := range []struct {
		text   string
		values []float64
		want   string
	}{
		{"a*x^b; learn a=1, b=2", []float64{-0.5, 3}, "a*x^b; learn a=-0.5; learn b=3"},
		{"xielu", []float64{1, 2}, "xielu(1,2,0.5,-1e-06)"},
		{"gelu", nil, "gelu"},
		{"gelu", []float64{1}, "ogive: gelu has 0 learned parameters, but got 1 values"},
		{"snake", []float64{math.NaN()}, "ogive: snake: alpha must be finite, not NaN"},
		{"snake", []float64{0}, `ogive: "snake(0)": in snake: this divides by 0, which is 0 in float32`},
	} {
		f, err := ogive.MustParse(c.text).WithLearned(c.values...)
		if got := f.String(); err == nil && got != c.want || err != nil && err.Error() != c.want {
			t.Errorf("%s with %v is %v, %v; want %s", c.text, c.values, f, err, c.want)
		}
	}
}

func TestFormulasInJSON(t *testing.T) {
	funcs, err := ogive.ParseList("where(x < 0, a*x, b*x); learn a=1, b=2,snake,max(x, 0)")
	text, _ := json.Marshal(funcs)
	var back []ogive.Func
	if err != nil || len(funcs) != 3 || json.Unmarshal(text, &back) != nil || !slices.Equal(back, funcs) {
		t.Errorf("%v, %v became %s and then %v", funcs, err, text, back)
	}
}

func TestFormulasAreEqualAcrossGoroutinesAndCollections(t *testing.T) {
	for round := range 20 {
		funcs := make([]ogive.Func, 4)
		var group sync.WaitGroup
		for i := range funcs {
			group.Go(func() {
				funcs[i] = ogive.MustParse(fmt.Sprintf("x*sin(x + %d)", round%2))
				ogive.Backward(funcs[i], make([]float32, 3), make([]float32, 3), make([]float32, 3))
			})
		}
		if group.Wait(); len(slices.Compact(funcs)) != 1 {
			t.Fatal("one text gave two Funcs")
		}
		runtime.GC()
	}
}

func TestParsingManyFormulasKeepsNoMemory(t *testing.T) {
	live := func() int {
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	const count, allowed = 10_000, 100 << 10 // even an entry for each in a map would be several times that
	before := live()
	for i := range count {
		ogive.MustParse(fmt.Sprintf("x + sin(%d*x)", i))
	}
	// The cleanups run on goroutines of their own, after a collection.
	for tries := 0; live()-before > allowed; tries++ {
		if time.Sleep(10 * time.Millisecond); tries == 500 {
			t.Fatalf("the heap grew by %d bytes", live()-before)
		}
	}
}

func ExampleParse_formula() {
	f := ogive.MustParse("where(x > 0, sqrt(x), x/2)")
	x, ones := []float32{-2, 0, 4}, []float32{1, 1, 1}
	y, dx := make([]float32, 3), make([]float32, 3)
	ogive.Forward(f, y, x)
	ogive.Backward(f, dx, ones, x)
	fmt.Println(y, dx)
	// Output: [-1 0 2] [0.5 0.5 0.25]
}

func ExampleFunc_WithLearned() {
	f := ogive.MustParse("x*sigmoid(beta*x); learn beta=1")
	trained, err := f.WithLearned(1.25)
	fmt.Println(f.Learned(), trained, err)
	// Output: [{beta 1}] x*sigmoid(beta*x); learn beta=1.25 <nil>
}
