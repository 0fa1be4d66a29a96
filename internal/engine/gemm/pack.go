package gemm

import (
	"time"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// A Source is a matrix of weights to be packed. Its elements are in Data, or else Read gives them part by part.
type Source[T engine.Float] struct {
	Data []T
	Read func(dst []T, first int) // is called from several goroutines at once

	Rows, Columns int  // K and N
	Transposed    bool // it is stored as N rows of K
}

// Pack returns a packed copy of s. 16-bit types stay so, unless they are a single
// column; the others become float32.
func (s Source[T]) Pack() Weights {
	w, width := Weights{source: Matrix{rows: s.Rows, columns: s.Columns}}, intmath.RoundUp(s.Columns, PanelWidth)
	_, isBFloat16 := any(s.Data).([]engine.BFloat16)
	_, isFloat16 := any(s.Data).([]engine.Float16)
	switch {
	case s.Columns == 1: // a panel would be nearly all padding
		scratch := memory.Borrow()
		defer scratch.Release()
		w.source = Dense(make([]float32, s.Rows), 1)
		engine.Convert(w.source.data, s.elements(scratch, upTo(s.Rows)))
		return w
	case isBFloat16:
		w.pairs = memory.MakeHuge[float32](intmath.CeilDiv(s.Rows, 2) * width)
	case isFloat16:
		w.halves = memory.MakeHuge[engine.Float16](s.Rows * width)
	default:
		w.floats = memory.MakeHuge[float32](s.Rows * width)
	}
	s.packInto(w)
	return w
}

// Copy returns the elements of s in their stored order, as the type D.
func Copy[D, S engine.Float](s Source[S]) []D {
	const partSize, elementsPerNanosecond = 1 << 15, 2
	all := memory.MakeHuge[D](s.Rows * s.Columns)
	parallel.For(intmath.CeilDiv(len(all), partSize), time.Duration(len(all)/elementsPerNanosecond), func(task int) {
		part := upTo(len(all)).part(task, partSize)
		dst := all[part.first:][:part.count]
		if same, ok := any(dst).([]S); ok && s.Read != nil {
			s.Read(same, part.first)
			return
		}
		scratch := memory.Borrow()
		engine.Convert(dst, s.elements(scratch, part))
		scratch.Release()
	})
	return all
}

// packedIn returns live weights packed in memory from scratch.
func (w *Weights) packedIn(scratch *memory.Scratch) Weights {
	m := w.source
	packed := Weights{source: Matrix{rows: m.rows, columns: m.columns}, floats: memory.Take[float32](scratch, m.rows*intmath.RoundUp(m.columns, PanelWidth))}
	parallel.Do(livePackJob{m, packed.floats}, intmath.CeilDiv(m.columns, PanelWidth)*intmath.CeilDiv(m.rows, maxKStep), time.Duration(m.rows*m.columns/8))
	return packed
}

// A livePackJob has a task for each maxKStep rows of each panel.
type livePackJob struct {
	source Matrix
	panels []float32
}

func (j livePackJob) Run(task int) {
	m, across := j.source, intmath.CeilDiv(j.source.columns, PanelWidth)
	rows, columns := upTo(m.rows).part(task/across, maxKStep), upTo(m.columns).part(task%across, PanelWidth)
	packPanel(j.panels[columns.first*m.rows+rows.first*PanelWidth:], m.slice(rows, columns))
}

func (s *Source[T]) elements(scratch *memory.Scratch, which span) []T {
	if s.Read == nil {
		return s.Data[which.first:][:which.count]
	}
	part := memory.Take[T](scratch, which.count)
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
	parallel.Do(packJob[T]{s, w}, intmath.CeilDiv(height, PanelWidth), time.Duration(height*width/8))
}

// A packJob has a task for each 64 stored rows of the source. What Read gives for a task stays in the cache until it is packed.
type packJob[T engine.Float] struct {
	Source[T]
	into Weights
}

func (j packJob[T]) Run(task int) {
	height, width := j.stored()
	rows := upTo(height).part(task, PanelWidth)
	if panels := j.panelsOfWords(); panels != nil {
		j.transposeWords(panels, rows)
		return
	}
	scratch := memory.Borrow()
	data, where := j.elements(scratch, span{rows.first * width, rows.count * width}), storedRows{rows, width, j.Rows, j.Transposed}
	switch {
	case j.into.pairs != nil:
		packPairs(j.into.pairs, any(data).([]engine.BFloat16), where, scratch)
	case j.into.halves != nil:
		packRows(j.into.halves, data, where, scratch)
	default:
		packRows(j.into.floats, data, where, scratch)
	}
	scratch.Release()
}

// panelsOfWords returns the panels if they are the plain transpose of the stored rows, taken as 32-bit words. So it
// is for checkpoints' usual layout in float32, and in BFloat16, whose pairs lie side by side already.
func (j *packJob[T]) panelsOfWords() []float32 {
	switch {
	case !j.Transposed:
	case unsafe.Sizeof(T(0)) == 4:
		return j.into.floats
	case j.Rows%2 == 0 && uintptr(unsafe.Pointer(unsafe.SliceData(j.Data)))%4 == 0 && !cpu.IsBigEndian:
		return j.into.pairs
	}
	return nil
}

// transposeWords fills one panel. It reads long rows a few at a time, so that they stay in the cache.
func (j *packJob[T]) transposeWords(panels []float32, rows span) {
	const wordsInCache = 1 << 15
	words := j.Rows * int(unsafe.Sizeof(T(0))) / 4
	step := max(wordsInCache/words/kernel.Square, 1) * kernel.Square
	for i := range intmath.CeilDiv(rows.count, step) {
		scratch, part := memory.Borrow(), rows.part(i, step)
		data := j.elements(scratch, span{part.first * j.Rows, part.count * j.Rows})
		stored := unsafe.Slice((*float32)(unsafe.Pointer(&data[0])), part.count*words)
		engine.Transpose(panels[rows.first*words+i*step:], stored, part.count, words, PanelWidth, words)
		scratch.Release()
	}
}

// storedRows says which part of a source a task has.
type storedRows struct {
	rows       span
	width      int // of a stored row
	k          int // the rows of a panel
	transposed bool
}

// packRows copies some stored rows into the panels, 64×64 at a time.
func packRows[D, S engine.Float](panels []D, data []S, part storedRows, scratch *memory.Scratch) {
	wide, packed := memory.Take[float32](scratch, PanelWidth*PanelWidth), memory.Take[float32](scratch, PanelWidth*PanelWidth)
	for i := range intmath.CeilDiv(part.width, PanelWidth) {
		rows, columns := part.rows, upTo(part.width).part(i, PanelWidth)
		square := widened(wide, data, part.width, upTo(rows.count), columns)
		if part.transposed {
			square, rows, columns = square.T(), columns, rows
		}
		dst := panels[columns.first*part.k+rows.first*PanelWidth:][:rows.count*PanelWidth]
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

// widened returns part of a row-major matrix as float32. Any other type is converted into buffer.
func widened[T engine.Float](buffer []float32, data []T, stride int, rows, columns span) Matrix {
	if floats, ok := asFloats(data); ok {
		return Dense(floats, stride).slice(rows, columns)
	}
	m := Dense(buffer[:rows.count*columns.count], columns.count)
	for i := range rows.count {
		engine.Convert(m.row(i), data[(rows.first+i)*stride+columns.first:][:columns.count])
	}
	return m
}

// packPanel copies m to dst as rows of a panel, padded with zeros.
func packPanel(dst []float32, m Matrix) {
	if m.columns < PanelWidth {
		clear(dst[:m.rows*PanelWidth])
	}
	m.copyTo(dst, PanelWidth)
}
