package guide

import (
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/explain"
)

const (
	onYourTable  = "It runs on the built-in digits; for your own table, add FILE --target COLUMN."
	onYourImages = "It runs on the built-in digits; for your own images, add a .npz FILE, or a folder with a subfolder for each class."
	onYourText   = "Put any text file in place of text.txt. A megabyte is plenty."
)

// A test is the network of ogive compare that is most like an architecture.
type test struct {
	arguments, note string
	withoutNorm     string // the flags for a deep network without normalisation
	standsIn        string // the kind of network that it trains, if that is not the architecture's own
}

var (
	mlpTest = test{note: onYourTable, withoutNorm: "--hidden 64,64,64,64,64,64 --norm none"}
	cnnTest = test{arguments: " --arch cnn", note: onYourImages, withoutNorm: "--channels 16,16,16,32,32,32 --norm none"}
)

func (t test) standingIn(kind string) test {
	t.standsIn = kind
	return t
}

var tests = map[string]test{
	mlp:           mlpTest,
	cnn:           cnnTest,
	cnnEfficient:  cnnTest.standingIn("a small, plain CNN"),
	cnnMobile:     cnnTest.standingIn("a small, plain CNN"),
	encoder:       {arguments: " --arch " + encoder, note: onYourImages, withoutNorm: "--layers 4 --norm none"},
	decoder:       {arguments: " text.txt --arch " + decoder, note: onYourText, withoutNorm: "--layers 4 --norm none"},
	rnn:           mlpTest.standingIn("an MLP"),
	discriminator: cnnTest.standingIn("a CNN to classify"),
}

// planTest writes a compare command that tests the advice against the alternatives and the convention.
func (a *Advice) planTest(usual Pick, dropoutFlags string) {
	s, t := a.Situation, tests[a.Situation.Arch]
	a.Compare, a.CompareNote = compareLine(t.arguments, slices.Concat([]Pick{a.First}, a.Alternatives, []Pick{usual})), t.note
	switch {
	case s.has(NoNorm):
		a.Compare += " " + t.withoutNorm
	case s.has(Normalised) && t.arguments == mlpTest.arguments: // only an MLP has no normalisation by default
		a.Compare += " --norm batch"
	}
	if dropoutFlags != "" {
		a.Compare += " " + dropoutFlags
	}
	if t.standsIn != "" {
		a.CompareNote += " It trains " + t.standsIn + ", so it is only a first hint for " + conventions[s.Arch].title + "."
	}
}

// compareLine returns the command that tests the picks against the first of them.
func compareLine(arguments string, picks []Pick) string {
	var specs []string
	for _, p := range picks {
		if _, err := explain.Parse(p.Choice); err == nil && !slices.Contains(specs, p.Choice) {
			specs = append(specs, p.Choice)
		}
	}
	return "ogive compare" + arguments + " --activations " + shellQuote(strings.Join(specs, ",")) + " --baseline " + shellQuote(specs[0])
}

func shellQuote(text string) string {
	if strings.Contains(text, "(") {
		return `"` + text + `"`
	}
	return text
}
