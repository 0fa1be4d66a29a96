// Package inspect measures what the activations of a pretrained model receive and give on
// some texts, and how its outputs change when they are swapped for others.
package inspect

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/hf"
	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/render/console"
	"github.com/ogive-go/ogive/nn"
)

type float = console.JSONFloat

// A Request says what to inspect.
type Request struct {
	Dir     string // the model's folder
	IDsPath string // a .npy file of token ids; if it is empty, the model writes its own texts
	Seed    uint64 // of those texts
	Swaps   []explain.Activation
	Layers  string // where to swap, such as "0,3-5"; empty means everywhere
}

// A Report holds the measures of a model on some texts.
type Report struct {
	ModelType     string   `json:"model_type"`
	Texts         int      `json:"texts"`
	Tokens        int      `json:"tokens"`
	Written       [][]int  `json:"written_ids,omitempty"` // if the model wrote the texts
	Loss          *float   `json:"loss,omitempty"`        // of a decoder, in nats per predicted token
	Layers        []Layer  `json:"layers"`
	SwappedLayers []int    `json:"swapped_layers,omitempty"` // nil means all
	Swaps         []Swap   `json:"swaps"`
	Notes         []string `json:"notes,omitempty"`
}

// A Swap is the effect of another activation.
type Swap struct {
	Activation string `json:"activation"`
	Change     float  `json:"change"` // the relative norm of the change in the last hidden state
	Loss       *float `json:"loss,omitempty"`
	TopChanged *float `json:"top_token_changed,omitempty"` // the share of positions whose likeliest next token is another

	f ogive.Func
}

// Run loads the model and measures it. It returns as soon as ctx is cancelled, although a load
// or a text that is under way, which can take minutes, then runs to its end in the background.
func Run(ctx context.Context, request Request) (*Report, error) {
	var report *Report
	done := make(chan error, 1)
	go func() {
		var err error
		report, err = request.run(ctx)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		return report, err
	}
}

func (q Request) run(ctx context.Context) (*Report, error) {
	// What can be checked without the model is checked before it is loaded.
	for _, a := range q.Swaps {
		if err := a.NeedsVector("it cannot replace an activation"); err != nil {
			return nil, err
		}
	}
	ranges, err := parseRanges(q.Layers)
	if err != nil {
		return nil, err
	}
	var texts [][]int
	if q.IDsPath != "" {
		if texts, err = readTexts(q.IDsPath); err != nil {
			return nil, err
		}
	}
	model, err := hf.Load(q.Dir)
	if err != nil {
		return nil, err
	}
	r := &Report{ModelType: model.Type(), Swaps: []Swap{}, Notes: paddingNotes(texts)}
	if r.SwappedLayers, err = ranges.layers(model.Layers()); err != nil {
		return nil, err
	}
	runs, err := q.newRuns(model, r.SwappedLayers)
	if err != nil {
		return nil, err
	}
	if texts == nil {
		if texts, err = writeTexts(ctx, model, q.Seed); err != nil {
			return nil, err
		}
		r.Written = texts
	} else if err := model.Check(texts...); err != nil {
		return nil, fmt.Errorf("%s: %s", q.IDsPath, strings.TrimPrefix(err.Error(), "ogive: "))
	}
	if err := r.measure(ctx, model, runs, texts); err != nil {
		return nil, err
	}
	return r, nil
}

func (q Request) newRuns(model *hf.Model, layers []int) ([]*run, error) {
	var runs []*run
	for _, a := range q.Swaps {
		if a.Kind == explain.Gated && !model.FeedForward(0).IsGated() {
			return nil, fmt.Errorf("%s needs a gate, and the feed-forward blocks of this %s model have none; try %v", a.Name, model.Type(), a.Func)
		}
		swapped, err := model.WithActivation(a.Func, layers...)
		if err != nil {
			return nil, err
		}
		runs = append(runs, &run{model: swapped, activation: a})
	}
	return runs, nil
}

// measure takes each text through the original model, and then through each swap.
func (r *Report) measure(ctx context.Context, model *hf.Model, swaps []*run, texts [][]int) error {
	meters := make([]*meter, model.Layers())
	for i := range meters {
		meters[i] = newMeter(model.FeedForward(i))
	}
	original := &run{model: model.WithObserver(func(layer int, inputs, outputs []float32) { meters[layer].add(inputs, outputs) })}
	for _, text := range texts {
		if err := errors.Join(ctx.Err(), original.add(text)); err != nil {
			return err
		}
		for _, swap := range swaps {
			if err := errors.Join(ctx.Err(), swap.add(text)); err != nil {
				return err
			}
			swap.compareWith(original)
		}
		r.Texts, r.Tokens = r.Texts+1, r.Tokens+len(text)
	}

	r.Loss = original.loss()
	for i, m := range meters {
		r.Layers = append(r.Layers, m.layer(i, texts))
	}
	for _, s := range swaps {
		swap := Swap{Activation: s.activation.Name, Change: float(math.Sqrt(s.distance / s.norm)), Loss: s.loss(), f: s.activation.Func}
		if model.CanDecode() {
			swap.TopChanged = new(float(s.topChanged) / float(r.Tokens))
		}
		r.Swaps = append(r.Swaps, swap)
	}
	return nil
}

// A run is one version of the model, with its outputs for the latest text and its sums over all.
type run struct {
	model      *hf.Model
	activation explain.Activation
	hidden     []float32
	top        []int // the likeliest token after each, or −1 if the logits hold NaN

	lossSum        float64
	predictions    int
	distance, norm float64 // squared: from the original's hidden states, and of those
	topChanged     int
}

func (r *run) add(text []int) error {
	dim, vocabulary := r.model.Dim(), r.model.Vocabulary()
	r.hidden, r.top = make([]float32, len(text)*dim), nil
	if err := r.model.Encode(r.hidden, text); err != nil || !r.model.CanDecode() {
		return err
	}
	const rowsAtATime = 48 // the logits of a whole text can take gigabytes
	buffer := make([]float32, min(rowsAtATime, len(text))*vocabulary)
	for first := 0; first < len(text); first += rowsAtATime {
		end := min(first+rowsAtATime, len(text))
		logits := buffer[:(end-first)*vocabulary]
		if err := r.model.Logits(logits, r.hidden[first*dim:end*dim]); err != nil {
			return err
		}
		for row := range slices.Chunk(logits, vocabulary) {
			r.top = append(r.top, slices.Index(row, slices.Max(row)))
		}
		if next := text[first+1 : min(end+1, len(text))]; len(next) > 0 {
			r.lossSum += float64(len(next)) * nn.CrossEntropy(nil, logits[:len(next)*vocabulary], next)
			r.predictions += len(next)
		}
	}
	return nil
}

func (r *run) compareWith(original *run) {
	for i, x := range original.hidden {
		difference := float64(r.hidden[i]) - float64(x)
		r.distance, r.norm = r.distance+difference*difference, r.norm+float64(x)*float64(x)
	}
	for i, top := range original.top {
		if r.top[i] != top {
			r.topChanged++
		}
	}
	r.hidden = nil
}

// loss returns the mean cross-entropy, or nil if no token was predicted.
func (r *run) loss() *float {
	if r.predictions == 0 {
		return nil
	}
	return new(float(r.lossSum / float64(r.predictions)))
}
