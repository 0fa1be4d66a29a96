package chart

import (
	"cmp"
	"io"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// A pdfCanvas draws text as the outlines of its letters. vgpdf's own text needs
// a temporary directory to convert the font, panics if it cannot write there,
// and garbles any character outside Windows-1252.
type pdfCanvas struct {
	*vgpdf.Canvas
	err error // the first failure to read a glyph
}

func (c *pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	unitsPerEm := fixed.I(int(face.Face.UnitsPerEm()))
	scale := face.Font.Size / vg.Length(unitsPerEm)
	var outline vg.Path
	var buffer sfnt.Buffer
	for _, letter := range text {
		glyph, indexErr := face.Face.GlyphIndex(&buffer, letter)
		segments, loadErr := face.Face.LoadGlyph(&buffer, glyph, unitsPerEm, nil)
		c.err = cmp.Or(c.err, indexErr, loadErr)
		for _, s := range segments {
			point := func(i int) vg.Point { // a font's y axis points down
				return vg.Point{X: at.X + scale*vg.Length(s.Args[i].X), Y: at.Y - scale*vg.Length(s.Args[i].Y)}
			}
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				outline.Move(point(0))
			case sfnt.SegmentOpLineTo:
				outline.Line(point(0))
			case sfnt.SegmentOpQuadTo: // PDF has only cubic curves, so convert it to one
				last := outline[len(outline)-1].Pos
				control := point(0).Scale(2)
				outline.CubeTo(last.Add(control).Scale(1.0/3), point(1).Add(control).Scale(1.0/3), point(1))
			case sfnt.SegmentOpCubeTo:
				outline.CubeTo(point(0), point(1), point(2))
			}
		}
		at.X += face.Width(string(letter))
	}
	if len(outline) > 0 {
		c.Fill(outline)
	}
}

func (c *pdfCanvas) WriteTo(w io.Writer) (int64, error) {
	if c.err != nil {
		return 0, c.err
	}
	return c.Canvas.WriteTo(w)
}
