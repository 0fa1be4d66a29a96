package gemm

import "github.com/ogive-go/ogive/internal/engine/memory"

// UnpackColumns fills dst with whole columns of w, from the given one on, each as a row.
func (w *Weights) UnpackColumns(dst []float32, first int) {
	scratch, k := memory.Borrow(), w.source.rows
	buffer := memory.Take[float32](scratch, k*panelWidth)
	for len(dst) > 0 {
		panel := upTo(w.source.columns).part(first/panelWidth, panelWidth)
		wanted := span{first - panel.first, min(panel.end()-first, len(dst)/k)}
		w.panelMatrix(buffer, panel).slice(upTo(k), wanted).T().copyTo(dst, k)
		dst, first = dst[wanted.count*k:], first+wanted.count
	}
	scratch.Release()
}
