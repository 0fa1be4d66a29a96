package nn

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"unsafe"
)

// This file ties each Backward to the Train before it, at a cost that does not grow with the batch.

// lastTrain describes the input of a layer's last Train.
type lastTrain struct {
	done   bool
	given  []float32 // the x that the caller passed
	input  []float32 // that, or copied
	copied []float32
	sample sample // of the input
	draws  int    // the count of Trains that its random layers had then

	everInPlace bool // some Train has overwritten its x
}

func (t *lastTrain) forget() { *t = lastTrain{everInPlace: t.everInPlace} }

// BeginTrain is the first step of Train, in a layer whose Backward reads x or what Train
// keeps. It returns x or, if dst is x, a copy that lasts until the next Train.
func (m *Module) BeginTrain(dst, x []float32) []float32 {
	m.noteTrain(x)
	m.last.draws = m.countDraws()
	if t := &m.last; len(x) > 0 && sameSlice(dst, x) {
		t.everInPlace = true
		return t.copyInput()
	}
	return x
}

func (t *lastTrain) copyInput() []float32 {
	t.copied = append(t.copied[:0], t.given...)
	t.input = t.copied
	return t.input
}

// BeginBackward is the first step of Backward, in a layer that calls [Module.BeginTrain].
// It returns the values that the last Train got, and panics if x is some other input.
// It sees that x has been overwritten since then by comparing a few of its elements.
func (m *Module) BeginBackward(x []float32) []float32 {
	t := &m.last
	t.checkLength(len(x))
	// A dropout that two networks share may get the same input from both, so its own check cannot tell.
	if m.countDraws() > t.draws+len(m.draws) {
		panic("ogive: a random layer inside this one has been trained again since its last Train, and has forgotten what it drew")
	}
	if !sameSlice(x, t.given) {
		t.checkCopy(x)
		return x
	}
	if sampleOf(t.input) != t.sample {
		panic("ogive: the input of Train was overwritten before Backward")
	}
	return t.input
}

func (m *Module) countDraws() (total int) {
	for _, count := range m.draws {
		total += *count
	}
	return total
}

// inputForBackward is BeginBackward for a layer that keeps nothing from Train. Any x gives
// the right gradients there, unless it has been overwritten.
func (m *Module) inputForBackward(x []float32) []float32 {
	if t := &m.last; t.everInPlace || t.done && sameSlice(x, t.given) {
		return m.BeginBackward(x)
	}
	return x
}

// noteTrain is BeginTrain for a layer whose Backward does not read x.
func (m *Module) noteTrain(x []float32) {
	t := &m.last
	t.done, t.given, t.input, t.sample = true, x, x, sampleOf(x)
}

// checkBackward is BeginBackward for a layer that keeps the width and does not read x,
// which may therefore be nil or overwritten.
func (m *Module) checkBackward(dy, x []float32) {
	m.last.checkLength(len(dy))
	if len(x) > 0 && !sameSlice(x, m.last.given) {
		m.last.checkLength(len(x))
		m.last.checkCopy(x)
	}
}

func (t *lastTrain) checkLength(n int) {
	switch {
	case !t.done && n > 0:
		panic("ogive: Backward needs a Train before it, with no Freeze or Load in between")
	case n != len(t.given):
		panic(fmt.Sprintf("ogive: Backward on %d elements, but the last Train had %d", n, len(t.given)))
	}
}

// checkCopy panics unless x has the values of the input. It compares all of them, unless the input is gone.
func (t *lastTrain) checkCopy(x []float32) {
	if sampleOf(x) != t.sample || sampleOf(t.input) == t.sample && !bytes.Equal(bytesOf(x), bytesOf(t.input)) {
		panic("ogive: Backward must get the input of the layer's last Train, which is the only one that it remembers")
	}
}

// A sample holds the bits of a few elements of a slice.
type sample [16]uint32

func sampleOf(x []float32) (s sample) {
	// Steps of the golden ratio spread over the rows and the columns, whatever the width.
	const goldenRatio = 0x9e3779b97f4a7c15
	for i := range min(len(s), len(x)) {
		at := uint64(i)
		if len(x) > len(s) {
			at, _ = bits.Mul64(uint64(i)*goldenRatio, uint64(len(x)))
		}
		s[i] = math.Float32bits(x[at])
	}
	return s
}

func bytesOf(x []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), 4*len(x))
}
