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

// Formats lists the extensions of the files that a chart can be saved to.
var Formats = []string{"svg", "png", "pdf"}

const dotsPerInch = 144

// Check returns an error if a chart cannot be saved to path. Call it before long work.
func Check(path string) error {
	_, kind, err := newCanvas(path, 1, 1)
	if err != nil {
		return err
	}
	return wholefile.Output{Path: path, Kind: kind}.Check()
}

func newCanvas(path string, width, height vg.Length) (vg.CanvasWriterTo, wholefile.Kind, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".svg":
		return svgCanvas{vgsvg.New(width, height)}, wholefile.SVG, nil
	case ".png":
		image := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dotsPerInch))
		return vgimg.PngCanvas{Canvas: image}, wholefile.PNG, nil
	case ".pdf":
		return &pdfCanvas{Canvas: vgpdf.New(width, height)}, wholefile.PDF, nil
	}
	var none wholefile.Kind
	return nil, none, fmt.Errorf("cannot tell the format of %q: end it in .svg, .png or .pdf", path)
}

// savePage has paint draw inside the margins of a white page, and writes the page to path.
func savePage(ctx context.Context, path string, width, height vg.Length, paint func(draw.Canvas)) error {
	canvas, kind, err := newCanvas(path, width, height)
	if err != nil {
		return err
	}
	page := draw.New(canvas)
	page.SetColor(color.White)
	page.Fill(page.Path())
	paint(draw.Crop(page, margin, -margin, margin, -margin))
	return wholefile.Output{Path: path, Kind: kind}.Write(ctx, func(file *os.File) error {
		_, err := canvas.WriteTo(file)
		return err
	})
}

// An svgCanvas adds fallback fonts with the same letter widths as Liberation
// Sans. Few machines have that font, and browsers would use a serif.
type svgCanvas struct{ *vgsvg.Canvas }

func (c svgCanvas) WriteTo(w io.Writer) (int64, error) {
	var svg strings.Builder
	if _, err := c.Canvas.WriteTo(&svg); err != nil {
		return 0, err
	}
	n, err := io.WriteString(w, strings.ReplaceAll(svg.String(), "Liberation Sans;", "Liberation Sans,Arial,Helvetica,sans-serif;"))
	return int64(n), err
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func plainText(size vg.Length) text.Style {
	return text.Style{Color: color.Black, Font: sans(size), YAlign: text.YCenter, Handler: plot.DefaultTextHandler}
}

// shorten cuts a label that is wider than width, and ends it with an ellipsis.
func shorten(label string, style text.Style, width vg.Length) string {
	for kept := []rune(label); len(kept) > 0 && style.Width(label) > width; {
		kept = kept[:len(kept)-1]
		label = string(kept) + "…"
	}
	return label
}
