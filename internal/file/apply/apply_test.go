package apply

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/file/npy"
)

// Budgets so small that little arrays take every path: matrices, panels and tiles.
var budgets = []budget{
	{chunk: 1 << 20, panel: 1 << 20, minTransfer: 8, maxColumn: 1 << 20},
	{chunk: 56, panel: 400, minTransfer: 8, maxColumn: 1 << 20},
	{chunk: 56, panel: 400, minTransfer: 400, maxColumn: 1 << 20},
	{chunk: 8, panel: 64, minTransfer: 64, maxColumn: 1 << 20},
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inPlace saves x, applies op with the file as its own output, and loads it.
func inPlace[T ogive.Float](t *testing.T, op Op, h npy.Header, x []T, b budget) []T {
	t.Helper()
	var order binary.ByteOrder = binary.LittleEndian
	if h.BigEndian {
		order = binary.BigEndian
	}
	path := filepath.Join(t.TempDir(), "x.npy")
	before, err := binary.Append(h.Bytes(), order, x)
	must(t, err)
	must(t, os.WriteFile(path, before, 0o600))
	must(t, file(t.Context(), op, path, path, b))
	after, err := os.ReadFile(path)
	must(t, err)
	data, ok := bytes.CutPrefix(after, h.Bytes())
	if !ok || len(after) != len(before) {
		t.Fatalf("%+v: the header or the size changed", h)
	}
	y := make([]T, len(x))
	_, err = binary.Decode(data, order, y)
	must(t, err)
	return y
}

func random[T ogive.Float](n int64) []T {
	rng := rand.New(rand.NewPCG(1, 2))
	wide, x := make([]float64, n), make([]T, n)
	for i := range wide {
		wide[i] = 2 * rng.NormFloat64()
	}
	ogive.Convert(x, wide)
	return x
}

func TestElementwise(t *testing.T) {
	testElementwise[ogive.Float16](t, 2)
	testElementwise[float32](t, 4)
	testElementwise[float64](t, 8)
}

func testElementwise[T ogive.Float](t *testing.T, itemSize int) {
	op := Op{f: ogive.MustParse("gelu")}
	for i, shape := range [][]int64{nil, {0}, {3, 0, 2}, {101}, {5, 7, 3}} {
		h := npy.Header{ItemSize: itemSize, BigEndian: i%2 == 0, Fortran: i%3 == 1, Shape: shape}
		x := random[T](h.Len())
		got := inPlace(t, op, h, x, budgets[1])
		if ogive.Forward(op.f, x, x); !slices.Equal(got, x) {
			t.Errorf("%+v: got %v, want %v", h, got, x)
		}
	}
}

// logSoftmax is the definition, by strides.
func logSoftmax(x []float64, h npy.Header, axis int) []float64 {
	faster := h.Shape[axis+1:]
	if h.Fortran {
		faster = h.Shape[:axis]
	}
	n, stride := int(h.Shape[axis]), int(npy.Header{Shape: faster}.Len())
	y := make([]float64, len(x))
	for i := range x {
		first, sum := i-i/stride%n*stride, 0.0
		for k := range n {
			sum += math.Exp(x[first+k*stride])
		}
		y[i] = x[i] - math.Log(sum)
	}
	return y
}

func TestSoftmaxOnEveryAxisAndOrder(t *testing.T) {
	for _, shape := range [][]int64{{70}, {23, 7}, {2, 61}, {3, 17, 5}, {4, 0, 2}} {
		for axis := range shape {
			for _, fortran := range []bool{false, true} {
				h := npy.Header{ItemSize: 8, BigEndian: axis == 0, Fortran: fortran, Shape: shape}
				x := random[float64](h.Len())
				want := logSoftmax(x, h, axis)
				for _, b := range budgets {
					logs := inPlace(t, Op{softmax: "log_softmax", axis: axis}, h, x, b)
					shares := inPlace(t, Op{softmax: "softmax", axis: axis - len(shape)}, h, x, b)
					for i := range want {
						if !(math.Abs(logs[i]-want[i]) < 1e-12 && math.Abs(math.Log(shares[i])-want[i]) < 1e-12) {
							t.Fatalf("%+v, axis %d, %+v: element %d is %v and exp(%v), want exp(%v)", h, axis, b, i, shares[i], logs[i], want[i])
						}
					}
				}
			}
		}
	}
}

func TestSoftmaxOfScalar(t *testing.T) {
	if got := inPlace(t, Op{softmax: "softmax", axis: -1}, npy.Header{ItemSize: 4}, []float32{-7}, budgets[0]); got[0] != 1 {
		t.Errorf("got %v, want 1", got)
	}
}

func TestLayoutErrors(t *testing.T) {
	h := npy.Header{ItemSize: 4, Shape: []int64{2, 1 << 20}}
	for axis, want := range map[int]string{2: "out of range", -3: "out of range", 1: "at most 262144"} {
		if _, err := (Op{softmax: "softmax", axis: axis}).layout(h, budgets[0]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("axis %d: got %v, want %q", axis, err, want)
		}
	}
}

func TestParseOp(t *testing.T) {
	for _, c := range []struct {
		text string
		axis *int
		want Op
		err  string
	}{
		{text: "jax:gelu", want: Op{f: ogive.MustParse("gelu_tanh")}},
		{text: "Softmax", want: Op{softmax: "softmax", axis: -1}},
		{text: "log-softmax", axis: new(0), want: Op{softmax: "log_softmax"}},
		{text: "torch:Softmax(dim=1)", want: Op{softmax: "softmax", axis: 1}},
		{text: "softmax(dim=1)", axis: new(1), want: Op{softmax: "softmax", axis: 1}},
		{text: "softmax(-1)", axis: new(0), err: "given twice"},
		{text: "softmax(0.5)", err: "not an axis"},
		{text: "softmax(nan)", err: "not an axis"},
		{text: "softmax(1,2)", err: "too many parameters"},
		{text: "gelu", axis: new(0), err: "only softmax"},
		{text: "sofmax", err: "nearest names are softmax"},
	} {
		got, err := ParseOp(c.text, c.axis)
		if c.err == "" && (err != nil || got != c.want) || c.err != "" && (err == nil || !strings.Contains(err.Error(), c.err)) {
			t.Errorf("ParseOp(%q) = %+v, %v; want %+v, %q", c.text, got, err, c.want, c.err)
		}
	}
}
