package setup

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/metric"
	"github.com/ogive-go/ogive/internal/experiment/report"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/render/console"
)

// A text is cut into three runs of bytes: a short one to validate, one to train on, and the last tenth to test.
// Validation comes first because the bytes just before the test are the most like it, and so the most worth training on.
// An example is a window of Context bytes, each of whose targets is the byte after it. No window crosses a cut.
const (
	heldOutShare = 10 // one part in this many tests, and at most as much of the rest validates
	// More would cost more time than it took luck out of the scores. A longer test text is sampled evenly.
	maxValidationBytes, maxTestBytes = 1 << 14, 1 << 18
	// maxTrainWindows limits the list of the places where a training window may start. In a shorter text, that is any byte.
	maxTrainWindows = 1 << 22
	// Neighbouring windows resemble each other, so the luck of the test text is judged from this many runs of them.
	testBlocks = 20
)

// A textExperiment is an experiment on predicting the next byte. Every seed has the same split.
type textExperiment struct {
	*Experiment
	text                    *dataset.Text
	train, validation, test []uint8
}

// NewOnText completes the settings for a text, and checks that they fit it.
func NewOnText(text *dataset.Text, c Config) (*Experiment, error) {
	c, err := c.Complete()
	if err != nil {
		return nil, err
	}
	m := metric.Named(cmp.Or(c.Metric, metric.LogLoss.Key))
	if m != metric.LogLoss && m != metric.Accuracy {
		return nil, fmt.Errorf("--metric %s does not apply to text: use log_loss or accuracy", m.Key)
	}
	e := &textExperiment{Experiment: &Experiment{Config: c}, text: text}
	if err := e.cut(); err != nil {
		return nil, err
	}
	s := e.split()
	e.sizes = Sizes{(len(e.train) - 1) / c.Context, len(s.Validation.IDs), len(s.Test.IDs)}
	if c.Epochs > 0 { // an epoch is as many windows as would cover the text once
		e.Config.Steps, e.Config.Epochs = c.StepsOfEpochs(e.sizes.Train), 0
	}
	e.Config.Config = e.Config.For(len(s.Train.IDs))
	e.Config.Metric, e.Config.Outputs = m.Key, len(text.Vocabulary)
	e.Problem = &trial.Problem{
		Metric: m, Split: func(int) *trial.Split { return s },
		Design: trial.Design{SharedTest: true, TestSize: e.sizes.Test * c.Context},
	}
	e.describe, e.dataBytes = e.describeText, float64(len(text.Tokens)+len(text.Test)+4*len(s.Train.IDs))
	e.content = func() []any { return []any{text.Tokens, text.Test} }
	return e.Experiment, e.addNetwork()
}

func (e *textExperiment) cut() error {
	const leastTestWindows = 2
	rest, window := e.text.Tokens, e.Config.Context+1
	if least := leastTestWindows * heldOutShare * window; len(rest) < least {
		return fmt.Errorf("%s: the text has %d bytes, and a --context of %d needs at least %d", e.text.Name, len(rest), e.Config.Context, least)
	}
	if e.test = e.text.Test; e.test == nil {
		at := int(int64(len(rest)) * (heldOutShare - 1) / heldOutShare)
		rest, e.test = rest[:at], rest[at:]
	} else if len(e.test) < leastTestWindows*window {
		return fmt.Errorf("--test: the text has %d bytes, and a --context of %d needs at least %d", len(e.test), e.Config.Context, leastTestWindows*window)
	}
	at := min(len(rest)/heldOutShare, maxValidationBytes+1)
	e.validation, e.train = rest[:at], rest[at:]
	return nil
}

func (e *textExperiment) split() *trial.Split {
	context := e.Config.Context
	counts := make([]int, len(e.text.Vocabulary))
	for _, token := range e.train {
		counts[token]++
	}
	s := &trial.Split{
		Train:      windows(e.train, context, 1, maxTrainWindows),
		Validation: windows(e.validation, context, context, maxValidationBytes/context),
		Test:       windows(e.test, context, context, maxTestBytes/context),
		Targets:    metric.ClassTargets(counts),
	}
	for i, n := 0, len(s.Test.IDs); i < n; i++ {
		s.TestParts = append(s.TestParts, uint8(i*min(n, testBlocks)/n))
	}
	return s
}

// windows returns the examples that start at multiples of stride or, if there are too many, an even sample of them.
func windows(tokens []uint8, context, stride, most int) trial.Examples {
	all := (len(tokens)-context-1)/stride + 1
	starts := make([]int32, min(all, most))
	for i := range starts {
		starts[i] = int32(int64(i)*int64(all)/int64(len(starts))) * int32(stride)
	}
	return trial.Examples{IDs: starts, Encode: func(b *trial.Batch, starts []int32) {
		b.Resize(len(starts)*context, len(starts)*context)
		for i, start := range starts {
			window := tokens[start:][:context+1]
			for k := range context {
				b.X[i*context+k], b.Y[i*context+k] = float32(window[k]), float32(window[k+1])
			}
		}
	}}
}

func (e *textExperiment) describeText(r *report.Report) {
	c, tested := e.Config, e.sizes.Test*e.Config.Context
	source := "the last tenth"
	if e.text.Test != nil {
		source = "the test file"
	}
	if len(e.test) > tested+c.Context {
		source = "an even sample of " + source
	}
	r.Name, r.Task, r.SplitsAreSeeds = e.text.Name, "language modelling", true
	if e.Problem.Metric == metric.LogLoss {
		r.MetricReason = "in nats per byte"
	}
	r.Facts = []report.Fact{
		{Label: "Text", Text: fmt.Sprintf("%q: %s bytes, of %d different values.", e.text.Name, console.Count(len(e.text.Tokens)), len(e.text.Vocabulary))},
		{Label: "Split", Text: fmt.Sprintf("The first %s bytes validate, the next %s train, and %s tests, with %s. No training window overlaps the held-out text. "+
			"Each activation is trained on this split with --seeds %d.",
			console.Count(len(e.validation)), console.Count(len(e.train)), source, console.Count(tested), c.Seeds)},
	}
	r.PartOfData = e.partOfData("bytes", c.Context)
	if repeated, of := e.repeatedPassages(); 4*repeated >= of {
		r.Warnings = []string{fmt.Sprintf("The training text also holds %d of %d passages sampled from the test text, so the scores may reward memorising.", repeated, of)}
	}
	r.Data = struct {
		Name       string `json:"name"`
		Bytes      int    `json:"bytes"`
		Vocabulary int    `json:"vocabulary"`
		Split      Sizes  `json:"split"`
	}{e.text.Name, len(e.text.Tokens), len(e.text.Vocabulary), Sizes{len(e.train), e.sizes.Validation * c.Context, tested}}
}

// repeatedPassages looks for some passages of the test text in the training text.
func (e *textExperiment) repeatedPassages() (repeated, of int) {
	const passages, passageBytes, searchedBytes = 16, 128, 1 << 26
	length := min(passageBytes, len(e.test))
	for i := range passages {
		if bytes.Contains(e.train[:min(len(e.train), searchedBytes)], e.test[(len(e.test)-length)/passages*i:][:length]) {
			repeated++
		}
	}
	return repeated, passages
}
