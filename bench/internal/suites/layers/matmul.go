package layers

import (
	"fmt"
	"math/rand/v2"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/tensor"
	"github.com/ogive-go/ogive/nn"
)

// MatMulGaps are the cases of nn.MatMul, on shapes of M, K and N. As in BLAS, n stands for a factor as it lies and t for a transposed one.
func MatMulGaps() (cases []measure.Case) {
	for _, shape := range [][]int{{33, 100, 17}, {257, 129, 1001}, {1000, 1000, 1}, {1, 1000, 1000}, {1000, 3, 1000}, {7, 4097, 9}} {
		for _, layouts := range []string{"nn", "nt", "tn"} {
			c := measure.NewCase("nn.MatMul", shape, func(shape []int) *measure.Workload { return matMulWorkload(shape, layouts) })
			c.Label = fmt.Sprint("nn.MatMul ", measure.FormatShape(shape), " ", layouts)
			c.KeepOverhead = tensor.Elements(shape) < 100*measure.KeepOverheadBelow
			cases = append(cases, c)
		}
	}
	return cases
}

func matMulWorkload(shape []int, layouts string) *measure.Workload {
	w := &measure.Workload{Op: "matmul_" + layouts}
	factor := func(rows, columns int, layout byte) nn.Matrix {
		if layout == 't' {
			return nn.MatrixOf(w.AddInput([]int{columns, rows}, (*rand.Rand).NormFloat64), rows).T()
		}
		return nn.MatrixOf(w.AddInput([]int{rows, columns}, (*rand.Rand).NormFloat64), columns)
	}
	m, k, n := shape[0], shape[1], shape[2]
	a, b := factor(m, k, layouts[0]), factor(k, n, layouts[1])
	output, product := tensor.NewProduct([]int{m, n})
	w.Output, w.Run = output, func() { nn.MatMul(nn.MatrixOf(product, n), a, b) }
	return w
}
