package hf

import (
	"fmt"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/nn"
)

// A Model is a pretrained Transformer. It never changes, and is safe for concurrent use.
type Model struct {
	modelType     string
	embeddings    embeddings
	layers        []layer
	finalNorm     nn.Layer   // or nil
	head          *nn.Linear // or nil
	logitsSoftCap float32
	causal        bool

	maxLength        int
	longAbove        int // longer texts use each layer's longAttention
	dynamicRotary    bool
	beginIDs, endIDs []int
	observer         Observer
}

// Type returns the model_type of the config, such as "llama".
func (m *Model) Type() string { return m.modelType }

// Dim returns the number of features in a token's hidden state.
func (m *Model) Dim() int { return m.embeddings.tokens.Dim() }

// Vocabulary returns the number of token ids, which run from 0.
func (m *Model) Vocabulary() int { return m.embeddings.tokens.Count() }

// Layers returns the number of layers.
func (m *Model) Layers() int { return len(m.layers) }

// MaxLength returns the most tokens that a text may have.
func (m *Model) MaxLength() int { return m.maxLength }

// CanDecode reports whether the model predicts the next token, and so has [Model.NewDecoder] and [Model.Logits].
func (m *Model) CanDecode() bool { return m.head != nil }

// BeginID returns the bos_token_id of config.json, if it has one.
func (m *Model) BeginID() (id int, ok bool) {
	if len(m.beginIDs) == 0 {
		return 0, false
	}
	return m.beginIDs[0], true
}

// EndIDs returns the eos_token_id of config.json: none, one or several ids that end a text.
func (m *Model) EndIDs() []int { return slices.Clone(m.endIDs) }

// passTokens is the most tokens that go through the model together, unless one text is longer.
const passTokens = 2 * gemm.BlockRows

// Encode sets dst to transformers' last_hidden_state: a row of Dim values for each token of each
// text, without padding. A text gets the same bits whatever other texts share the call.
//
// It returns an error, and leaves dst as it was, if an id is out of range, a text is longer than
// MaxLength, or dst does not have exactly that many rows.
func (m *Model) Encode(dst []float32, texts ...[]int) error {
	if err := m.Check(texts...); err != nil {
		return err
	}
	tokens := 0
	for _, text := range texts {
		tokens += len(text)
	}
	if len(dst)%m.Dim() != 0 || len(dst)/m.Dim() != tokens {
		return fmt.Errorf("ogive: dst has %d elements, but needs %d for each of %d tokens", len(dst), m.Dim(), tokens)
	}
	for len(texts) > 0 {
		count, tokens := m.nextPass(texts)
		m.encode(dst[:tokens*m.Dim()], texts[:count])
		dst, texts = dst[tokens*m.Dim():], texts[count:]
	}
	return nil
}

// nextPass returns how many of the first texts go through the model together, and their tokens.
func (m *Model) nextPass(texts [][]int) (count, tokens int) {
	for _, text := range texts {
		if count > 0 && (tokens+len(text) > passTokens || m.isLong(len(text)) != m.isLong(len(texts[0]))) {
			break
		}
		count, tokens = count+1, tokens+len(text)
	}
	return count, tokens
}

func (m *Model) isLong(length int) bool { return length > m.longAbove }

func (m *Model) encode(dst []float32, texts [][]int) {
	scratch := memory.Borrow()
	p := pass{ids: memory.Take[int](scratch, len(dst)/m.Dim())[:0], lengths: memory.Take[int](scratch, len(texts)), long: m.isLong(len(texts[0]))}
	for i, text := range texts {
		p.ids, p.lengths[i] = append(p.ids, text...), len(text)
	}
	m.forward(dst, memory.TakeRows(scratch, len(p.ids), m.Dim()), &p)
	scratch.Release()
}

// Check returns the error that Encode would give for an id out of range or a text that is too long.
func (m *Model) Check(texts ...[]int) error {
	for i, text := range texts {
		if err := m.checkText(0, text); err != nil {
			return fmt.Errorf("ogive: text %d: %w", i, err)
		}
	}
	return nil
}

// checkText checks ids that follow the given number of tokens.
func (m *Model) checkText(before int, ids []int) error {
	if length := before + len(ids); length > m.maxLength {
		hint := ""
		if m.dynamicRotary {
			hint = "; ogive does not implement dynamic rotary scaling beyond max_position_embeddings"
		}
		return fmt.Errorf("%d tokens are too long for this model, which takes at most %d%s", length, m.maxLength, hint)
	}
	for i, id := range ids {
		if id < 0 || id >= m.Vocabulary() {
			return fmt.Errorf("id %d, at position %d, is out of range: the model has ids 0 to %d", id, before+i, m.Vocabulary()-1)
		}
	}
	return nil
}

// Logits sets dst to a row of Vocabulary logits for each row of hidden, which comes from
// [Model.Encode]. Each row scores the token that follows its own.
func (m *Model) Logits(dst, hidden []float32) error {
	if err := m.checkCanDecode(); err != nil {
		return err
	}
	if len(hidden)%m.Dim() != 0 || len(dst)%m.Vocabulary() != 0 || len(hidden)/m.Dim() != len(dst)/m.Vocabulary() {
		return fmt.Errorf("ogive: %d hidden values and %d logits are not the same number of rows of %d and %d", len(hidden), len(dst), m.Dim(), m.Vocabulary())
	}
	m.head.Forward(dst, hidden)
	if limit := m.logitsSoftCap; limit != 0 {
		engine.Affine(dst, dst, 1/limit, 0)
		ogive.Tanh(dst, dst)
		engine.Affine(dst, dst, limit, 0)
	}
	return nil
}

func (m *Model) checkCanDecode() error {
	switch {
	case !m.causal:
		return fmt.Errorf("ogive: this %s model is an encoder: its tokens see those that follow them, so it cannot predict the next", m.modelType)
	case m.head == nil:
		return fmt.Errorf("ogive: this %s model cannot predict tokens: it has no tensor lm_head.weight, and tie_word_embeddings is false", m.modelType)
	}
	return nil
}

// FeedForward returns the feed-forward block of a layer, counted from 0. It is the model's own, so do not train it.
func (m *Model) FeedForward(layer int) *nn.FeedForward {
	return m.layers[layer].feedForward.FeedForward
}

// WithActivation returns a model that has f as the activation of the given layers, or of all
// if none is given. In a gated block, f is the function of the gate. It shares m's weights.
func (m *Model) WithActivation(f ogive.Func, layers ...int) (*Model, error) {
	for _, i := range layers {
		if i < 0 || i >= m.Layers() {
			return nil, fmt.Errorf("ogive: layer %d is out of range: the model has layers 0 to %d", i, m.Layers()-1)
		}
	}
	changed := *m
	changed.layers = slices.Clone(m.layers)
	for i, l := range m.layers {
		if len(layers) == 0 || slices.Contains(layers, i) {
			changed.layers[i].feedForward = l.feedForward.withActivation(f)
		}
	}
	return &changed, nil
}

// An Observer sees the values around the activation of a layer, for some tokens. Both slices have a row for
// each token, as wide as the block's Hidden. inputs is what the activation receives. outputs is what the
// next projection receives, so in a gated block it includes the factor from up. They are valid until it returns.
type Observer func(layer int, inputs, outputs []float32)

// WithObserver returns a model that calls observe as it runs, on the caller's goroutine. Each layer's
// tokens come in order, perhaps in several calls. It shares m's weights.
func (m *Model) WithObserver(observe Observer) *Model {
	changed := *m
	changed.observer = observe
	return &changed
}
