package hf

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/nn"
)

// A loader builds a model's layers from a checkpoint. After its first error it reads nothing more.
type loader struct {
	*architecture
	c    *checkpoint
	root string // what the names of the model's tensors start with
	err  error

	// In a dry run it finds and checks the matrices, but does not read them, and builds no layer on them.
	dryRun bool
	size   int64 // of the matrices that the dry run found, in bytes
}

// openModel returns a loader for the whole model in dir, after a dry run. So a fault in the last tensor is found at once.
func openModel(dir string) (*loader, error) {
	config, err := readConfig(dir)
	if err != nil {
		return nil, err
	}
	a, err := parseArchitecture(config)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, configFile), err)
	}
	return openLoader(dir, a, 0, func(l *loader) { l.model() })
}

// openFeedForward is openModel for the feed-forward block of one layer.
func openFeedForward(dir string, layer int) (*loader, error) {
	config, err := readConfig(dir)
	if err != nil {
		return nil, err
	}
	if layer < 0 || layer >= config.layers {
		return nil, fmt.Errorf("%s: layer %d is out of range: the model has layers 0 to %d", dir, layer, config.layers-1)
	}
	return openLoader(dir, &architecture{config: config}, layer, func(l *loader) { l.feedForward(layer) })
}

// openLoader looks for the given layer in the checkpoint of dir, and makes a dry run.
func openLoader(dir string, a *architecture, layer int, run func(*loader)) (*loader, error) {
	c, err := openCheckpoint(dir, a.weightsFile)
	if err != nil {
		return nil, err
	}
	l := &loader{architecture: a, c: c, dryRun: true}
	if l.root, l.err = a.findRoot(c, layer); l.err == nil {
		run(l)
	}
	if l.dryRun = false; l.err != nil {
		c.close()
		return nil, l.err
	}
	return l, nil
}

// findRoot returns what the names of the model's tensors start with, judging by those of one layer.
func (m config) findRoot(c *checkpoint, layer int) (string, error) {
	inModel := m.layerName(layer)
	found := slices.DeleteFunc(slices.Clone(m.family.roots), func(root string) bool { return len(c.namesUnder(root+inModel)) == 0 })
	switch len(found) {
	case 0:
		return "", fmt.Errorf("%s has no tensor %s%s.weight, with any prefix that a %s model uses", c.listing, inModel, m.family.block.up, m.modelType)
	case 1:
		return found[0], nil
	}
	return "", fmt.Errorf("%s has layer %d twice, as %s* and as %s*", c.listing, layer, found[0]+inModel, found[1]+inModel)
}

// layerName returns what the names of a layer's tensors start with, after the root.
func (m config) layerName(layer int) string { return fmt.Sprintf("%s%d.", m.family.layerList, layer) }

func (l *loader) tensor(name string, shape ...int) (t *tensor) {
	if l.err == nil {
		var sizes []int64
		for _, n := range shape {
			sizes = append(sizes, int64(n))
		}
		t, l.err = l.c.tensor(name, sizes...)
	}
	return t
}

// floats returns the first n elements of a tensor.
func (l *loader) floats(n int, name string, shape ...int) (values []float32) {
	if t := l.tensor(name, shape...); l.err == nil {
		values, l.err = t.floats(n)
	}
	return values
}

func (l *loader) embedding(module string, count int) (e *nn.Embedding) {
	if t := l.tensor(module+".weight", count, l.dim); l.err == nil && l.dryRun {
		l.size += int64(t.len()) * t.heldSize()
	} else if l.err == nil {
		e, l.err = dtypes[t.DType].readEmbedding(t)
	}
	return e
}

// projection finds a linear module inside a layer.
func (l *loader) projection(module string, in, out int, biased bool) projection {
	return l.find(projection{in: in, out: out, transposed: l.family.block.transposed}, module, biased)
}

func (l *loader) find(p projection, module string, biased bool) projection {
	if l.err == nil {
		l.err = p.find(l.c, module, p.out, biased)
	}
	return p
}

func (l *loader) read(p projection) (linear *nn.Linear) {
	if l.err == nil && l.dryRun {
		l.size += p.size()
	} else if l.err == nil {
		linear, l.err = p.read()
	}
	return linear
}

func (l *loader) residualNorms(prefix string, names normNames) residualNorms {
	return residualNorms{l.norm(prefix, names.input, l.dim), l.norm(prefix, names.output, l.dim), l.norm(prefix, names.sum, l.dim)}
}

// oldNormNames are the names that a norm's tensors have in the first BERT checkpoints.
var oldNormNames = map[string]string{"weight": "gamma", "bias": "beta"}

// norm reads a norm of the family's kind, or returns nil if name is empty.
func (l *loader) norm(prefix, name string, features int) (norm nn.Layer) {
	if name == "" || l.err != nil {
		return nil
	}
	names := []string{"weight", "bias"}
	if l.family.norms.rms {
		names = names[:1]
	}
	var tensors []*tensor
	for _, parameter := range names {
		stored := prefix + name + "." + parameter
		if old := prefix + name + "." + oldNormNames[parameter]; !l.c.has(stored) && l.c.has(old) {
			stored = old
		}
		tensors = append(tensors, l.tensor(stored, features))
	}
	if l.err != nil || l.dryRun {
		l.size += int64(features) * 4 * floatSize // a weight and a bias, with their gradients
		return nil
	}
	if l.family.norms.rms {
		norm = nn.NewRMSNorm(features).WithEpsilon(l.epsilon)
	} else {
		norm = nn.NewLayerNorm(features).WithEpsilon(l.epsilon)
	}
	for i, parameter := range nn.State(norm) {
		values, err := tensors[i].floats(features)
		if l.err = err; err != nil {
			return nil
		}
		if l.family.norms.plusOne {
			engine.Affine(values, values, 1, 1)
		}
		parameter.Write(values)
	}
	return norm
}

var (
	// staleBuffers end the names of constants that older versions of transformers saved, and that it now computes.
	staleBuffers = []string{"embeddings.position_ids", "embeddings.token_type_ids", "rotary_emb.inv_freq", ".attn.bias", ".attn.masked_bias"}
	// taskHeads are modules that take the model's output. They may lie directly under its root.
	taskHeads = []string{"pooler", "cls", "classifier", "score", "qa_outputs", "lm_head"}
)

// checkAllFound refuses any tensor under prefix that has no place in the model.
func (l *loader) checkAllFound(prefix string) {
	for _, name := range l.c.namesUnder(prefix) {
		module, _, _ := strings.Cut(strings.TrimPrefix(name, prefix), ".")
		harmless := prefix == l.root && slices.Contains(taskHeads, module) ||
			slices.ContainsFunc(staleBuffers, func(end string) bool { return strings.HasSuffix(name, end) })
		if l.err == nil && !l.c.found[name] && !harmless {
			l.err = fmt.Errorf("%s has the tensor %.200q, which a %s model with this config.json does not have: the result could be wrong without it",
				l.c.listing, name, l.modelType)
		}
	}
}
