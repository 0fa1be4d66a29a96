package gemm

import (
	"math"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// packPairs is packRows for BFloat16, which holds two rows of weights in each row of a panel.
// The panels must start as zeros.
// An odd last row is paired with itself.
func packPairs(panels []float32, data []engine.BFloat16, part storedRows, scratch *memory.Scratch) {
	pairRows := intmath.CeilDiv(part.k, 2)
	rows, columns, rowStride, columnStride := part.rows, upTo(part.width), part.width, 1
	if part.transposed {
		rows, columns, rowStride, columnStride = columns, rows, 1, part.width
	}
	for p := range intmath.CeilDiv(columns.count, PanelWidth) {
		panel, in := columns.part(p, PanelWidth), data[p*PanelWidth*columnStride:]
		for i := range intmath.CeilDiv(rows.count, 2) {
			low, high := in[2*i*rowStride:], in[min(2*i+1, rows.count-1)*rowStride:]
			out := panels[panel.first*pairRows+(rows.first/2+i)*PanelWidth:][:panel.count]
			for j := range out {
				out[j] = math.Float32frombits(uint32(low[j*columnStride]) | uint32(high[j*columnStride])<<16)
			}
		}
	}
}
