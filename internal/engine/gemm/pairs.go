package gemm

import (
	"math"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// packPairs is packBand for two rows of weights in each row of the panels, which must be zeroed.
// An odd last row is paired with itself.
func packPairs(panels []float32, data []engine.BFloat16, b band, buffer *memory.Scratch) {
	depth := pieces(b.depth, 2)
	if start := unsafe.Pointer(&data[0]); b.transposed && b.depth%2 == 0 && uintptr(start)%4 == 0 && !cpu.IsBigEndian {
		// Checkpoints' usual layout has the pairs side by side already.
		packBand(panels, unsafe.Slice((*float32)(start), len(data)/2), band{b.rows, depth, depth, true}, buffer)
		return
	}
	rows, columns, rowStride, columnStride := b.rows, span{0, b.width}, b.width, 1
	if b.transposed {
		rows, columns, rowStride, columnStride = columns, rows, 1, b.width
	}
	for p := range pieces(columns.count, panelWidth) {
		panel, in := columns.part(p, panelWidth), data[p*panelWidth*columnStride:]
		for i := range pieces(rows.count, 2) {
			low, high := in[2*i*rowStride:], in[min(2*i+1, rows.count-1)*rowStride:]
			out := panels[panel.first*depth+(rows.first/2+i)*panelWidth:][:panel.count]
			for j := range out {
				out[j] = math.Float32frombits(uint32(low[j*columnStride]) | uint32(high[j*columnStride])<<16)
			}
		}
	}
}
