// Package chart draws activations, deep networks and speed-ups, to files and in a terminal.
package chart

import (
	"context"
	"fmt"
	"image/color"
	"io"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/ogive-go/ogive/internal/file/wholefile"
)

// Formats lists the extensions of the files that a figure can be saved to.
var Formats = []string{"svg", "png", "pdf"}

// A Figure is a grid of panels, with legends above it and so clear of the curves.
type Figure struct {
	panels  [][]*plot.Plot
	legends [][]key // side by side, sharing the width equally
	width   vg.Length
}

// A key is an entry of a legend.
type key struct {
	label string
	style draw.LineStyle
}

const (
	panelHeight = 250 // in points, as are the rest
	margin      = 14
	keyHeight   = 22
	keySample   = 36
	dotsPerInch = 144
)

// Check returns an error unless path ends in one of the [Formats], and a figure
// can hold that many curves.
func Check(path string, curves int) error {
	if curves > maxCurves {
		return fmt.Errorf("a figure holds at most %d activations, not %d", maxCurves, curves)
	}
	_, err := newCanvas(path, 1, 1)
	return err
}

func newCanvas(path string, width, height vg.Length) (vg.CanvasWriterTo, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".svg":
		return svgCanvas{vgsvg.New(width, height)}, nil
	case ".png":
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dotsPerInch))}, nil
	case ".pdf":
		return vgpdf.New(width, height), nil
	}
	return nil, fmt.Errorf("cannot tell the format of %q: end it in .svg, .png or .pdf", path)
}

// An svgCanvas names stand-ins of the same widths for its font, which few
// machines have. Browsers would fall back to a serif.
type svgCanvas struct{ *vgsvg.Canvas }

func (c svgCanvas) WriteTo(w io.Writer) (int64, error) {
	var svg strings.Builder
	if _, err := c.Canvas.WriteTo(&svg); err != nil {
		return 0, err
	}
	n, err := io.WriteString(w, strings.ReplaceAll(svg.String(), "Liberation Sans;", "Liberation Sans,Arial,Helvetica,sans-serif;"))
	return int64(n), err
}

// Save writes the figure, whole or not at all, in the format of path's extension.
func (f *Figure) Save(ctx context.Context, path string) error {
	share, top := (f.width-2*margin)/vg.Length(len(f.legends)), vg.Length(0)
	for _, keys := range f.legends {
		top = max(top, keyHeight*vg.Length(len(flow(keys, share))))
	}
	return savePage(ctx, path, f.width, top+panelHeight*vg.Length(len(f.panels))+2*margin, func(page draw.Canvas) {
		for i, keys := range f.legends {
			drawLegend(page, flow(keys, share), page.Min.X+share*(vg.Length(i)+0.5))
		}
		tiles := draw.Tiles{Rows: len(f.panels), Cols: len(f.panels[0]), PadX: 2 * margin, PadY: margin}
		for r, row := range plot.Align(f.panels, tiles, draw.Crop(page, 0, 0, 0, -top)) {
			for c, cell := range row {
				f.panels[r][c].Draw(cell)
			}
		}
	})
}

// savePage has paint draw inside the margins of a white page, and writes that to path.
func savePage(ctx context.Context, path string, width, height vg.Length, paint func(draw.Canvas)) error {
	canvas, err := newCanvas(path, width, height)
	if err != nil {
		return err
	}
	page := draw.New(canvas)
	page.SetColor(color.White)
	page.Fill(page.Path())
	paint(draw.Crop(page, margin, -margin, margin, -margin))
	kind := map[string]wholefile.Kind{".svg": wholefile.SVG, ".png": wholefile.PNG, ".pdf": wholefile.PDF}[strings.ToLower(filepath.Ext(path))]
	return wholefile.Output{Path: path, Kind: kind}.Write(ctx, func(file *os.File) error {
		_, err := canvas.WriteTo(file)
		return err
	})
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func plainText(size vg.Length) text.Style {
	return text.Style{Color: color.Black, Font: sans(size), YAlign: text.YCenter, Handler: plot.DefaultTextHandler}
}

func keyText() text.Style { return plainText(14) }

func (k key) width() vg.Length { return keySample + keyText().Width(k.label) + 24 }

// flow breaks a legend into rows that fit a width.
func flow(keys []key, width vg.Length) [][]key {
	var rows [][]key
	used := width
	for _, k := range keys {
		if used += k.width(); used > width {
			rows, used = append(rows, nil), k.width()
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], k)
	}
	return rows
}

func drawLegend(c draw.Canvas, rows [][]key, centre vg.Length) {
	for r, row := range rows {
		x, y := centre+24, c.Max.Y-keyHeight*(vg.Length(r)+0.3) // the panels' axes push them right too
		for _, k := range row {
			x -= k.width() / 2
		}
		for _, k := range row {
			c.StrokeLine2(k.style, x, y, x+keySample, y)
			c.FillText(keyText(), vg.Point{X: x + keySample + 6, Y: y}, k.label)
			x += k.width()
		}
	}
}
