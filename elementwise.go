package ogive

import "github.com/ogive-go/ogive/internal/engine"

// Forward sets dst to f(x).
func Forward[T Float](f Func, dst, x []T) { forward(f.kernels(), dst, x) }

// Backward sets dx to dy·f′(x), where x is the input of the forward pass.
func Backward[T Float](f Func, dx, dy, x []T) { backward(f.kernels(), dx, dy, x) }

func forward[T Float](k engine.Kernels, dst, x []T) {
	checkOutput(dst, x)
	engine.Forward(k, dst, x)
}

func backward[T Float](k engine.Kernels, dx, dy, x []T) {
	checkOutput(dx, x)
	checkOutput(dx, dy)
	engine.Backward(k, dx, dy, x)
}
