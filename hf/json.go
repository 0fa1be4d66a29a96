package hf

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ogive-go/ogive/internal/file/safetensors"
)

// maxJSON bounds the memory that a config or an index can take.
const maxJSON = safetensors.MaxHeader

// An object is a JSON object. Its keys are case-sensitive, as in Python; those of a Go struct would not be.
type object map[string]json.RawMessage

// has reports whether a key has a value. Python writes null for one that is not set.
func (o object) has(key string) bool { return o[key] != nil && string(o[key]) != "null" }

// text returns the value of a key on one line.
func (o object) text(key string) string { return strings.Join(strings.Fields(string(o[key])), " ") }

// readJSON reads a file that holds one object, as Python's json module writes it.
func readJSON(path string) (object, error) {
	file, size, err := open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if size > maxJSON {
		return nil, fmt.Errorf("%s has %d bytes, and the limit is %d", path, size, maxJSON)
	}
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, size), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	text = quoteNonFinite(text)
	var top object
	err = json.Unmarshal(text, &top)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s: invalid JSON on line %d: %w", path, 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: not a JSON object", path)
	}
	return top, nil
}

// quoteNonFinite turns the words Infinity, -Infinity and NaN, which Python writes but JSON does
// not allow, into strings. They then cause an error only in a setting that is read as a number.
func quoteNonFinite(text []byte) []byte {
	if !bytes.Contains(text, []byte("Infinity")) && !bytes.Contains(text, []byte("NaN")) {
		return text
	}
	stringOrWord := regexp.MustCompile(`"(?:[^"\\]|\\.)*"?|-?Infinity|NaN`)
	return stringOrWord.ReplaceAllFunc(text, func(match []byte) []byte {
		if match[0] == '"' {
			return match
		}
		return fmt.Appendf(nil, "%q", match)
	})
}

// A setting is a value in a config: that of the first of its keys that the config has, or else a default.
type setting[T any] struct {
	keys     []string // with none, the setting is a constant
	fallback T
	nullable bool // null means the zero value, and not the default
}

func withDefault[T any](fallback T, keys ...string) setting[T] {
	return setting[T]{keys: keys, fallback: fallback}
}

// unlessNull is withDefault for a setting that null turns off.
func unlessNull[T any](fallback T, key string) setting[T] {
	return setting[T]{keys: []string{key}, fallback: fallback, nullable: true}
}

// key returns the key that gives the setting, or "" if the default applies.
func (s setting[T]) key(settings object) string {
	if i := slices.IndexFunc(s.keys, settings.has); i >= 0 {
		return s.keys[i]
	}
	return ""
}

func (s setting[T]) read(settings object) (value T, err error) {
	key := s.key(settings)
	if key == "" && s.nullable && settings[s.keys[0]] != nil {
		return value, nil
	} else if key == "" {
		return s.fallback, nil
	}
	if json.Unmarshal(settings[key], &value) != nil {
		return value, fmt.Errorf("%s is %.60s, not %s", key, settings.text(key), describeType(value))
	}
	return value, nil
}

func describeType(value any) string {
	switch value.(type) {
	case int:
		return "a whole number"
	case float64:
		return "a number"
	case []float64:
		return "a list of numbers"
	case []string:
		return "a list of strings"
	case bool:
		return "true or false"
	case string:
		return "a string"
	case map[string]string:
		return "an object of strings"
	}
	return "an object"
}

// A parser reads many settings from one object, and keeps the first error.
type parser struct {
	settings object
	err      error
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

func get[T any](p *parser, s setting[T]) T {
	value, err := s.read(p.settings)
	p.err = cmp.Or(p.err, err)
	return value
}

// getBetween is get for a number that, if the config gives it, must lie in a range. Otherwise it returns least.
func getBetween[T int | float64](p *parser, s setting[T], least, most T) T {
	value := get(p, s)
	if key := s.key(p.settings); key != "" && (value < least || value > most) {
		p.fail("%s is %v, not between %v and %v", key, value, least, most)
		return least
	}
	return value
}

// maxSize keeps small multiples of a size within an int32.
const maxSize = math.MaxInt32 / 8

func (p *parser) size(s setting[int]) int { return getBetween(p, s, 1, maxSize) }

// positive reads a scale, within bounds that keep it and its inverse well inside float32.
func (p *parser) positive(s setting[float64]) float64 { return getBetween(p, s, 1e-9, 1e9) }
