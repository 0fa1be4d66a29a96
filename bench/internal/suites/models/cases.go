package models

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/tensor"
)

// mixedLengths returns the lengths of 32 sentences: from 6 to 64 tokens, more of them short, in no order.
func mixedLengths() []int {
	lengths := make([]int, 32)
	for i := range lengths {
		lengths[i*13%32] = int(math.Round(6 * math.Pow(64.0/6, float64(i)/31)))
	}
	return lengths
}

// addInts appends an input of whole numbers, which the workers receive as float32.
func addInts(w *measure.Workload, values []int) {
	t, data := tensor.New[float32]([]int{len(values)})
	for i, v := range values {
		data[i] = float32(v)
	}
	w.Inputs = append(w.Inputs, t)
}

func randomIDs(rng *rand.Rand, s shape, n int) []int {
	ids := make([]int, n)
	for i := range ids {
		ids[i] = rng.IntN(s.vocabulary)
	}
	return ids
}

// encodeCase returns the case of one call on texts of the given lengths. Its operation is the model's folder.
func encodeCase(s shape, lengths ...int) measure.Case {
	label := fmt.Sprintf("%s, %d tokens", s.name, lengths[0])
	if len(lengths) > 1 {
		label = fmt.Sprintf("%s, %d texts of %d to %d tokens", s.name, len(lengths), slices.Min(lengths), slices.Max(lengths))
	}
	return measure.Case{Function: s.name, Label: label, Shape: lengths, Units: 1, KeepOverhead: true, Build: func([]int) *measure.Workload {
		model, dir := s.load()
		w, rng, texts := &measure.Workload{Op: dir}, rand.New(rand.NewPCG(1, 0)), [][]int(nil)
		for _, length := range lengths {
			texts = append(texts, randomIDs(rng, s, length))
		}
		ids := slices.Concat(texts...)
		addInts(w, ids)
		addInts(w, lengths)
		var hidden []float32
		w.Output, hidden = tensor.NewProduct([]int{len(ids), s.dim})
		w.Run = func() { check(model.Encode(hidden, texts...)) }
		return w
	}}
}

const (
	promptLength      = 16
	bfloat16Tolerance = 0.2 // PyTorch rounds every intermediate value to bfloat16
)

// decodeCase returns the case of one token after a context of the given length.
//
// Its output is the logits that follow a short prompt, which is all that PyTorch computes beforehand: it repeats
// the prompt's keys and values to fill its context. It then drops each token again, while ogive's context grows.
func decodeCase(s shape, context int) measure.Case {
	label := fmt.Sprintf("a context of %d", context)
	return measure.Case{Function: s.name, Label: label, Shape: []int{s.bytesPerToken(context)}, Units: 1, KeepOverhead: true, Build: func([]int) *measure.Workload {
		model, dir := s.load()
		w, ids := &measure.Workload{Op: dir}, randomIDs(rand.New(rand.NewPCG(1, 0)), s, context)
		addInts(w, ids[:promptLength])
		addInts(w, []int{context})

		decoder, err := model.NewDecoder()
		check(err)
		const timedTokens = 512 // more than a run takes at the default rounds
		decoder.Grow(context + timedTokens)
		afterPrompt, logits := make([]float32, s.vocabulary), make([]float32, s.vocabulary)
		check(decoder.Next(afterPrompt, ids[:promptLength]...))
		if context > promptLength {
			check(decoder.Next(nil, ids[promptLength:]...))
		}
		var output []float32
		w.Output, output = tensor.New[float32]([]int{s.vocabulary})
		w.Output.Check = func(want []byte) error { return tensor.Compare(output, tensor.View[float32](want), bfloat16Tolerance) }
		w.Run = func() { check(decoder.Next(logits, ids[0])) }
		w.Store = func() { copy(output, afterPrompt) }
		return w
	}}
}

// check stops the run after an error that no case should meet, such as a full disk.
func check(err error) {
	if err != nil {
		panic(err)
	}
}
