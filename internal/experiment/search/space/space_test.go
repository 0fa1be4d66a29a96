package space

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ogive-go/ogive"
)

func sift(t *testing.T, s *Sieve, text string) Fault {
	t.Helper()
	f, err := Seed(text)
	if err != nil {
		t.Fatal(err)
	}
	_, fault := s.Sift(f, false)
	return fault
}

func TestMerging(t *testing.T) {
	for _, test := range []struct {
		a, b           string
		keepSign, same bool
	}{
		{"x*sin(x)", "sin(x)*x", true, true},
		{"relu(x)", "max(x, 0)", true, true},
		{"x + abs(x)", "2*relu(x)", true, true},
		{"sinh(x) + cosh(x)", "exp(x)", true, true},
		{"x*sigmoid(x)", "-x*sigmoid(-x)", true, true},
		{"silu", "-silu(x)", false, true},
		{"silu", "-silu(x)", true, false},
		{"sin(a*x)*cos(b*x); learn a=1, b=1", "cos(a*x)*sin(b*x); learn a=1, b=1", true, true},
		{"a*sin(x) + (1 - a)*sin(x); learn a=0.5", "sin(x)", true, true},
		{"sin(a*x); learn a=1", "sin(x)", false, false},
		{"sin(a*x); learn a=1", "a*sin(x); learn a=1", false, false},
		{"sin(a*x); learn a=1", "sin(a*x); learn a=2", false, false},
		{"relu", "relu6", false, false},
		{"gelu", "gelu_tanh", false, false},
		{"tanh", "2*tanh(x)", false, false},
	} {
		s := NewSieve(test.keepSign)
		if fault := sift(t, s, test.a); fault != "" {
			t.Errorf("%s is %s", test.a, fault)
		}
		if fault := sift(t, s, test.b); (fault == Duplicate) != test.same {
			t.Errorf("after %s, with keepSign %v, %s has the fault %q", test.a, test.keepSign, test.b, fault)
		}
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]Fault{
		"x - x": Constant, "sin(x)^2 + cos(x)^2": Constant, "max(sigmoid(x), cosh(x))*0": Constant,
		"x": Linear, "relu(x) + min(x, 0) + 1": Linear, "a*x + b; learn a=1, b=1": Linear, "min(x, cosh(x))": Linear,
		"sqrt(x)": NotFinite, "exp(x^2)": NotFinite, "log(abs(x))": NotFinite,
		"max(x, a*x); learn a=1": "", "exp(x)": "", "sqrt(relu(x))": "",
	} {
		if got := sift(t, NewSieve(false), text); got != want {
			t.Errorf("%s has the fault %q, want %q", text, got, want)
		}
	}
}

func TestRecalledVerdictsOverruleTheSieve(t *testing.T) {
	s := NewSieve(false)
	s.Recall("pnp")
	for _, text := range []string{"sqrt(x)", "sin(x)", "sqrt(x)*1", "x"} {
		sift(t, s, text)
	}
	if got := s.Verdicts(); got != "pnpl" {
		t.Errorf("the verdicts are %s, want pnpl", got)
	}
}

func TestOtherStartsKeepTheForm(t *testing.T) {
	f, err := Seed("sin(a*x); learn a=1")
	if err != nil {
		t.Fatal(err)
	}
	s, doubled := NewSieve(false), Formula{outer: f.outer}
	doubled.outer.left.doublings = 1
	a, _ := s.Sift(f, false)
	if b, _ := s.Sift(doubled, false); b.Spec != "sin(a*x); learn a=2" || a.Form != b.Form {
		t.Errorf("%s has the form %x, and %s has %x", a.Spec, a.Form, b.Spec, b.Form)
	}
}

func candidates(t *testing.T, operators ...string) (s *Space, passed []Candidate, sieve *Sieve) {
	t.Helper()
	s, err := New(operators)
	if err != nil {
		t.Fatal(err)
	}
	sieve = NewSieve(false)
	for _, f := range s.Small() {
		if c, fault := sieve.Sift(f, false); fault == "" {
			passed = append(passed, c)
		}
	}
	return s, passed, sieve
}

func TestSmallSpace(t *testing.T) {
	for operators, want := range map[string]string{
		"sin mul": "x*x, sin(x), x*sin(x), sin(x)*sin(x)",
		// Every divisor but abs(x) + 0.01 passes through 0, between two points of the grid.
		"abs div": "abs(x), x/(abs(x) + 0.01), abs(x)/(abs(x) + 0.01)",
	} {
		_, passed, _ := candidates(t, strings.Fields(operators)...)
		var specs []string
		for _, c := range passed {
			specs = append(specs, c.Spec)
		}
		if got := strings.Join(specs, ", "); got != want {
			t.Errorf("the space of %s is %s, want %s", operators, got, want)
		}
	}
	if _, err := New([]string{"sine"}); err == nil || !strings.Contains(err.Error(), "sin, cos") {
		t.Errorf("an unknown operator gave %v", err)
	}
}

// Whatever is bred must be a spec that reads back as itself, and the same seed must breed the same.
func TestBreeding(t *testing.T) {
	breed := func() (specs []string, twoUnits int) {
		s, err := New(nil)
		if err != nil {
			t.Fatal(err)
		}
		var parents []Formula
		for _, text := range []string{"snake", "elu(2)", "where(x > 0, x, a*expm1(x)); learn a=1"} {
			f, err := Seed(text)
			if err != nil {
				t.Fatal(err)
			}
			parents = append(parents, f)
		}
		rng, sieve := rand.New(rand.NewPCG(1, 2)), NewSieve(false)
		for range 1000 {
			c, fault := sieve.Sift(s.Breed(pick(parents, rng), pick(parents, rng), rng), false)
			if fault != "" {
				continue
			}
			if f, err := ogive.Parse(c.Spec); err != nil || f.String() != c.Spec {
				t.Fatalf("%s reads back as %v, %v", c.Spec, f, err)
			}
			if parents, specs = append(parents, c.Formula), append(specs, c.Spec); c.Formula.hasInner() {
				twoUnits++
			}
		}
		return specs, twoUnits
	}
	first, twoUnits := breed()
	if second, _ := breed(); len(first) < 300 || twoUnits < 100 || strings.Join(first, "\n") != strings.Join(second, "\n") {
		t.Errorf("bred %d formulas, %d of two units, and then %d", len(first), twoUnits, len(second))
	}
}
