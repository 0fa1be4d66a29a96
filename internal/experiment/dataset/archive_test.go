package dataset

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// array returns a .npy file. The shape may be followed by "F", for Fortran order.
func array(descr, shape string, values any) []byte {
	shape, fortran := strings.CutSuffix(shape, "F")
	dict := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", descr, map[bool]string{true: "True", false: "False"}[fortran], shape)
	var order binary.ByteOrder = binary.LittleEndian
	if descr[0] == '>' {
		order = binary.BigEndian
	}
	file, err := binary.Append(append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(dict))), dict...), order, values)
	if err != nil {
		panic(err)
	}
	return file
}

func npz(x, y []byte) string { return archiveOf("X y", x, y) }

// archiveOf returns a .npz file of arrays, whose names are separated by spaces.
func archiveOf(names string, arrays ...[]byte) string {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for i, content := range arrays {
		member, err := w.CreateHeader(&zip.FileHeader{Name: strings.Fields(names)[i] + ".npy"})
		if err == nil {
			_, err = member.Write(content)
		}
		if err != nil {
			panic(err)
		}
	}
	if err := w.Close(); err != nil {
		panic(err)
	}
	return file.String()
}

func element(row, column int) int { return (row*(column+2))%11 - 5 }

func filled[T int8 | int16 | int32 | int64 | uint8 | float32 | float64](n int, value func(i int) int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(value(i))
	}
	return values
}

func inC(i int) int { return element(i/4, i%4) }

func parity(i int) int { return i % 2 }

var plainX, plainY = array("<f4", "24, 4", filled[float32](96, inC)), array("<i8", "24,", filled[int64](24, parity))

func TestArraysReadLikeTheSameTable(t *testing.T) {
	want := mustParse(t, rowsOf("x0,x1,x2,x3,y", func(i int) string {
		return fmt.Sprintf("%d,%d,%d,%d,%d", element(i, 0), element(i, 1), element(i, 2), element(i, 3), i%2)
	}), Options{Target: "y"})
	inFortran := filled[float64](96, func(i int) int { return element(i%24, []int{0, 2, 1, 3}[i/24]) })
	for name, file := range map[string]string{
		"float32":    npz(plainX, plainY),
		"int8, bool": npz(array("|i1", "24, 2, 2", filled[int8](96, inC)), array("|b1", "24, 1", filled[uint8](24, parity))),
		"big-endian": npz(array(">i2", "24, 4", filled[int16](96, inC)), array(">f8", "24,", filled[float64](24, parity))),
		"Fortran":    npz(array("<f8", "24, 2, 2F", inFortran), plainY),
		"strings":    npz(plainX, array("<U2", "24,", slices.Repeat([]int32{'é', 0, 'n', 'o'}, 12))),
		"bytes":      npz(plainX, array("|S2", "24,", bytes.Repeat([]byte("a\x00no"), 12))),
	} {
		if got := mustParse(t, file, Options{}); !reflect.DeepEqual(got.Table, want.Table) || got.Task != Classification {
			t.Errorf("%s: read as %+v", name, got)
		}
	}
}

func TestNaNInArraysIsMissing(t *testing.T) {
	x, y := filled[float32](96, inC), filled[float32](24, parity)
	x[5], y[0] = float32(math.NaN()), float32(math.NaN())
	data := mustParse(t, npz(array("<f4", "24, 4", x), array("<f4", "24,", y)), Options{})
	if data.Rows() != 23 || data.NoTarget != 1 || data.Missing != 1 || data.X[0] != x[4] {
		t.Errorf("read as %+v", data)
	}
}

func TestBadArchives(t *testing.T) {
	infinite := filled[float32](96, inC)
	infinite[9] = float32(math.Inf(1))
	whole := npz(plainX, plainY)
	for want, file := range map[string]string{
		"one label or number for each row": npz(plainX, plainX),
		`row 3 of x1: "+Inf" is too large`: npz(array("<f4", "24, 4", infinite), plainY),
		`y.npy: unsupported dtype "|O"`:    npz(plainX, array("|O", "24,", []byte("pickle"))),
		"X.npy: the file is truncated":     npz(array("<f4", "1000000, 200", infinite), plainY),
		"the limit is 20000":               npz(array("|u1", "1, 20001", make([]byte, 20001)), plainY),
		"checksum":                         whole[:200] + "?" + whole[201:],
		"damaged or cut short":             whole[:300],
		`it holds "Z", "y"`:                strings.ReplaceAll(whole, "X.npy", "Z.npy"),
		"a workbook":                       strings.ReplaceAll(whole, ".npy", ".xml"),
		"numpy.savez":                      string(plainX),
	} {
		if _, err := parse(t.Context(), file, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
	if _, err := Load(t.Context(), t.TempDir(), Options{}); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("a folder gave %v", err)
	}
}

func TestAnExactNameWinsOverAnotherCase(t *testing.T) {
	thirds := array("<i8", "24,", filled[int64](24, func(i int) int { return i % 3 }))
	for _, file := range []string{archiveOf("x X y Y", plainX, plainY, plainY, thirds), archiveOf("Y y X x", thirds, plainY, plainY, plainX)} {
		for target, classes := range map[string]int{"": 2, "y": 2, "Y": 3} {
			if data := mustParse(t, file, Options{Target: target}); len(data.Target.Categories) != classes || len(data.Features) != 4 {
				t.Errorf("target %q: %v", target, data.Notes())
			}
		}
	}
}

func TestKerasLayout(t *testing.T) {
	file := archiveOf("x_test y_test x_train y_train",
		array("<f4", "6, 4", filled[float32](24, inC)), array("<i8", "6, 1", filled[int64](6, parity)), plainX, plainY)
	for _, opt := range []Options{{}, {Target: "y_train"}, {Test: save(t, file)}} {
		if data := mustParse(t, file, opt); data.Rows() != 24 || data.Test.Rows() != 6 || data.TestCopies != 6 {
			t.Errorf("%+v: %v", opt, data.Notes())
		}
	}
	if data := mustParse(t, archiveOf("X_train y_train", plainX, plainY), Options{}); data.Rows() != 24 || data.Test != nil {
		t.Errorf("without test arrays: %v", data.Notes())
	}
}

func TestLargeIntegerLabelsStayDistinct(t *testing.T) {
	for descr, labels := range map[string]any{
		"<i8": slices.Repeat([]int64{1 << 60, 1<<60 + 1, 1<<60 + 2}, 8),
		"<u8": slices.Repeat([]uint64{1 << 63, 1<<63 + 1, 1<<63 + 2}, 8),
		"<i4": slices.Repeat([]int32{1 << 30, 1<<30 + 1, 1<<30 + 2}, 8),
	} {
		if data := mustParse(t, npz(plainX, array(descr, "24,", labels)), Options{}); len(data.Target.Categories) != 3 {
			t.Errorf("%s: %v", descr, data.Notes())
		}
	}
}

func TestGroupsInAnArchive(t *testing.T) {
	x := array("<f4", "24, 2", filled[float32](48, func(i int) int { return []int{i / 8, i * i}[i%2] }))
	file := archiveOf("x y site", x, plainY, array("<i8", "24,", filled[int64](24, func(i int) int { return i / 3 })))
	for group, count := range map[string]int{"site": 8, "x0": 6} {
		if data := mustParse(t, file, Options{Group: group, Test: save(t, npz(x, plainY))}); data.Groups.Count != count {
			t.Errorf("by %s: %+v", group, data.Groups)
		}
	}
}
