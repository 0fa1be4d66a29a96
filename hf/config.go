package hf

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
)

// A config is what config.json says about a model.
type config struct {
	family              family
	modelType           string
	dim, hidden, layers int
	activation          string // transformers' name for it
	biased              bool   // the feed-forward blocks may have biases
	weightsFile         string // if the config names one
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

	var errs [6]error
	m.dim, errs[0] = readSize(f.dim, text)
	if f.hidden.fallback == 0 {
		f.hidden.fallback = 4 * m.dim
	}
	m.hidden, errs[1] = readSize(f.hidden, text)
	m.layers, errs[2] = readSize(f.layers, text)
	m.activation, errs[3] = f.activationName(text)
	m.weightsFile, errs[4] = withDefault("", "transformers_weights").read(top)
	if f.block.biasKey != "" {
		m.biased, errs[5] = withDefault(false, f.block.biasKey).read(text)
	}
	return m, cmp.Or(errs[:]...)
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

// maxSize keeps small multiples of a size within an int32.
const maxSize = math.MaxInt32 / 8

func readSize(s setting[int], settings object) (int, error) {
	n, err := s.read(settings)
	if err == nil && (n < 1 || n > maxSize) {
		return 0, fmt.Errorf("%s is %d, not between 1 and %d", strings.Join(s.keys, " or "), n, maxSize)
	}
	return n, err
}
