package hf

import (
	"errors"
	"fmt"

	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/nn"
)

// A Decoder holds the keys and values of one text. One goroutine uses it at a time,
// but any number of decoders may share a model.
type Decoder struct {
	model  *Model
	length int
	caches []*nn.KeyValueCache
	long   bool  // the caches are those of LongRoPE's second set of frequencies
	ids    []int // the text so far, for as long as it may have to be computed again with that set
}

// NewDecoder returns a decoder with an empty text. It is an error if the model is an encoder, or was saved without its head.
func (m *Model) NewDecoder() (*Decoder, error) {
	if err := m.checkCanDecode(); err != nil {
		return nil, err
	}
	d := &Decoder{model: m, caches: make([]*nn.KeyValueCache, m.Layers())}
	if m.isLong(m.maxLength) {
		d.ids = make([]int, 0, m.longAbove)
	}
	d.newCaches(false)
	return d, nil
}

func (d *Decoder) newCaches(long bool) {
	for i := range d.caches {
		d.caches[i] = d.model.layers[i].attentionFor(long).NewCache()
	}
	d.length, d.long = 0, long
}

// Len returns the number of tokens so far.
func (d *Decoder) Len() int { return d.length }

// Reset empties d for another text, and keeps its memory.
func (d *Decoder) Reset() {
	if d.long {
		d.newCaches(false)
	}
	for _, cache := range d.caches {
		cache.Reset()
	}
	d.length, d.ids = 0, d.ids[:0]
}

// Grow makes room for n more tokens, or as many as the model takes. Without it, the
// keys and values grow by 256 tokens at a time, and otherwise Next allocates nothing once warm.
func (d *Decoder) Grow(n int) {
	for _, cache := range d.caches {
		cache.Grow(min(max(n, 0), d.model.maxLength-d.length))
	}
}

// Next appends ids to the text, and sets logits, of length Vocabulary, to the scores of the token
// that follows the last. With nil logits it only appends. The bits are those that Encode and Logits
// give for the last token of the whole text, however it was cut into calls.
//
// It returns an error, and changes nothing, if there are no ids, one is out of range, or the text would exceed MaxLength.
func (d *Decoder) Next(logits []float32, ids ...int) error {
	m := d.model
	if len(ids) == 0 {
		return errors.New("ogive: Next needs at least one id")
	}
	if logits != nil && len(logits) != m.Vocabulary() {
		return fmt.Errorf("ogive: logits has %d elements, but the model has %d ids", len(logits), m.Vocabulary())
	}
	if err := m.checkText(d.length, ids); err != nil {
		return fmt.Errorf("ogive: %w", err)
	}
	if !d.long && m.isLong(d.length+len(ids)) {
		// The earlier tokens change their frequencies too, so their keys and values are out of date.
		d.newCaches(true)
		_ = d.extend(nil, d.ids) // only logits can fail
	} else if !d.long && d.ids != nil {
		d.ids = append(d.ids, ids...)
	}
	return d.extend(logits, ids)
}

func (d *Decoder) extend(logits []float32, ids []int) (err error) {
	m, scratch, most := d.model, memory.Borrow(), min(len(ids), passTokens)
	hidden, buffer := memory.TakeRows(scratch, most, m.Dim()), memory.TakeRows(scratch, most, m.Dim())
	// The ids are copied so that the caller's stay on its stack.
	copied, lengths := memory.Take[int](scratch, most), memory.Take[int](scratch, 1)
	for len(ids) > 0 {
		n := copy(copied, ids)
		hidden, lengths[0] = hidden[:n*m.Dim()], n
		m.forward(hidden, buffer[:len(hidden)], &pass{ids: copied[:n], lengths: lengths, caches: d.caches, start: d.length, long: d.long})
		ids, d.length = ids[n:], d.length+n
	}
	if logits != nil {
		err = m.Logits(logits, hidden[len(hidden)-m.Dim():])
	}
	scratch.Release()
	return err
}
