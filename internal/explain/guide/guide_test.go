package guide

import (
	"slices"
	"strings"
	"testing"
)

func advise(t *testing.T, s Situation) Advice {
	t.Helper()
	a, err := Advise(s)
	if err != nil {
		t.Fatalf("%+v: %v", s, err)
	}
	return a
}

func TestHiddenLayers(t *testing.T) {
	for words, want := range map[string]string{
		"mlp": "relu", "cnn": "relu", "cnn-efficient": "silu", "cnn-mobile": "hardswish", "transformer-encoder": "gelu",
		"transformer-decoder": "gelu", "rnn": "tanh", "gan-discriminator": "leaky_relu(0.2)",

		"mlp no-norm": "selu", "mlp dying": "leaky_relu", "mlp noisy": "elu", "mlp small-data": "relu", "mlp normalised": "relu",
		"mlp no-norm dying": "selu", "mlp dying noisy": "elu", "mlp dying normalised": "leaky_relu",
		"cnn no-norm": "relu", "cnn-mobile dying": "leaky_relu", "transformer-encoder normalised": "gelu",
	} {
		fields := strings.Fields(words)
		if got := advise(t, Situation{Arch: fields[0], Traits: fields[1:]}).First.Choice; got != want {
			t.Errorf("%s: got %s, want %s", words, got, want)
		}
	}
}

func TestOutputLayers(t *testing.T) {
	for words, want := range map[string]string{
		"binary": "sigmoid", "multiclass": "softmax", "multilabel": "sigmoid", "regression": "identity",
		"bounded 0:1": "sigmoid", "bounded -1:1": "tanh", "bounded -3:3": "3·tanh(x)", "bounded 0.1:0.3": "0.1 + 0.2·sigmoid(x)",
		"bounded 0:inf": "softplus", "bounded -inf:5": "5 - softplus(x)", "bounded -inf:0": "-softplus(x)",
	} {
		task, bounds, _ := strings.Cut(words, " ")
		if got := advise(t, Situation{Task: task, Bounds: bounds}).First.Choice; got != want {
			t.Errorf("%s: got %s, want %s", words, got, want)
		}
	}
}

func TestSELU(t *testing.T) {
	a := advise(t, Situation{Traits: []string{NoNorm}})
	if a.Init.Choice != "LeCun normal" || a.Dropout.Choice != "alpha dropout" {
		t.Errorf("in an MLP: %+v", a)
	}
	a = advise(t, Situation{Arch: cnn, Traits: []string{NoNorm}})
	want := []Conflict{{"no normalisation", "selu", "a CNN", rules[0].whyItLoses}}
	if !slices.Equal(a.Conflicts, want) || !includes(a.Avoid, "selu") {
		t.Errorf("in a CNN: %+v", a)
	}
}

func TestNoAdviceContradictsItself(t *testing.T) {
	for _, arch := range Archs {
		for set := range 1 << len(rules) {
			s := Situation{Arch: arch}
			for i, r := range rules {
				if set>>i&1 == 1 {
					s.Traits = append(s.Traits, r.trait)
				}
			}
			if s.has(NoNorm) && s.has(Normalised) {
				continue
			}
			a := advise(t, s)
			picks := slices.Concat([]Pick{a.First}, a.Alternatives, a.Avoid, []Pick{a.Init, a.Dropout})
			for i, p := range picks {
				if includes(picks[:i], p.Choice) || p.Reason == "" || p.Source == nil {
					t.Errorf("%+v: %+v is repeated or lacks a reason or a paper", s, p)
				}
			}
			offered := picks[:1+len(a.Alternatives)]
			if len(offered) < 2 || s.has(Dying) && includes(offered, "relu") || s.has(SmallData) && includes(offered, "prelu") {
				t.Errorf("%+v: offers %+v", s, offered)
			}
			wantEachReasonOnce(t, a)
		}
	}
}

func wantEachReasonOnce(t *testing.T, a Advice) {
	t.Helper()
	var out strings.Builder
	if err := a.WriteText(&out); err != nil {
		t.Fatal(err)
	}
	text := strings.Join(strings.Fields(out.String()), " ")
	var reasons []string
	for _, p := range slices.Concat([]Pick{a.First}, a.Alternatives, a.Avoid) {
		reasons = append(reasons, p.Reason)
	}
	for _, c := range a.Conflicts {
		reasons = append(reasons, c.Why)
	}
	for _, reason := range reasons {
		if n := strings.Count(text, reason); n != 1 {
			t.Errorf("%+v: %q is printed %d times", a.Situation, reason, n)
		}
	}
}

func TestNonsenseIsRefused(t *testing.T) {
	for want, s := range map[string]Situation{
		"contradict":            {Traits: []string{NoNorm, Normalised}},
		"not a hidden one":      {Layer: "hidden", Task: "binary"},
		"needs a --task":        {Layer: "output"},
		"--arch is about":       {Task: "binary", Arch: cnn},
		"--noisy is about":      {Task: "binary", Traits: []string{Noisy}},
		"go together":           {Task: "bounded"},
		"--bounds LO:HI":        {Task: "binary", Bounds: "0:1"},
		"below HI":              {Bounds: "1:nan"},
		"is regression":         {Bounds: "-inf:inf"},
		"not a number":          {Bounds: "0:one"},
		"--arch must be one of": {Arch: "bert"},
	} {
		if _, err := Advise(s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", s, err, want)
		}
	}
}

func FuzzBounds(f *testing.F) {
	f.Add("-1:2.5")
	f.Add("0:inf")
	f.Fuzz(func(t *testing.T, bounds string) {
		a, err := Advise(Situation{Task: "bounded", Bounds: bounds})
		if err == nil && (strings.Contains(a.First.Choice, "Inf") || strings.Contains(a.First.Choice, "NaN")) {
			t.Errorf("%q gives %s", bounds, a.First.Choice)
		}
	})
}
