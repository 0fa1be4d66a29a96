package setup

import (
	"bytes"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/engine/headroom"
	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/internal/experiment/trial"
)

// prose returns words from a small vocabulary. Each passage favours some of them, so that neighbouring windows resemble each other.
func prose(rng *rand.Rand, length int) (text []byte) {
	words := strings.Fields("the cat sat on a mat and then ran to eat her tea at ten or one")
	for len(text) < length {
		topic := rng.IntN(len(words))
		for range 10 {
			text = append(append(text, words[(topic+rng.IntN(6))%len(words)]...), ' ')
		}
	}
	return text[:length]
}

func smallDecoder(t testing.TB, specs string) Config {
	t.Helper()
	c := Default()
	if err := c.SetArms(strings.Fields(specs), ""); err != nil {
		t.Fatal(err)
	}
	c.Arch, c.Layers, c.Width, c.Heads, c.Context, c.Steps = network.Decoder, 1, 16, 1, 8, 60
	return c
}

func onText(content []byte, c Config) (*Experiment, error) {
	text, err := dataset.NewText("text", slices.Clone(content), nil)
	if err != nil {
		return nil, err
	}
	return NewOnText(text, c)
}

func mustOnText(t *testing.T, content []byte, c Config) *Experiment {
	t.Helper()
	e, err := onText(content, c)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestNoWindowOverlapsAnotherPartOfTheText(t *testing.T) {
	content := make([]byte, 250) // in which each byte is its own position
	for i := range content {
		content[i] = byte(i)
	}
	s, next := mustOnText(t, content, smallDecoder(t, "relu")).Problem.Split(0), float32(0)
	for i, part := range []trial.Examples{s.Validation, s.Train, s.Test} {
		var b trial.Batch
		part.Encode(&b, part.IDs)
		for k, x := range b.X {
			if b.Y[k] != x+1 {
				t.Fatalf("the target of byte %g is byte %g", x, b.Y[k])
			}
		}
		if slices.Min(b.X) < next || i == 2 && b.X[0] != 225 || i != 1 && !slices.IsSorted(b.Y) {
			t.Errorf("part %d predicts the bytes %v, and the one before it ends at %g", i, b.Y, next)
		}
		next = slices.Max(b.Y) + 1
	}
}

// No model can predict random bytes, so a loss below their entropy would show a leak.
func TestRandomTextScoresItsEntropy(t *testing.T) {
	content, rng, c := make([]byte, 6000), rand.New(rand.NewPCG(1, 1)), smallDecoder(t, "gelu")
	for i := range content {
		content[i] = "ACGT"[rng.IntN(4)]
	}
	c.Rate, c.Seeds = 0.01, 2
	if s := runExperiment(t, mustOnText(t, content, c)).Result.Arms[0]; math.Abs(*s.Score-math.Log(4)) > 0.02 || s.BeatsGuess {
		t.Errorf("got %g nats per byte, want ln 4", *s.Score)
	}
}

func TestATextIsLearnedWithinItsBudget(t *testing.T) {
	c := smallDecoder(t, "gelu")
	c.Steps, c.Seeds = 47, 2
	r := runExperiment(t, mustOnText(t, prose(rand.New(rand.NewPCG(1, 1)), 8000), c))
	if s := r.Result.Arms[0]; !s.BeatsGuess || s.Runs[0].Steps != 47 || s.CutShort > 0 {
		t.Errorf("got %+v", s)
	}
	if verdict := r.Verdict(); !strings.Contains(verdict, "a budget of 47 steps") || !strings.Contains(verdict, "only part of the data") || r.Warnings != nil {
		t.Errorf("the verdict is %q", verdict)
	}
	c.Steps, c.Epochs = 0, 1
	if r := mustOnText(t, bytes.Repeat(prose(rand.New(rand.NewPCG(1, 1)), 4000), 2), c).Report(); r.PartOfData != nil || len(r.Warnings) != 1 {
		t.Errorf("an epoch of a text that repeats itself gets %q and %q", r.PartOfData, r.Warnings)
	}
}

func TestWhatCannotFitInMemoryIsRefused(t *testing.T) {
	c := smallDecoder(t, "gelu")
	c.Layers, c.Width, c.Context, c.Batch = 12, 512, 256, trial.MaxBatch
	content := prose(rand.New(rand.NewPCG(1, 1)), 80_000)
	if _, err := onText(content, c); err == nil || !strings.Contains(err.Error(), "GB of memory") {
		t.Errorf("got %v", err)
	}
	c.Layers, c.Batch = 1, 1
	e := mustOnText(t, content, c)
	const limit = 200e6
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(limit))
	debug.SetMemoryLimit(int64(limit - headroom.Free() + 2.5*margin*e.trainingBytes))
	if err := e.fitInMemory(); err != nil || e.Problem.MaxWorkers != 2 {
		t.Errorf("%d networks at once, in the memory of two and a half: %v", e.Problem.MaxWorkers, err)
	}
}

func FuzzText(f *testing.F) {
	f.Add(prose(rand.New(rand.NewPCG(1, 1)), 180), uint8(7))
	f.Add(bytes.Repeat([]byte{0, 255}, 20), uint8(0))
	c := smallDecoder(f, "relu")
	f.Fuzz(func(t *testing.T, content []byte, context uint8) {
		c := c
		c.Context = 1 + int(context)
		e, err := onText(content, c)
		if err != nil {
			return
		}
		s := e.Problem.Split(0)
		for _, part := range []trial.Examples{s.Train, s.Validation, s.Test} {
			var b trial.Batch
			if part.Encode(&b, part.IDs); len(b.Y) == 0 || int(slices.Max(b.Y)) >= e.Config.Outputs || len(e.Report().Facts) == 0 {
				t.Errorf("got the targets %v, for a vocabulary of %d", b.Y, e.Config.Outputs)
			}
		}
	})
}
