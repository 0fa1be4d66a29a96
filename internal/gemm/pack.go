package gemm

import (
	"time"
	"unsafe"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/hugepage"
	"github.com/ogive-go/ogive/internal/parallel"
	"github.com/ogive-go/ogive/internal/scratch"
)

// Pack returns a packed copy of a row-major matrix of the given size, or of one
// that is stored transposed. 16-bit types stay so, unless they are a single column; the
// others become float32.
func Pack[T ogive.Float](data []T, rows, columns int, transposed bool) Weights {
	w := Weights{source: Matrix{rows: rows, columns: columns}}
	if columns == 1 { // a panel would be nearly all padding
		w.source = Dense(make([]float32, rows), 1)
		ogive.Convert(w.source.data, data)
		return w
	}
	size := rows * roundUp(columns, panelWidth)
	switch typed := any(data).(type) {
	case []ogive.BFloat16:
		w.pairs = hugepage.Make[float32](pieces(rows, 2) * roundUp(columns, panelWidth))
		packPairs(w.pairs, typed, rows, columns, transposed)
	case []ogive.Float16:
		w.halves = hugepage.Make[ogive.Float16](size)
		packAll(w.halves, data, rows, columns, transposed)
	default:
		w.floats = hugepage.Make[float32](size)
		packAll(w.floats, data, rows, columns, transposed)
	}
	return w
}

// packedIn returns live weights packed in memory from buffer.
func (w *Weights) packedIn(buffer *scratch.Buffer) Weights {
	m := w.source
	floats := scratch.Take[float32](buffer, m.rows*roundUp(m.columns, panelWidth))
	packAll(floats, m.data, m.rows, m.columns, m.transposed)
	return Weights{source: Matrix{rows: m.rows, columns: m.columns}, floats: floats}
}

func packAll[D, S ogive.Float](dst []D, data []S, rows, columns int, transposed bool) {
	bands := pieces(rows, panelWidth)
	if transposed {
		bands = pieces(columns, panelWidth)
	}
	parallel.Do(packJob[D, S]{dst, data, rows, columns, transposed}, bands, time.Duration(len(data)/8))
}

// A packJob has a task for each band of rows as they are stored, which it packs square by square.
type packJob[D, S ogive.Float] struct {
	dst           []D
	data          []S
	rows, columns int
	transposed    bool
}

func (j packJob[D, S]) Run(task int) {
	buffer := scratch.Get()
	wide, packed := scratch.Take[float32](buffer, panelWidth*panelWidth), scratch.Take[float32](buffer, panelWidth*panelWidth)
	height, width := j.rows, j.columns
	if j.transposed {
		height, width = width, height
	}
	for i := range pieces(width, panelWidth) {
		rows, columns := span{0, height}.part(task, panelWidth), span{0, width}.part(i, panelWidth)
		square := widenBlock(wide, j.data, width, rows, columns)
		if j.transposed {
			square, rows, columns = square.T(), columns, rows
		}
		dst := j.dst[columns.first*j.rows+rows.first*panelWidth:][:rows.count*panelWidth]
		if floats, ok := asFloats(dst); ok {
			packPanel(floats, square)
		} else {
			packPanel(packed, square)
			ogive.Convert(dst, packed[:len(dst)])
		}
	}
	buffer.Release()
}

func asFloats[T ogive.Float](s []T) (floats []float32, ok bool) {
	if unsafe.Sizeof(s[0]) != 4 {
		return nil, false
	}
	return unsafe.Slice((*float32)(unsafe.Pointer(&s[0])), len(s)), true
}

// widenBlock returns a block of a row-major matrix, in room unless it is float32.
func widenBlock[T ogive.Float](room []float32, data []T, stride int, rows, columns span) Matrix {
	if floats, ok := asFloats(data); ok {
		return Dense(floats, stride).slice(rows, columns)
	}
	m := Dense(room[:rows.count*columns.count], columns.count)
	for i := range rows.count {
		ogive.Convert(m.row(i), data[(rows.first+i)*stride+columns.first:][:columns.count])
	}
	return m
}

func packPanel(dst []float32, m Matrix) {
	if m.columns < panelWidth {
		clear(dst[:m.rows*panelWidth])
	}
	m.copyTo(dst, panelWidth)
}
