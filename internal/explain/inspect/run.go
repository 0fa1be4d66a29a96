package inspect

import (
	"math"
	"slices"

	"github.com/ogive-go/ogive/hf"
	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/nn"
)

// A run is one version of the model, with its outputs for the latest batch of texts and its sums over all.
type run struct {
	model      *hf.Model
	activation explain.Activation
	top        []int // the likeliest token after each, or −1 if the logits hold NaN

	lossSum        float64
	predictions    int
	distance, norm float64 // squared: from the original's hidden states, and of those
	topChanged     int
}

// batchTokens is the most tokens that go through the model together, unless one text is longer.
const batchTokens = 768

// A batch is some texts, with buffers that all the runs use in turn.
type batch struct {
	texts  [][]int
	next   []int // the id after each token, or Padding at the end of a text
	logits []float32
}

// take makes b the first few of the texts, and returns the rest.
func (b *batch) take(texts [][]int) (rest [][]int) {
	count := 0
	for b.next = b.next[:0]; count == 0 || count < len(texts) && len(b.next)+len(texts[count]) <= batchTokens; count++ {
		b.next = append(append(b.next, texts[count][1:]...), Padding)
	}
	b.texts = texts[:count]
	return texts[count:]
}

// logitRows returns how many tokens get their logits at a time. Those of a whole text can take gigabytes.
func logitRows(model *hf.Model) int {
	const mostLogits = 8 << 20
	if !model.CanDecode() {
		return 0
	}
	return min(max(mostLogits/model.Vocabulary(), 1), 96)
}

// add sets hidden to the last hidden states of a batch, and adds its loss.
func (r *run) add(hidden []float32, b *batch) error {
	if err := r.model.Encode(hidden, b.texts...); err != nil || !r.model.CanDecode() {
		return err
	}
	dim, vocabulary := r.model.Dim(), r.model.Vocabulary()
	r.top = r.top[:0]
	for next := range slices.Chunk(b.next, len(b.logits)/vocabulary) {
		logits := b.logits[:len(next)*vocabulary]
		if err := r.model.Logits(logits, hidden[len(r.top)*dim:][:len(next)*dim]); err != nil {
			return err
		}
		predictions := 0
		for i, id := range next {
			if r.top = append(r.top, likeliest(logits[i*vocabulary:][:vocabulary])); id != Padding {
				predictions++
			}
		}
		if predictions > 0 {
			r.lossSum += float64(predictions) * nn.CrossEntropy(nil, logits, next)
			r.predictions += predictions
		}
	}
	return nil
}

// likeliest returns the index of the first largest logit, or −1 if there is a NaN.
func likeliest(logits []float32) (top int) {
	largest := logits[0]
	for id, logit := range logits {
		if logit <= largest {
			continue
		} else if math.IsNaN(float64(logit)) {
			return -1
		}
		top, largest = id, logit
	}
	return top
}

// compare adds the differences between the outputs of r for a batch and those of the original model.
func (r *run) compare(hidden, originalHidden []float32, originalTop []int) {
	var distance, norm float64
	for i, x := range originalHidden {
		difference := float64(hidden[i]) - float64(x)
		distance, norm = distance+difference*difference, norm+float64(x)*float64(x)
	}
	r.distance, r.norm = r.distance+distance, r.norm+norm
	for i, top := range originalTop {
		if r.top[i] != top {
			r.topChanged++
		}
	}
	r.top = nil // there may be many swaps
}

// loss returns the mean cross-entropy, or nil if no token was predicted.
func (r *run) loss() *float {
	if r.predictions == 0 {
		return nil
	}
	return new(float(r.lossSum / float64(r.predictions)))
}
