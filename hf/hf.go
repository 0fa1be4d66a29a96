// Package hf runs pretrained Transformers from Hugging Face model folders.
//
// [Load] reads a whole model, which encodes texts and, if it is a language model, continues
// them. It knows BERT, RoBERTa, XLM-RoBERTa, CamemBERT, MPNet, DistilBERT, GPT-2, Llama,
// Mistral, Qwen2, Qwen3, Gemma 1 to 3 and Phi-3, saved with or without a task head. A text is
// a list of token ids: the package has no tokenizer and no sampler.
//
// [LoadFeedForward] reads one feed-forward block, of those families or of Apertus, Qwen3-VL or Qwen3.5.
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
	m, err := load(dir)
	if err != nil {
		return nil, fmt.Errorf("ogive: %w", err)
	}
	return m, nil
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
	block, err := loadFeedForward(dir, layer)
	if err != nil {
		return nil, fmt.Errorf("ogive: %w", err)
	}
	return block.FeedForward, nil
}

func loadFeedForward(dir string, layer int) (*feedForward, error) {
	m, err := readConfig(dir)
	if err != nil {
		return nil, err
	}
	if layer < 0 || layer >= m.layers {
		return nil, fmt.Errorf("%s: layer %d is out of range: the model has layers 0 to %d", dir, layer, m.layers-1)
	}
	c, err := openCheckpoint(dir, m.weightsFile)
	if err != nil {
		return nil, err
	}
	defer c.close()
	prefix, err := m.layerPrefix(c, layer)
	if err != nil {
		return nil, err
	}
	return m.readFeedForward(c, prefix)
}

// layerPrefix returns what the names of a layer's tensors start with.
func (m config) layerPrefix(c *checkpoint, layer int) (string, error) {
	var found []string
	inModel := fmt.Sprintf("%s%d.", m.family.layerList, layer)
	for _, root := range m.family.roots {
		if len(c.namesUnder(root+inModel)) > 0 {
			found = append(found, root+inModel)
		}
	}
	switch len(found) {
	case 0:
		return "", fmt.Errorf("%s has no tensor %s%s.weight, with any prefix that a %s model uses", c.listing, inModel, m.family.block.up, m.modelType)
	case 1:
		return found[0], nil
	}
	return "", fmt.Errorf("%s has layer %d twice, as %s* and as %s*", c.listing, layer, found[0], found[1])
}
