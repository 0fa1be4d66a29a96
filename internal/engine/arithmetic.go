package engine

import "github.com/ogive-go/ogive/internal/engine/kernel"

// In these functions an output may be an input.

// Multiply sets dst to x·y.
func Multiply(dst, x, y []float32) { runWhole(multiplyJob{dst, x, y}, dst) }

type multiplyJob struct{ dst, x, y []float32 }

func (j multiplyJob) run(r run) {
	kernel.Multiply(part(j.dst, r), part(j.x, r), part(j.y, r), r.stream)
}

// Affine sets dst to scale·x + shift.
func Affine(dst, x []float32, scale, shift float32) { runWhole(affineJob{dst, x, scale, shift}, dst) }

type affineJob struct {
	dst, x       []float32
	scale, shift float32
}

func (j affineJob) run(r run) {
	kernel.Affine(part(j.dst, r), part(j.x, r), j.scale, j.shift, r.stream)
}

// Combine sets dst to a·x + b·y.
func Combine(dst, x, y []float32, a, b float32) { runWhole(combineJob{dst, x, y, a, b}, dst) }

type combineJob struct {
	dst, x, y []float32
	a, b      float32
}

func (j combineJob) run(r run) {
	kernel.Combine(part(j.dst, r), part(j.x, r), part(j.y, r), j.a, j.b, r.stream)
}

// Accumulate adds x to dst.
func Accumulate(dst, x []float32) { Combine(dst, dst, x, 1, 1) }
