// Package folder keeps the results of a search, so that it can resume and be shared between machines.
//
// Each process appends lines of JSON to a file of its own, so that nothing needs a lock, and a crash or a full disk
// can spoil only the last line of a file. The first line gives the version of the format, and what identifies the search.
// Each other line holds one result under its key.
package folder

import (
	"bufio"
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

// Version is that of the format. A later one must still read the folders of this one, and of those before it.
// Format 2 added the verdicts of the sieve, and its final test has several catalogue functions where that of format 1 had one.
const Version = 2

const prefix, suffix = "trainings-", ".jsonl"

// Data is the key of an identity that holds a digest of the data. Every other key is the name of a flag.
const Data = "data"

// seeds is a flag that may differ between the runs of one search. Format 1 counted it in the identity.
const seeds = "seeds"

type header struct {
	Version  int               `json:"ogive_search"`
	Identity map[string]string `json:"identity"`
}

type record struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value"`
	Clock float64         `json:"clock"` // the seconds that the search had taken, over all its runs
}

// A stored is a result, with the format of the file that it came from.
type stored struct {
	value  json.RawMessage
	format int
}

// A cursor is how far a file has been read.
type cursor struct {
	offset int64 // the length of the whole lines
	format int   // 0 until the first line has been read
}

// A Folder maps keys to results. It is safe for concurrent use.
type Folder struct {
	path     string
	identity map[string]string
	start    time.Time // moved back by the time that earlier runs took

	mu     sync.Mutex
	values map[string][]stored // a key has several if the first was damaged, or if two processes made the same training
	read   map[string]cursor   // by the name of the file
	file   io.WriteCloser      // nil until the first result
	own    string              // its name
	failed error               // of a write, after which the file may end in part of a line
}

// Open reads a folder, which it creates if need be. It is an error if that holds a search with another identity.
// If path is empty, results are kept only in memory.
func Open(path string, identity map[string]string) (*Folder, error) {
	f := &Folder{path: path, identity: identity, start: time.Now(), values: map[string][]stored{}, read: map[string]cursor{}}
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
		if name := entry.Name(); strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) && name != f.own {
			latest, err := f.readFile(name)
			if err != nil {
				return 0, err
			}
			clock = max(clock, latest)
		}
	}
	return clock, nil
}

// readFile reads the whole lines that have been added to a file.
func (f *Folder) readFile(name string) (clock float64, err error) {
	path, at := filepath.Join(f.path, name), f.read[name]
	file, size, err := regular.Open(path)
	if err != nil {
		return 0, err
	}
	defer func() { f.read[name], err = at, errors.Join(err, file.Close()) }()
	for lines := bufio.NewReader(io.NewSectionReader(file, at.offset, max(size-at.offset, 0))); ; {
		var r record
		line, err := lines.ReadBytes('\n')
		switch {
		case errors.Is(err, io.EOF):
			return clock, nil
		case err != nil:
			return 0, err
		case at.format == 0:
			if at.format, err = f.readHeader(path, line); err != nil {
				return 0, err
			}
		case json.Unmarshal(line, &r) == nil && r.Clock < maxClock: // a damaged line only costs its training
			f.values[r.Key], clock = append(f.values[r.Key], stored{r.Value, at.format}), max(clock, r.Clock)
		}
		at.offset += int64(len(line))
	}
}

// maxClock is longer than any search, and short enough for a [time.Duration].
const maxClock = 1e9

// readHeader returns the format of a file, or an error if it belongs to another search.
func (f *Folder) readHeader(path string, line []byte) (format int, err error) {
	var h header
	switch err := json.Unmarshal(line, &h); {
	case h.Version > Version:
		return 0, fmt.Errorf("%s has format %d, and this ogive reads up to %d: use a newer ogive", path, h.Version, Version)
	case err != nil || h.Version < 1:
		return 0, fmt.Errorf("%s does not start as the file of a search does: remove it, or use another --dir", path)
	}
	for _, flag := range slices.Concat(slices.Sorted(maps.Keys(h.Identity)), slices.Sorted(maps.Keys(f.identity))) {
		if there, here := h.Identity[flag], f.identity[flag]; there != here && flag != Data && flag != seeds {
			return 0, fmt.Errorf("%s holds a search with %s, and this one has %s: repeat its settings, or use another --dir",
				f.path, setting(flag, there), setting(flag, here))
		}
	}
	if h.Identity[Data] != f.identity[Data] { // last, since some flags change how the data is read
		return 0, fmt.Errorf("%s holds a search on other data: use another --dir", f.path)
	}
	return h.Version, nil
}

func setting(flag, value string) string {
	if value == "" {
		return "the default --" + flag
	}
	return "--" + flag + " " + value
}

// Get returns the first result under a key that is valid, and reports whether there is one.
func Get[T any](f *Folder, key string, isValid func(T) bool) (result T, ok bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, s := range f.values[key] {
		var value T
		if json.Unmarshal(s.value, &value) == nil && isValid(value) {
			return value, true
		}
	}
	return result, false
}

// HasInFormat reports whether a file of the given format holds a result under a key.
func (f *Folder) HasInFormat(key string, format int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.ContainsFunc(f.values[key], func(s stored) bool { return s.format == format })
}

// Count returns how many keys start with a prefix.
func (f *Folder) Count(prefix string) (count int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for key := range f.values {
		if strings.HasPrefix(key, prefix) {
			count++
		}
	}
	return count
}

// Put stores a result. Once it has returned, the result survives the death of the process.
func (f *Folder) Put(key string, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.values[key] = append(f.values[key], stored{encoded, Version})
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
		f.own = prefix + strings.ToLower(rand.Text()[:12]) + suffix
		file, err := os.OpenFile(filepath.Join(f.path, f.own), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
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
