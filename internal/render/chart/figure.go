// Package chart draws curves and bars to SVG, PNG and PDF files, and curves in a
// terminal. It takes plain points and labels, and knows nothing of activations.
package chart

import (
	"context"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Figure is a grid of panels. Its legends stand above the grid, clear of the curves.
type Figure struct {
	Rows    [][]Panel // only the last row may be shorter than the first
	Legends [][]Key   // side by side, sharing the width equally
	Width   vg.Length // in points
}

// A Key is an entry of a legend. Style is that of a [Curve].
type Key struct {
	Label string
	Style int
}

// Sizes, in points.
const (
	panelHeight = 250
	margin      = 14
	keyHeight   = 22
	keyLine     = 36 // the length of the sample line before a key's label
	keyGap      = 24 // between one key and the next
)

// Save writes the figure, whole or not at all, in the format of path's extension.
func (f Figure) Save(ctx context.Context, path string) error {
	legendWidth, legendHeight := (f.Width-2*margin)/vg.Length(len(f.Legends)), vg.Length(0)
	for _, keys := range f.Legends {
		legendHeight = max(legendHeight, keyHeight*vg.Length(len(wrapKeys(keys, legendWidth))))
	}
	columns := len(f.Rows[0])
	plots := make([][]*plot.Plot, len(f.Rows))
	for r, row := range f.Rows {
		plots[r] = make([]*plot.Plot, columns)
		for c, panel := range row {
			plots[r][c] = panel.plot(f.Width/vg.Length(columns) - 3*margin)
		}
	}
	height := legendHeight + panelHeight*vg.Length(len(f.Rows)) + 2*margin
	return savePage(ctx, path, f.Width, height, func(page draw.Canvas) {
		for i, keys := range f.Legends {
			drawLegend(page, wrapKeys(keys, legendWidth), page.Min.X+legendWidth*(vg.Length(i)+0.5))
		}
		tiles := draw.Tiles{Rows: len(plots), Cols: columns, PadX: 2 * margin, PadY: margin}
		cells := plot.Align(plots, tiles, draw.Crop(page, 0, 0, 0, -legendHeight))
		for r, row := range f.Rows {
			for c := range row {
				plots[r][c].Draw(cells[r][c])
			}
		}
	})
}

func (k Key) width() vg.Length { return keyLine + plainText(14).Width(k.Label) + keyGap }

// wrapKeys breaks a legend into rows that fit a width.
func wrapKeys(keys []Key, width vg.Length) [][]Key {
	var rows [][]Key
	used := width
	for _, k := range keys {
		k.Label = shorten(k.Label, plainText(14), width-keyLine-2*keyGap)
		if used += k.width(); used > width {
			rows, used = append(rows, nil), k.width()
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], k)
	}
	return rows
}

func drawLegend(c draw.Canvas, rows [][]Key, centre vg.Length) {
	for r, row := range rows {
		// The labels of the y axis push the panels to the right, so the legend moves too.
		x, y := centre+keyGap, c.Max.Y-keyHeight*(vg.Length(r)+0.3)
		for _, k := range row {
			x -= k.width() / 2
		}
		for _, k := range row {
			c.StrokeLine2(lineStyle(k.Style), x, y, x+keyLine, y)
			c.FillText(plainText(14), vg.Point{X: x + keyLine + 6, Y: y}, k.Label)
			x += k.width()
		}
	}
}
