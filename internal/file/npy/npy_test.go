package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/verify/testkit"
)

// build returns a file with this dictionary and dataLen bytes of data.
func build(version byte, dict string, dataLen int) []byte {
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(dict)))
	if version == 1 {
		length = length[:2]
	}
	return slices.Concat([]byte(magic), []byte{version, 0}, length, []byte(dict), make([]byte, dataLen))
}

func dict(descr, shape string) string {
	return "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + ", }\n"
}

func headerOf(file []byte) (Header, int64, error) {
	return readHeader(bytes.NewReader(file), int64(len(file)))
}

func TestHeaders(t *testing.T) {
	for text, want := range map[string]Header{
		dict("'<f4'", "(2, 3)"):                              {ItemSize: 4, Shape: []int64{2, 3}},
		dict("'>f8'", "(5,)"):                                {ItemSize: 8, BigEndian: true, Shape: []int64{5}},
		dict("'<f2'", "()"):                                  {ItemSize: 2},
		dict("'=f4'", "(2L, 1L)"):                            {ItemSize: 4, BigEndian: hostIsBigEndian, Shape: []int64{2, 1}},
		dict("'<f4'", "(0, 1099511627776)"):                  {ItemSize: 4, Shape: []int64{0, 1 << 40}},
		`{"shape":(2,2),"fortran_order":True,"descr":"<f4"}`: {ItemSize: 4, Fortran: true, Shape: []int64{2, 2}},
	} {
		dataLen := int(want.Len()) * want.ItemSize
		for _, file := range [][]byte{
			build(1, text, dataLen), build(2, text, dataLen), build(3, text, dataLen),
			append(want.Bytes(), make([]byte, dataLen)...),
		} {
			got, start, err := headerOf(file)
			if err != nil || !reflect.DeepEqual(got, want) || start != int64(len(file)-dataLen) {
				t.Errorf("%q: got %+v at %d, %v; want %+v", file, got, start, err, want)
			}
		}
	}
}

func TestBytesIsWhatNumPyWrites(t *testing.T) {
	want := "\x93NUMPY\x01\x00v\x00{'descr': '<f4', 'fortran_order': False, 'shape': (3,), }" + strings.Repeat(" ", 60) + "\n"
	if got := (Header{ItemSize: 4, Shape: []int64{3}}).Bytes(); string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

var badFiles = []struct {
	file []byte
	want string
}{
	{nil, "empty"},
	{[]byte("PK\x03\x04 and so on"), ".npz"},
	{[]byte("1.0,2.0\n"), "not a .npy file"},
	{build(4, dict("'<f4'", "()"), 4), "version 4.0"},
	{[]byte(magic + "\x02\x00\xff\xff\xff\xff{"), "4294967295 bytes long"},
	{build(1, dict("'<f4'", "(2, 3)"), 23), "needs 24 bytes of data and it holds 23"},
	{build(1, dict("'<f4'", "(2, 3)"), 26), "2 bytes follow"},
	{build(1, dict("'<f4'", "(1000000000000,)"), 4), "truncated"},
	{build(1, dict("'<f4'", "(4294967296, 4294967296)"), 0), "too large"},
	{build(1, dict("'<f8'", "(2305843009213693952,)"), 0), "too large"},
	{build(1, dict("'<f4'", "(0, 4294967296, 4294967296)"), 0), "too large"},
	{build(1, dict("'<f4'", "(99999999999999999999,)"), 0), "dimension"},
	{build(1, dict("'<f4'", "(-1, -1)"), 4), "dimension"},
	{build(1, dict("'<f4'", "(,)"), 4), "dimension"},
	{build(1, dict("'<f4'", "("+strings.Repeat("1,", 65)+")"), 4), "more than 64 dimensions"},
	{build(1, dict("'<i8'", "()"), 8), "int64"},
	{build(1, dict("'<f16'", "()"), 16), "float128"},
	{build(1, dict("'|O'", "()"), 8), "object"},
	{build(1, dict("''", "()"), 8), "unsupported dtype"},
	{build(1, dict("[('a', '<f4')]", "()"), 4), "structured"},
	{build(1, "{'descr': '<f4', 'shape': ()}", 4), `no "fortran_order"`},
	{build(1, "{'shape': (), 'shape': ()}", 4), "unexpected key"},
	{build(1, "{'fortran_order': 1}", 4), "False"},
	{build(1, "{'descr", 4), "a string"},
	{build(1, dict("'<f4'", "()")+"x", 4), "nothing more"},
}

func TestBadFiles(t *testing.T) {
	for _, c := range badFiles {
		if _, _, err := headerOf(c.file); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.file, err, c.want)
		}
	}
}

