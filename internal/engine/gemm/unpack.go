package gemm

import (
	"math"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// UnpackColumns fills dst with whole columns of w, from the given one on, each as a row.
func (w *Weights) UnpackColumns(dst []float32, first int) {
	scratch, k := memory.Borrow(), w.source.rows
	buffer := memory.Take[float32](scratch, k*PanelWidth)
	for len(dst) > 0 {
		panel := upTo(w.source.columns).part(first/PanelWidth, PanelWidth)
		wanted := span{first - panel.first, min(panel.end()-first, len(dst)/k)}
		w.panelMatrix(buffer, panel).slice(upTo(k), wanted).T().copyTo(dst, k)
		dst, first = dst[wanted.count*k:], first+wanted.count
	}
	scratch.Release()
}

// Column sets dst to one column of packed weights. Unlike UnpackColumns, it reads nothing else.
func (w *Weights) Column(dst []float32, column int) {
	at := w.offset(0, column/PanelWidth*PanelWidth) + column%PanelWidth
	switch {
	case w.floats != nil:
		gather(dst, w.floats[at:], PanelWidth)
	case w.pairs != nil:
		for i := range dst {
			dst[i] = math.Float32frombits(math.Float32bits(w.pairs[at+i/2*PanelWidth]) >> (16 * (i % 2)) << 16)
		}
	case w.halves != nil:
		scratch := memory.Borrow()
		halves := memory.Take[engine.Float16](scratch, len(dst))
		gather(halves, w.halves[at:], PanelWidth)
		engine.Convert(dst, halves)
		scratch.Release()
	default: // a single column is not in a panel
		gather(dst, w.source.data[column:], w.source.stride)
	}
}

func gather[T any](dst, src []T, stride int) {
	for i := range dst {
		dst[i] = src[i*stride]
	}
}
