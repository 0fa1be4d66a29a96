package gemm

import (
	"time"
	"unsafe"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// A Source is a row-major matrix that is in Data, or else that Read gives part by part.
type Source[T engine.Float] struct {
	Data []T
	Read func(dst []T, first int) // from several goroutines at once

	Rows, Columns int
	Transposed    bool // it is stored as Columns rows
}

// Pack returns a packed copy of s. 16-bit types stay so, unless they are a single
// column; the others become float32.
func (s Source[T]) Pack() Weights {
	w, width := Weights{source: Matrix{rows: s.Rows, columns: s.Columns}}, roundUp(s.Columns, panelWidth)
	_, brain := any(s.Data).([]engine.BFloat16)
	_, half := any(s.Data).([]engine.Float16)
	switch {
	case s.Columns == 1: // a panel would be nearly all padding
		buffer := memory.Borrow()
		defer buffer.Release()
		w.source = Dense(make([]float32, s.Rows), 1)
		engine.Convert(w.source.data, s.elements(buffer, span{0, s.Rows}))
		return w
	case brain:
		w.pairs = memory.MakeHuge[float32](pieces(s.Rows, 2) * width)
	case half:
		w.halves = memory.MakeHuge[engine.Float16](s.Rows * width)
	default:
		w.floats = memory.MakeHuge[float32](s.Rows * width)
	}
	s.packInto(w)
	return w
}

// packedIn returns live weights packed in memory from buffer.
func (w *Weights) packedIn(buffer *memory.Scratch) Weights {
	m := w.source
	packed := Weights{source: Matrix{rows: m.rows, columns: m.columns}, floats: memory.Take[float32](buffer, m.rows*roundUp(m.columns, panelWidth))}
	Source[float32]{Data: m.data, Rows: m.rows, Columns: m.columns, Transposed: m.transposed}.packInto(packed)
	return packed
}

func (s *Source[T]) elements(buffer *memory.Scratch, which span) []T {
	if s.Read == nil {
		return s.Data[which.first:][:which.count]
	}
	part := memory.Take[T](buffer, which.count)
	s.Read(part, which.first)
	return part
}

// stored returns the size of s as it lies in memory.
func (s *Source[T]) stored() (height, width int) {
	if s.Transposed {
		return s.Columns, s.Rows
	}
	return s.Rows, s.Columns
}

func (s Source[T]) packInto(w Weights) {
	height, width := s.stored()
	parallel.Do(packJob[T]{s, w}, pieces(height, panelWidth), time.Duration(height*width/8))
}

// A packJob has a task for each band of rows as they are stored. One that is read stays in the cache until it is packed.
type packJob[T engine.Float] struct {
	Source[T]
	into Weights
}

func (j packJob[T]) Run(task int) {
	buffer := memory.Borrow()
	height, width := j.stored()
	rows := span{0, height}.part(task, panelWidth)
	data, where := j.elements(buffer, span{rows.first * width, rows.count * width}), band{rows, width, j.Rows, j.Transposed}
	switch {
	case j.into.pairs != nil:
		packPairs(j.into.pairs, any(data).([]engine.BFloat16), where, buffer)
	case j.into.halves != nil:
		packBand(j.into.halves, data, where, buffer)
	default:
		packBand(j.into.floats, data, where, buffer)
	}
	buffer.Release()
}

// A band is some rows of a matrix as it is stored.
type band struct {
	rows       span
	width      int
	depth      int // the rows of a panel
	transposed bool
}

// packBand packs square by square.
func packBand[D, S engine.Float](panels []D, data []S, b band, buffer *memory.Scratch) {
	wide, packed := memory.Take[float32](buffer, panelWidth*panelWidth), memory.Take[float32](buffer, panelWidth*panelWidth)
	for i := range pieces(b.width, panelWidth) {
		rows, columns := b.rows, span{0, b.width}.part(i, panelWidth)
		square := widenBlock(wide, data, b.width, span{0, rows.count}, columns)
		if b.transposed {
			square, rows, columns = square.T(), columns, rows
		}
		dst := panels[columns.first*b.depth+rows.first*panelWidth:][:rows.count*panelWidth]
		if floats, ok := asFloats(dst); ok {
			packPanel(floats, square)
		} else {
			packPanel(packed, square)
			engine.Convert(dst, packed[:len(dst)])
		}
	}
}

func asFloats[T engine.Float](s []T) (floats []float32, ok bool) {
	if unsafe.Sizeof(s[0]) != 4 {
		return nil, false
	}
	return unsafe.Slice((*float32)(unsafe.Pointer(&s[0])), len(s)), true
}

// widenBlock returns a block of a row-major matrix, in room unless it is float32.
func widenBlock[T engine.Float](room []float32, data []T, stride int, rows, columns span) Matrix {
	if floats, ok := asFloats(data); ok {
		return Dense(floats, stride).slice(rows, columns)
	}
	m := Dense(room[:rows.count*columns.count], columns.count)
	for i := range rows.count {
		engine.Convert(m.row(i), data[(rows.first+i)*stride+columns.first:][:columns.count])
	}
	return m
}

func packPanel(dst []float32, m Matrix) {
	if m.columns < panelWidth {
		clear(dst[:m.rows*panelWidth])
	}
	m.copyTo(dst, panelWidth)
}
