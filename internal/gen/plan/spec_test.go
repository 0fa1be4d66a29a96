package plan

import (
	"testing"

	"github.com/ogive-go/ogive/internal/engine/kernel"
)

// The generator cannot import the package that it writes, so both state these.
func TestConstantsAgreeWithPackageKernel(t *testing.T) {
	for name, pair := range map[string][2]int{
		"TileRows":      {TileRows, kernel.TileRows},
		"TileColumns":   {TileColumns, kernel.TileColumns},
		"FewRows":       {FewRows, kernel.FewRows},
		"NarrowColumns": {NarrowColumns, kernel.NarrowColumns},
		"PeakWork":      {PeakWork, kernel.PeakWork},
		"StreamLength":  {StreamLength, kernel.StreamLength},
		"LinesPerCall":  {LinesPerCall, kernel.Lines},
		"LongRows":      {int(LongRows), int(kernel.LongRows)},
		"ShortRows":     {int(ShortRows), int(kernel.ShortRows)},
		"Columns":       {int(Columns), int(kernel.Columns)},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s is %d here and %d in package kernel", name, pair[0], pair[1])
		}
	}
}
