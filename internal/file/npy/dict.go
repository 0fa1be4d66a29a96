package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// parseDict reads {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3)}.
// Writers other than NumPy differ in quotes, spaces and the order of the keys.
// It also returns NumPy's letter for the kind of element, such as f or i.
func parseDict(text string, allowed dtypes) (h Header, kind byte, err error) {
	s := scanner{rest: text}
	missing := []string{"descr", "fortran_order", "shape"}
	s.expect("{")
	s.list("}", func() {
		key := s.quoted()
		s.expect(":")
		i := slices.Index(missing, key)
		if i < 0 {
			s.fail(fmt.Errorf("malformed header: unexpected key %.20q", key))
			return
		}
		missing = slices.Delete(missing, i, i+1)
		switch key {
		case "descr":
			kind, h.ItemSize, h.BigEndian = s.dtype(allowed)
		case "fortran_order":
			if h.Fortran = s.accept("True"); !h.Fortran {
				s.expect("False")
			}
		case "shape":
			h.Shape = s.shape()
		}
	})
	if len(missing) > 0 {
		s.fail(fmt.Errorf("malformed header: no %q", missing[0]))
	}
	if s.skipSpace(); s.rest != "" {
		s.want("nothing more")
	}
	return h, kind, s.err
}

// A scanner consumes a Python literal and keeps the first error.
type scanner struct {
	rest string
	err  error
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *scanner) want(what string) {
	s.fail(fmt.Errorf("malformed header: want %s at %.20q", what, s.rest))
}

func (s *scanner) skipSpace() { s.rest = strings.TrimLeft(s.rest, " \t\r\n") }

func (s *scanner) accept(token string) (ok bool) {
	s.skipSpace()
	s.rest, ok = strings.CutPrefix(s.rest, token)
	return ok
}

func (s *scanner) expect(token string) {
	if !s.accept(token) {
		s.want(strconv.Quote(token))
	}
}

// list reads items separated by commas, up to and including end.
func (s *scanner) list(end string, item func()) {
	for s.err == nil && !s.accept(end) {
		if item(); !s.accept(",") {
			s.expect(end)
			return
		}
	}
}

func (s *scanner) quoted() string {
	for _, quote := range []string{"'", `"`} {
		if s.accept(quote) {
			if text, rest, ok := strings.Cut(s.rest, quote); ok {
				s.rest = rest
				return text
			}
		}
	}
	s.want("a string")
	return ""
}

func (s *scanner) shape() []int64 {
	var shape []int64
	s.expect("(")
	s.list(")", func() {
		rest := strings.TrimLeft(s.rest, "0123456789")
		dim, err := strconv.ParseInt(strings.TrimSuffix(s.rest, rest), 10, 64)
		if err != nil {
			s.want("a dimension from 0 to 2^63-1")
		}
		s.rest = strings.TrimPrefix(rest, "L") // Python 2's long integers
		if shape = append(shape, dim); len(shape) > maxRank {
			s.fail(fmt.Errorf("the array has more than %d dimensions", maxRank))
		}
	})
	return shape
}

var hostIsBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// dtypes are the element types that a caller accepts, with advice for a user whose file has another.
type dtypes struct {
	codes  *regexp.Regexp
	advice string
}

var (
	floats           = dtypes{regexp.MustCompile(`^f[248]$`), "want float16, float32 or float64"}
	numbersOrStrings = dtypes{
		regexp.MustCompile(`^(f[248]|[iu][1248]|b1|[US][1-9][0-9]{0,3})$`), "convert it to numbers or strings with astype",
	}
)

func (s *scanner) dtype(allowed dtypes) (kind byte, itemSize int, bigEndian bool) {
	if s.accept("[") {
		s.fail(errors.New("unsupported dtype (structured): " + allowed.advice))
	}
	descr := s.quoted()
	code := descr
	if descr != "" && strings.Contains("<>=|", descr[:1]) {
		code = descr[1:]
	}
	if !allowed.codes.MatchString(code) {
		s.fail(fmt.Errorf("unsupported dtype %.20q%s: %s", descr, describe(code), allowed.advice))
		return 0, 0, false
	}
	if itemSize, _ = strconv.Atoi(code[1:]); code[0] == 'U' {
		itemSize *= 4 // the size of a string type counts UTF-32 characters
	}
	return code[0], itemSize, descr[0] == '>' || descr[0] != '<' && hostIsBigEndian
}

// describe names a type code, such as i8, in NumPy's words.
func describe(code string) string {
	if code == "" {
		return ""
	}
	sized := map[byte]string{'i': "int", 'u': "uint", 'f': "float", 'c': "complex"}
	if size, err := strconv.ParseUint(code[1:], 10, 8); err == nil && sized[code[0]] != "" {
		return fmt.Sprintf(" (%s%d)", sized[code[0]], 8*size)
	}
	return map[byte]string{'b': " (bool)", 'O': " (object)", 'U': " (str)", 'S': " (bytes)"}[code[0]]
}
