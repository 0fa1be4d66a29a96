package hf

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// A config is what config.json says about a model's feed-forward blocks, which is all that LoadFeedForward needs.
type config struct {
	family              family
	modelType           string
	dim, hidden, layers int
	activation          string // transformers' name for it
	biased              bool   // the feed-forward blocks may have biases
	weightsFile         string // if the config names one
	top, text           object // the whole file, and the part about the text model
}

func readConfig(dir string) (config, error) {
	if err := checkFolder(dir); err != nil {
		return config{}, err
	}
	path := filepath.Join(dir, configFile)
	top, err := readJSON(path)
	if errors.Is(err, fs.ErrNotExist) && exists(filepath.Join(dir, "snapshots")) {
		return config{}, fmt.Errorf("%w: in a Hugging Face cache, the model is a folder inside snapshots", err)
	} else if err != nil {
		return config{}, err
	}
	m, err := parseConfig(top)
	if err != nil {
		return config{}, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func parseConfig(top object) (m config, err error) {
	if m.modelType, err = withDefault("", "model_type").read(top); err != nil {
		return m, err
	}
	f, known := families[m.modelType]
	if !known {
		what := fmt.Sprintf("unknown model_type %.60q", m.modelType)
		if m.modelType == "" {
			what = "no model_type"
		}
		return m, fmt.Errorf("%s; the known ones are %s", what, strings.Join(slices.Sorted(maps.Keys(families)), ", "))
	}
	m.family, m.biased = f, f.block.biased
	text := top // the keys of the text model
	if f.section != "" {
		if text, err = withDefault(object{}, f.section).read(top); err != nil {
			return m, err
		}
	}
	if err := cmp.Or(checkUnquantised(top), checkUnquantised(text)); err != nil {
		return m, err
	}

	if m.weightsFile, err = withDefault("", "transformers_weights").read(top); err != nil {
		return m, err
	}
	m.top, m.text = top, text

	p := &parser{settings: text}
	m.dim, m.layers = p.size(f.dim), p.size(f.layers)
	m.hidden = cmp.Or(p.size(f.hidden), 4*m.dim)
	if f.block.biasKey != "" {
		m.biased = get(p, withDefault(false, f.block.biasKey))
	}
	m.activation, err = f.activationName(text)
	return m, cmp.Or(p.err, err)
}

func checkUnquantised(settings object) error {
	// The last two are written by llm-compressor and by MLX.
	for _, key := range []string{"quantization_config", "compression_config", "quantization"} {
		if settings.has(key) {
			return fmt.Errorf("the checkpoint is quantised (it has a %s); use the original weights", key)
		}
	}
	return nil
}
