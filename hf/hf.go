// Package hf runs pretrained Transformers from Hugging Face model folders.
//
// [Load] reads a whole model, which encodes texts and, if it is a language model, continues
// them. It knows BERT and its relatives, GPT-2, Llama, Mistral, Qwen, Gemma, Phi-3 and Apertus,
// saved with or without a task head: docs/models.md lists them. A text is a list of token ids.
// The package has no tokenizer and no sampler.
//
// [LoadFeedForward] reads the feed-forward block of one layer.
//
// Neither guesses: a folder that ogive cannot compute exactly is an error that names the cause.
package hf

import (
	"fmt"

	"github.com/ogive-go/ogive/nn"
)

// Load returns the model in dir, which holds config.json and model.safetensors or its shards.
// 16-bit weights stay at 16 bits, and tied ones are held once. The arithmetic is float32.
//
// A setting or a tensor that would change the result, and that ogive does not implement, is
// an error that names it. Task heads other than a language model's are not read.
func Load(dir string) (*Model, error) {
	l, err := openModel(dir)
	return finish(l, err, (*loader).model)
}

// LoadFeedForward returns the feed-forward block of a layer, counted from 0, of the
// model in dir. It reads config.json, and from model.safetensors or its shards only
// the tensors of that block. 16-bit weights stay at 16 bits.
//
// The block computes what transformers computes in eval mode, without the residual
// and the norm, and has no dropout. Gemma 1 is the one exception: its hidden_activation
// is followed, and without that key "gelu" means the tanh form, which it was trained with.
//
// A tensor inside the block that would not be applied is an error, and so is a PEFT
// adapter in dir.
func LoadFeedForward(dir string, layer int) (*nn.FeedForward, error) {
	l, err := openFeedForward(dir, layer)
	block, err := finish(l, err, func(l *loader) *feedForward { return l.feedForward(layer) })
	if err != nil {
		return nil, err
	}
	return block.FeedForward, nil
}

// finish takes a result from a loader and closes it, unless opening it gave the error err.
func finish[T any](l *loader, err error, take func(*loader) T) (none T, _ error) {
	if err == nil {
		defer l.c.close()
		if result := take(l); l.err == nil {
			return result, nil
		}
		err = l.err
	}
	return none, fmt.Errorf("ogive: %w", err)
}