func TestTruncatedAnywhere(t *testing.T) {
	file := build(2, dict("'<f4'", "(2,)"), 8)
	for n := 1; n < len(file); n++ {
		if _, _, err := headerOf(file[:n]); err == nil || !strings.Contains(err.Error(), "truncated") {
			t.Errorf("%d bytes: got %v", n, err)
		}
	}
}

func TestByteOrder(t *testing.T) {
	testByteOrder(t, []uint16{0x3c00, 0xc001})
	testByteOrder(t, []float32{1.1, -2.3})
	testByteOrder(t, []float64{1.1, -2.3})
}

func testByteOrder[T Element](t *testing.T, values []T) {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		h := Header{ItemSize: binary.Size(values[0]), BigEndian: order == binary.BigEndian, Shape: []int64{2}}
		path := filepath.Join(t.TempDir(), "a.npy")
		file, err := os.Create(path)
		check(err)
		out, err := Create(file, h)
		check(err)
		check(Write(out, []T{values[1]}, 1))
		check(Write(out, []T{values[0]}, 0))
		check(out.Close())

		want, err := binary.Append(h.Bytes(), order, values)
		check(err)
		if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%v: wrote %q, %v; want %q", order, got, err, want)
		}
		in, err := Open(path)
		check(err)
		got := make([]T, 2)
		if err := Read(in, got, 0); err != nil || !slices.Equal(got, values) {
			t.Errorf("%v: read %v, %v; want %v", order, got, err, values)
		}
		if Read(in, got, 1) == nil {
			t.Error("a read past the end succeeded")
		}
		check(in.Close())
	}
}

func FuzzHeader(f *testing.F) {
	f.Add(build(1, dict("'<f4'", "(2, 3)"), 24))
	for _, c := range badFiles {
		f.Add(c.file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		var h Header
		var start int64
		var err error
		testkit.Bounded(t, 4<<20, func() { h, start, err = headerOf(file) })
		if err != nil {
			return
		}
		again, _, err := headerOf(append(h.Bytes(), file[start:]...))
		if err != nil || !reflect.DeepEqual(again, h) {
			t.Errorf("%+v was written and read back as %+v, %v", h, again, err)
		}
	})
}

// A file whose header a Reader accepts can be read to its end.
func FuzzReader(f *testing.F) {
	for descr, size := range map[string]int{"'<f2'": 2, "'>i8'": 8, "'|b1'": 1, "'<U3'": 12, "'|S9999'": 9999} {
		f.Add(build(1, dict(descr, "(2, 3)"), 6*size))
	}
	for _, c := range badFiles {
		f.Add(c.file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		testkit.Bounded(t, 4<<20+100*len(file), func() {
			r, err := NewReader(bytes.NewReader(file), int64(len(file)))
			if err != nil {
				return
			}
			if r.HoldsText() {
				for i := int64(0); i < r.Len() && err == nil; i++ {
					_, err = r.Text()
				}
			} else {
				err = r.Numbers(make([]float64, r.Len()))
			}
			if err = errors.Join(err, r.End()); err != nil {
				t.Errorf("%+v: %v", r.Header, err)
			}
		})
	})
}
