package engine

import (
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/program"
)

// Gated sets dst to f(gate)·up.
func Gated[T Float](f Kernels, dst, gate, up []T) {
	if j := (gatedJob[T]{f, dst, gate, up}); needsTasks(dst) {
		runWeighted(j, dst, f.forward.Weight)
	} else {
		j.run(run{to: len(dst)})
	}
}

type gatedJob[T Float] struct {
	f             Kernels
	dst, gate, up []T
}

func (j gatedJob[T]) run(r run) {
	dst, gate, up := part(j.dst, r), part(j.gate, r), part(j.up, r)
	switch fused := j.f.forward.Gated(); {
	case runGated(j.f.forward, program.Gated, r, j.dst, nil, j.gate, nil, j.up):
	case sizeOf[T]() == 8:
		gatedInBlocks[float64](&j.f, dst, gate, up)
	case sizeOf[T]() == 4 && fused != nil:
		fused(view[float32](dst), view[float32](gate), view[float32](up), float32(j.f.p), float32(j.f.q), r.stream)
	default:
		gatedInBlocks[float32](&j.f, dst, gate, up)
	}
}

func gatedInBlocks[R kernel.Real, T Float](f *Kernels, dst, gate, up []T) {
	scratch := memory.Borrow()
	gateBuffer, upBuffer, activated := memory.Take[R](scratch, blockSize), memory.Take[R](scratch, blockSize), memory.Take[R](scratch, blockSize)
	for i := range pieces(len(dst), blockSize) {
		out := piece(dst, i, blockSize)
		result := wideOutput(out, gateBuffer)
		gatedBlock(f, result, widened(piece(gate, i, blockSize), gateBuffer), widened(piece(up, i, blockSize), upBuffer), activated)
		storeOutput(out, result)
	}
	scratch.Release()
}

// gatedBlock sets dst to f(gate)·y. Without a fused kernel, f(gate) passes through buffer.
func gatedBlock[R kernel.Real](f *Kernels, dst, gate, y, buffer []R) {
	if fused := f.forward.Gated(); sizeOf[R]() == 4 && fused != nil {
		fused(view[float32](dst), view[float32](gate), view[float32](y), float32(f.p), float32(f.q), false)
		return
	}
	activated := buffer[:len(dst)]
	kernel.FormOf[R](f.forward)(activated, gate, nil, R(f.p), R(f.q), false)
	kernel.Multiply(dst, activated, y, false)
}

// GatedBackward sets dgate to (dy·up)·f′(gate) and dup to dy·f(gate).
func GatedBackward[T Float](f Kernels, dgate, dup, dy, gate, up []T) {
	runWeighted(gatedBackwardJob[T]{f, dgate, dup, dy, gate, up}, dgate, f.backward.Weight)
}

type gatedBackwardJob[T Float] struct {
	f                        Kernels
	dgate, dup, dy, gate, up []T
}

func (j gatedBackwardJob[T]) run(r run) {
	switch {
	case runGated(j.f.forward, program.GatedGradients, r, j.dgate, j.dup, j.gate, j.dy, j.up):
	case sizeOf[T]() == 8:
		gatedBackwardInBlocks[float64](&j, r)
	default:
		gatedBackwardInBlocks[float32](&j, r)
	}
}

func gatedBackwardInBlocks[R kernel.Real, T Float](j *gatedBackwardJob[T], r run) {
	scratch := memory.Borrow()
	take := func() []R { return memory.Take[R](scratch, blockSize) }
	gateBuffer, upBuffer, dyBuffer, gateCopy, activated := take(), take(), take(), take(), take()
	backward := kernel.FormOf[R](j.f.backward)

	for from := r.from; from < r.to; from += blockSize {
		block := run{from: from, to: from + min(blockSize, r.to-from)}
		gate, up, dy := widened(part(j.gate, block), gateBuffer), widened(part(j.up, block), upBuffer), widened(part(j.dy, block), dyBuffer)
		dgate, dup := wideOutput(part(j.dgate, block), gateBuffer), wideOutput(part(j.dup, block), dyBuffer)
		// An output may be any input, so each input is read before the output that may replace it is written.
		if &dup[0] == &gate[0] {
			gate = append(gateCopy[:0], gate...)
		}
		dactivated := upBuffer[:len(dy)]
		kernel.Multiply(dactivated, dy, up, false)
		gatedBlock(&j.f, dup, gate, dy, activated)
		backward(dgate, gate, dactivated, R(j.f.p), R(j.f.q), false)
		storeOutput(part(j.dup, block), dup)
		storeOutput(part(j.dgate, block), dgate)
	}
	scratch.Release()
}
