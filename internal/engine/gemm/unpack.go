package gemm

import "github.com/ogive-go/ogive/internal/engine/memory"

// UnpackColumns fills dst with whole columns of w, from the given one on, each as a row.
func (w *Weights) UnpackColumns(dst []float32, first int) {
	scratch, depth := memory.Borrow(), w.source.rows
	buffer := memory.Take[float32](scratch, depth*panelWidth)
	for len(dst) > 0 {
		panel := span{0, w.source.columns}.part(first/panelWidth, panelWidth)
		wanted := span{first - panel.first, min(panel.end()-first, len(dst)/depth)}
		w.panelMatrix(buffer, panel).slice(span{0, depth}, wanted).T().copyTo(dst, depth)
		dst, first = dst[wanted.count*depth:], first+wanted.count
	}
	scratch.Release()
}
