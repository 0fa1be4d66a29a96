package inspect

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/hf"
	"github.com/ogive-go/ogive/internal/engine/headroom"
	"github.com/ogive-go/ogive/internal/file/npy"
	"github.com/ogive-go/ogive/internal/file/regular"
	"github.com/ogive-go/ogive/nn"
)

const (
	// Padding fills the end of a row of ids whose text is shorter than the others. transformers uses it for labels to ignore.
	Padding = nn.IgnoreClass
	// MaxIDs is the most elements in a file of ids.
	MaxIDs = 1 << 24
)

// readTexts reads a .npy file that holds one text, or a text in each row.
func readTexts(path string) ([][]int, error) {
	file, size, err := regular.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it is only read
	var texts [][]int
	array, err := npy.NewReader(file, size)
	if err == nil {
		texts, err = textsOf(array)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return texts, nil
}

func textsOf(array *npy.Reader) ([][]int, error) {
	switch {
	case array.HoldsText():
		return nil, errors.New("it holds strings: give token ids, from the model's tokenizer")
	case len(array.Shape) < 1 || len(array.Shape) > 2 || array.Len() == 0:
		return nil, fmt.Errorf("its shape is %v: give the ids of one text, or a row of ids for each text", array.Shape)
	case array.Len() > MaxIDs:
		return nil, fmt.Errorf("it has %d ids, and the limit is %d", array.Len(), MaxIDs)
	}
	const bytesPerID, bytesPerText = 16, 24
	length := int(array.Shape[len(array.Shape)-1])
	if err := headroom.Check("reading its ids", float64(array.Len())*(bytesPerID+bytesPerText/float64(length))); err != nil {
		return nil, err
	}
	values := make([]float64, array.Len())
	if err := array.Numbers(values); err != nil {
		return nil, err
	}
	ids, texts := make([]int, len(values)), make([][]int, len(values)/length)
	rowStride, columnStride := length, 1
	if array.Fortran {
		rowStride, columnStride = 1, len(texts)
	}
	for i := range texts {
		text := ids[i*length:][:length]
		for j := range text {
			id := values[i*rowStride+j*columnStride]
			if id != math.Trunc(id) || math.Abs(id) > math.MaxInt32 {
				return nil, fmt.Errorf("text %d has %v at position %d, which is not a token id", i, id, j)
			}
			text[j] = int(id)
		}
		if texts[i] = withoutPadding(text); len(texts[i]) == 0 {
			return nil, fmt.Errorf("text %d is nothing but padding", i)
		}
	}
	return texts, nil
}

func withoutPadding(text []int) []int {
	for len(text) > 0 && text[0] == Padding {
		text = text[1:]
	}
	for len(text) > 0 && text[len(text)-1] == Padding {
		text = text[:len(text)-1]
	}
	return text
}

// paddingNotes points out a text that seems to have been padded with a real id, which the model reads like any other.
func paddingNotes(texts [][]int) []string {
	const repeats = 4
	for i, text := range texts {
		if len(text) <= repeats {
			continue
		}
		for _, end := range [][]int{text[:repeats], text[len(text)-repeats:]} {
			if slices.Min(end) == slices.Max(end) {
				return []string{fmt.Sprintf("Text %d starts or ends with a run of id %d, which was read as text. If it is padding, replace it with %d.", i, end[0], Padding)}
			}
		}
	}
	return nil
}

// The number of texts that a model writes when it is given none, and the most tokens in each.
const (
	WrittenTexts  = 4
	WrittenLength = 128
)

// writeTexts draws each token from the model's own distribution. Always taking the likeliest
// would give one text, which soon repeats itself.
func writeTexts(ctx context.Context, model *hf.Model, seed uint64) ([][]int, error) {
	decoder, err := model.NewDecoder()
	if err != nil {
		return nil, fmt.Errorf("%w; give it token ids in a .npy file", err)
	}
	ends := model.EndIDs()
	begin, ok := model.BeginID()
	if !ok && len(ends) == 0 {
		return nil, errors.New("config.json has no bos_token_id or eos_token_id to start a text with; give token ids in a .npy file")
	} else if !ok {
		begin = ends[0] // in training, a text followed the end of another
	}
	if err := headroom.Check("writing texts", float64(model.DecoderSize(WrittenLength)+model.WorkingSize(1))+4*float64(model.Vocabulary())); err != nil {
		return nil, err
	}
	rng, logits := rand.New(rand.NewPCG(seed, 0)), make([]float32, model.Vocabulary())
	texts := make([][]int, WrittenTexts)
	for i := range texts {
		decoder.Reset()
		text := []int{begin}
		for ended := false; !ended && len(text) < min(WrittenLength, model.MaxLength()); {
			if err := errors.Join(ctx.Err(), decoder.Next(logits, text[len(text)-1])); err != nil {
				return nil, err
			}
			id := draw(logits, rng)
			text, ended = append(text, id), slices.Contains(ends, id)
		}
		texts[i] = text
	}
	return texts, nil
}

// draw returns an index with the probabilities of the softmax of logits, which it overwrites.
func draw(logits []float32, rng *rand.Rand) int {
	ogive.Softmax(logits, logits, []int{len(logits)}, 0)
	left := rng.Float64()
	for id, p := range logits {
		if left -= float64(p); left < 0 {
			return id
		}
	}
	return max(likeliest(logits), 0) // rounding left the sum a little below 1
}
