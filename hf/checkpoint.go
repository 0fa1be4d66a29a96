package hf

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/ogive-go/ogive/internal/file/safetensors"
)

const (
	configFile = "config.json"
	singleFile = "model.safetensors"
	indexFile  = singleFile + ".index.json"
)

// maxTensors bounds the memory that the headers of many shards can take.
const maxTensors = 300_000

// A checkpoint is the tensors of a folder. It opens a shard when one of its tensors is needed.
type checkpoint struct {
	dir     string
	listing string                                   // the path of the index, or of the only file
	shardOf map[string]string                        // the name of the shard, by tensor
	names   []string                                 // those of shardOf in order, unless it has grown since
	shards  map[string]map[string]safetensors.Tensor // the tensors of each open shard
	files   []*os.File
	opened  int             // the tensors in those
	found   map[string]bool // the tensors that have been looked up
}

// openCheckpoint opens the named index or weights file. If name is empty, it picks the one that transformers would.
func openCheckpoint(dir, name string) (c *checkpoint, err error) {
	if name == "" {
		if name, err = findWeights(dir); err != nil {
			return nil, err
		}
	}
	c = &checkpoint{dir: dir, shardOf: map[string]string{}, shards: map[string]map[string]safetensors.Tensor{}, found: map[string]bool{}}
	if c.listing, err = c.path(name); err != nil {
		return nil, err
	}
	if strings.HasSuffix(name, ".json") {
		err = c.readIndex()
	} else {
		_, err = c.shard(name)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	// PEFT puts this before the names of the tensors that it saves.
	if adapter := c.namesUnder("base_model."); len(adapter) > 0 {
		c.close()
		return nil, fmt.Errorf("%s has the tensor %.200q of a PEFT adapter, which ogive does not apply: %s", c.listing, adapter[0], mergeAdvice)
	}
	return c, nil
}

func findWeights(dir string) (string, error) {
	for _, name := range []string{singleFile, indexFile} {
		if exists(filepath.Join(dir, name)) {
			return name, nil
		}
	}
	hint := ""
	if exists(filepath.Join(dir, "pytorch_model.bin")) || exists(filepath.Join(dir, "pytorch_model.bin.index.json")) {
		hint = "; pytorch_model.bin is a pickle, so save the model again as safetensors"
	}
	return "", fmt.Errorf("%s has neither %s nor %s%s", dir, singleFile, indexFile, hint)
}

func (c *checkpoint) readIndex() error {
	index, err := readJSON(c.listing)
	if err != nil {
		return err
	}
	if c.shardOf, err = withDefault[map[string]string](nil, "weight_map").read(index); err != nil {
		return fmt.Errorf("%s: %w", c.listing, err)
	} else if c.shardOf == nil {
		return fmt.Errorf("%s has no weight_map", c.listing)
	}
	return nil
}

// path returns the path of a shard, and refuses a name that leads outside the folder. It cannot
// use os.Root, because the files of a Hugging Face cache are symbolic links that do lead outside.
func (c *checkpoint) path(name string) (string, error) {
	if !filepath.IsLocal(name) || strings.Contains(name, `\`) {
		return "", fmt.Errorf("%s: the shard name %.200q is empty or leads outside the folder", c.dir, name)
	}
	return filepath.Join(c.dir, name), nil
}

// shard returns the tensors of a shard, which it opens if need be.
func (c *checkpoint) shard(name string) (map[string]safetensors.Tensor, error) {
	if tensors, ok := c.shards[name]; ok {
		return tensors, nil
	}
	path, err := c.path(name)
	if err != nil {
		return nil, err
	}
	file, size, err := open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("missing shard: %w", err)
	} else if err != nil {
		return nil, err
	}
	tensors, err := safetensors.Parse(file, size)
	if err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	c.shards[name], c.files = tensors, append(c.files, file)
	if c.opened += len(tensors); c.opened > maxTensors {
		return nil, fmt.Errorf("%s: the shards have over %d tensors, which is the limit", c.dir, maxTensors)
	}
	for tensor := range tensors { // transformers loads even those that the index leaves out
		if !c.has(tensor) {
			c.shardOf[tensor] = name
		}
	}
	return tensors, nil
}

func (c *checkpoint) has(name string) bool {
	_, ok := c.shardOf[name]
	return ok
}

// namesUnder returns the names of the tensors that start with prefix, in order.
func (c *checkpoint) namesUnder(prefix string) []string {
	if len(c.names) != len(c.shardOf) {
		c.names = slices.Sorted(maps.Keys(c.shardOf))
	}
	first, _ := slices.BinarySearch(c.names, prefix)
	rest := c.names[first:]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i], prefix) })]
}

// tensor finds a tensor, and checks that it holds floats in the given shape.
func (c *checkpoint) tensor(name string, shape ...int64) (*tensor, error) {
	t, err := c.find(name)
	if err != nil {
		return nil, err
	}
	return t, t.check(shape)
}

// scalar finds a tensor, and checks that it holds one float, in the shape [] or [1].
func (c *checkpoint) scalar(name string) (*tensor, error) {
	t, err := c.find(name)
	if err != nil {
		return nil, err
	}
	return t, t.check([]int64{1}[:min(len(t.Shape), 1)])
}

func (c *checkpoint) find(name string) (*tensor, error) {
	if !c.has(name) {
		return nil, fmt.Errorf("%s has no tensor %s", c.listing, name)
	}
	tensors, err := c.shard(c.shardOf[name])
	if err != nil {
		return nil, err
	}
	path := filepath.Join(c.dir, c.shardOf[name])
	entry, ok := tensors[name]
	if !ok {
		return nil, fmt.Errorf("%s has no tensor %s, although the index says so", path, name)
	}
	c.found[name] = true
	return &tensor{entry, fmt.Sprintf("%s: tensor %s", path, name)}, nil
}

func (c *checkpoint) close() {
	for _, file := range c.files {
		_ = file.Close() // it was only read, so nothing can be lost
	}
}
