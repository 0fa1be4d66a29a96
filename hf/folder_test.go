package hf

import (
	"encoding/binary"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A folder is a model that a test may change.
type folder struct {
	testing.TB
	dir string
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func copyOf(tb testing.TB, model string) folder {
	tb.Helper()
	f := folder{tb, filepath.Join(tb.TempDir(), "model")}
	must(tb, os.CopyFS(f.dir, os.DirFS(filepath.Join(models, model))))
	return f
}

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }
func (f folder) write(name, text string) { must(f, os.WriteFile(f.path(name), []byte(text), 0o600)) }
func (f folder) remove(name string)      { must(f, os.Remove(f.path(name))) }
func (f folder) rename(from, to string)  { must(f, os.Rename(f.path(from), f.path(to))) }

func (f folder) read(name string) []byte {
	data, err := os.ReadFile(f.path(name))
	must(f, err)
	return data
}

func (f folder) link(name, target string) {
	if err := os.Symlink(target, f.path(name)); err != nil {
		f.Skip("no symbolic links here:", err)
	}
}

func (f folder) editJSON(name string, edit func(map[string]any)) {
	var values map[string]any
	must(f, json.Unmarshal(f.read(name), &values))
	edit(values)
	text, err := json.Marshal(values)
	must(f, err)
	f.write(name, string(text))
}

// set changes a key of the config.
func (f folder) set(key string, value any) {
	f.editJSON(configFile, func(config map[string]any) { config[key] = value })
}

// setText adds members to the config as they are written, even if they are not valid JSON.
func (f folder) setText(members string) {
	f.write(configFile, strings.TrimSuffix(strings.TrimSpace(string(f.read(configFile))), "}")+", "+members+"}")
}

// setShard changes where the index says that a tensor is.
func (f folder) setShard(tensor string, shard any) {
	f.editJSON(indexFile, func(index map[string]any) {
		if shards, ok := index["weight_map"].(map[string]any); ok {
			shards[tensor] = shard
		}
	})
}

type entry struct {
	DType   string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets []int  `json:"data_offsets"`
}

func (f folder) writeWeights(header map[string]entry, data []byte) {
	text, err := json.Marshal(header)
	must(f, err)
	f.write(singleFile, string(binary.LittleEndian.AppendUint64(nil, uint64(len(text))))+string(text)+string(data))
}

func (f folder) readWeights() (header map[string]entry, data []byte) {
	file := f.read(singleFile)
	end := 8 + binary.LittleEndian.Uint64(file)
	must(f, json.Unmarshal(file[8:end], &header))
	return header, file[end:]
}

// editTensors rewrites the header of the only file, entry by entry.
func (f folder) editTensors(edit func(name *string, e *entry)) {
	header, data := f.readWeights()
	edited := map[string]entry{}
	for name, e := range header {
		edit(&name, &e)
		edited[name] = e
	}
	f.writeWeights(edited, data)
}

func (f folder) editTensor(name string, edit func(*entry)) {
	f.editTensors(func(n *string, e *entry) {
		if *n == name {
			edit(e)
		}
	})
}

// replace changes part of the tensors' names.
func (f folder) replace(from, to string) {
	f.editTensors(func(name *string, _ *entry) { *name = strings.Replace(*name, from, to, 1) })
}
