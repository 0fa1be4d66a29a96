package engine

import (
	"slices"
	"testing"

	"github.com/ogive-go/ogive/internal/engine/isa"
)

func TestTransposeWritesOnlyItsMatrix(t *testing.T) {
	sizes := []int{1, 3, 4, 9, 15, 16, 17, 63, 64, 129, 300}
	for _, rows := range sizes {
		for _, columns := range sizes {
			dstStride, srcStride := rows+2, columns+1
			src, want := make([]float32, rows*srcStride), make([]float32, columns*dstStride)
			for i := range rows {
				for j := range columns {
					src[i*srcStride+j] = float32(1 + i*columns + j)
					want[j*dstStride+i] = src[i*srcStride+j]
				}
			}
			got := make([]float32, len(want))
			if Transpose(got, src, rows, columns, dstStride, srcStride); !slices.Equal(got, want) {
				t.Errorf("%d×%d is wrong on %v", rows, columns, isa.Current())
			}
		}
	}
}
