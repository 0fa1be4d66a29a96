package engine

import (
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// In these functions f is a formula with learned parameters, and values[k] holds
// parameter k. Either each has one number, or each has one for every feature,
// and x is then a matrix with a column for each feature.

// ForwardLearned sets dst to f(x).
func ForwardLearned(f Func, dst, x []float32, values [][]float32) {
	if len(x) > 0 {
		j := newLearnJob(f.formula.trainingValue.get(compileTrainingValue, f.formula.source), dst, nil, x, values)
		runJob(j, j.bands*j.strips, len(x))
	}
}

// BackwardLearned sets dx, unless it is nil, to dy·f′(x), and adds the gradients of
// the parameters to grads, which has the shape of values. No bit depends on the number of threads.
func BackwardLearned(f Func, dx, dy, x []float32, values, grads [][]float32) {
	if len(x) == 0 {
		return
	}
	j := newLearnJob(f.formula.trainingGradients.get(compileTrainingGradients, f.formula.source), dx, dy, x, values)
	scratch, features := memory.Borrow(), len(values[0])
	perParameter := j.bands * j.rowLength
	j.partials = memory.Take[float32](scratch, len(values)*perParameter)
	runJob(j, j.bands*j.strips, len(x))

	sums := memory.Take[float32](scratch, features)
	for k, grad := range grads {
		if partials := piece(j.partials, k, perParameter); features == 1 {
			kernel.Sum(partials, sums, kernel.Rows(1, perParameter, perParameter, false))
		} else {
			ColumnSums(sums, partials)
		}
		Accumulate(grad, sums)
	}
	scratch.Release()
}

// A learnJob sees x as rows that each hold the features a whole number of times,
// of which the last may be short. A task takes one strip of columns, at most a
// block wide, down one band of rows. So its parameters are the same for all its blocks.
type learnJob struct {
	program    *program
	dst, dy, x []float32
	values     [][]float32

	rowLength, stripWidth, bandRows int
	bands, strips                   int

	partials []float32 // the gradients, by parameter, band and column
}

func newLearnJob(p *program, dst, dy, x []float32, values [][]float32) learnJob {
	j := learnJob{program: p, dst: dst, dy: dy, x: x, values: values, stripWidth: p.blockLength(4)}
	features := len(values[0])
	j.rowLength = min(max(j.stripWidth/features, 1)*features, len(x))
	rows := pieces(len(x), j.rowLength)
	// Taller bands leave fewer partial sums, but add more terms without compensation.
	j.bandRows = min(max(rows/32, 16), 128)
	j.bands, j.strips = pieces(rows, j.bandRows), pieces(j.rowLength, j.stripWidth)
	return j
}

func (j learnJob) Run(task int) {
	band, left := task/j.strips, task%j.strips*j.stripWidth
	width, p, scratch := min(j.stripWidth, j.rowLength-left), j.program, memory.Borrow()
	m := newMachine[float32](p, scratch, width)
	for k, values := range j.values {
		register := m.block(p.learned[k])
		for filled := copy(register, values[left:]); filled < width; filled *= 2 {
			copy(register[filled:], register[:filled])
		}
	}
	m.run(p.setup)

	unwanted := memory.Take[float32](scratch, width)
	for row, from := 0, band*j.bandRows*j.rowLength+left; row < j.bandRows && from < len(j.x); row, from = row+1, from+j.rowLength {
		r := run{from: from, to: min(from+width, len(j.x))}
		dst := part(j.dst, r)
		if dst == nil {
			dst = unwanted[:r.to-r.from]
		}
		m.point(dst, part(j.x, r), part(j.dy, r))
		m.run(p.body)
	}

	m.length = width
	for k, sum := range p.sums {
		copy(j.partials[(k*j.bands+band)*j.rowLength+left:], m.block(sum))
	}
	scratch.Release()
}
