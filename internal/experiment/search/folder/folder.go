// Package folder keeps the results of a search, so that it can resume and be shared between machines.
//
// Each process appends lines of JSON to a file of its own, so that nothing needs a lock, and a crash or a full disk
// can spoil only the last line of a file. The first line gives the version of the format, and what identifies the search.
// Each other line holds one result under its key.
package folder

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ogive-go/ogive/internal/file/regular"
)

// Version is that of the format. A later one must still read the folders of this one.
const Version = 1

const prefix, suffix = "trainings-", ".jsonl"

// Data is the key of an identity that holds a digest of the data. Every other key is the name of a flag.
const Data = "data"

type header struct {
	Version  int               `json:"ogive_search"`
	Identity map[string]string `json:"identity"`
}

type record struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value"`
	Clock float64         `json:"clock"` // the seconds that the search had taken, over all its runs
}

// A Folder maps keys to results. It is safe for concurrent use.
type Folder struct {
	path     string
	identity map[string]string
	start    time.Time // moved back by the time that earlier runs took

	mu     sync.Mutex
	values map[string]json.RawMessage
	read   map[string]int64 // the length of the whole lines that have been read, by file
	file   io.WriteCloser   // nil until the first result
	failed error            // of a write, after which the file may end in part of a line
}

// Open reads a folder, which it creates if need be. It is an error if that holds a search with another identity.
// If path is empty, results are kept only in memory.
func Open(path string, identity map[string]string) (*Folder, error) {
	f := &Folder{path: path, identity: identity, start: time.Now(), values: map[string]json.RawMessage{}, read: map[string]int64{}}
	if path == "" {
		return f, nil
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, fmt.Errorf("--dir: %w", err)
	}
	clock, err := f.readAll()
	f.start = f.start.Add(-time.Duration(clock * float64(time.Second)))
	return f, err
}

// Clock returns how long the search has taken, including its earlier runs.
func (f *Folder) Clock() time.Duration { return time.Since(f.start) }

// Refresh reads what other processes have added.
func (f *Folder) Refresh() error {
	if f.path == "" {
		return nil
	}
	_, err := f.readAll()
	return err
}

// readAll returns the latest clock among the new records.
func (f *Folder) readAll() (clock float64, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	entries, err := os.ReadDir(f.path)
	if err != nil {
		return 0, err
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) {
			latest, err := f.readFile(filepath.Join(f.path, name))
			if err != nil {
				return 0, err
			}
			clock = max(clock, latest)
		}
	}
	return clock, nil
}

func (f *Folder) readFile(path string) (clock float64, err error) {
	content, err := readFrom(path, f.read[path])
	if err != nil {
		return 0, err
	}
	for line := range bytes.Lines(content[:bytes.LastIndexByte(content, '\n')+1]) {
		var r record
		if f.read[path] == 0 {
			if err := f.checkHeader(path, line); err != nil {
				return 0, err
			}
		} else if json.Unmarshal(line, &r) == nil && f.values[r.Key] == nil { // a damaged line only costs its training
			f.values[r.Key], clock = r.Value, max(clock, r.Clock)
		}
		f.read[path] += int64(len(line))
	}
	return clock, nil
}

func readFrom(path string, offset int64) (content []byte, err error) {
	file, size, err := regular.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	return io.ReadAll(io.NewSectionReader(file, offset, max(size-offset, 0)))
}

func (f *Folder) checkHeader(path string, line []byte) error {
	var h header
	switch err := json.Unmarshal(line, &h); {
	case h.Version > Version:
		return fmt.Errorf("%s has format %d, and this ogive reads up to %d: use a newer ogive", path, h.Version, Version)
	case err != nil || h.Version < 1:
		return fmt.Errorf("%s does not start as the file of a search does: remove it, or use another --dir", path)
	}
	for _, flag := range slices.Concat(slices.Sorted(maps.Keys(h.Identity)), slices.Sorted(maps.Keys(f.identity))) {
		if there, here := h.Identity[flag], f.identity[flag]; there != here && flag != Data {
			return fmt.Errorf("%s holds a search with %s, and this one has %s: repeat its settings, or use another --dir",
				f.path, setting(flag, there), setting(flag, here))
		}
	}
	if h.Identity[Data] != f.identity[Data] { // last, since some flags change how the data is read
		return fmt.Errorf("%s holds a search on other data: use another --dir", f.path)
	}
	return nil
}

func setting(flag, value string) string {
	if value == "" {
		return "the default --" + flag
	}
	return "--" + flag + " " + value
}

// Get reads the result under a key into value, and reports whether there is one.
func (f *Folder) Get(key string, value any) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return json.Unmarshal(f.values[key], value) == nil
}

// Put stores a result. Once it has returned, the result survives the death of the process.
func (f *Folder) Put(key string, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.values[key] = encoded
	if f.path == "" || f.failed != nil {
		return f.failed
	}
	if err := f.append(record{key, encoded, f.Clock().Round(time.Millisecond).Seconds()}); err != nil {
		f.failed = f.writeError(err)
	}
	return f.failed
}

func (f *Folder) append(r record) error {
	if f.file == nil {
		file, err := os.OpenFile(filepath.Join(f.path, prefix+strings.ToLower(rand.Text()[:12])+suffix), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		f.file = file
		if err := json.NewEncoder(file).Encode(header{Version, f.identity}); err != nil {
			return err
		}
	}
	return json.NewEncoder(f.file).Encode(r)
}

func (f *Folder) writeError(err error) error {
	return fmt.Errorf("cannot keep a training: %w. Once that is fixed, the same command resumes from %s", err, f.path)
}

// Close ends the writing. A network file system may report a full disk only now.
func (f *Folder) Close() error {
	if f.file == nil {
		return nil
	}
	if err := f.file.Close(); err != nil && f.failed == nil {
		return f.writeError(err)
	}
	return nil
}
