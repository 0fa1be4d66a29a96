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
	model, err := load(q.Dir)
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
	if err := checkMemory(model, texts); err != nil {
		return nil, err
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

// measure takes each batch of texts through the original model, and then through each swap.
func (r *Report) measure(ctx context.Context, model *hf.Model, swaps []*run, texts [][]int) error {
	meters := make([]*meter, model.Layers())
	for i := range meters {
		meters[i] = newMeter(model.FeedForward(i))
	}
	original := &run{model: model.WithObserver(func(layer int, inputs, outputs []float32) { meters[layer].add(inputs, outputs) })}
	b := &batch{logits: make([]float32, logitRows(model)*model.Vocabulary())}
	var buffer []float32
	for rest := texts; len(rest) > 0; {
		rest = b.take(rest)
		size := len(b.next) * model.Dim()
		buffer = slices.Grow(buffer[:0], 2*size)[:2*size]
		before, after := buffer[:size], buffer[size:]
		if err := errors.Join(ctx.Err(), original.add(before, b)); err != nil {
			return err
		}
		for _, swap := range swaps {
			if err := errors.Join(ctx.Err(), swap.add(after, b)); err != nil {
				return err
			}
			swap.compare(after, before, original.top)
		}
		r.Texts, r.Tokens = r.Texts+len(b.texts), r.Tokens+len(b.next)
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
