package chart

import (
	"math"
	"strings"

	"github.com/ogive-go/ogive/internal/render/console"
)

// The size of a panel in characters. Each is a Braille cell of 2 × 4 dots.
const (
	cellColumns = 37
	cellRows    = 9
	labelWidth  = 8
)

// brailleDots holds the bit of each dot in a Braille character, by row and column.
var brailleDots = [4][2]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

// Text draws panels side by side, in lines of text. Two fit a terminal. Each x
// axis must be centred on 0. Only the points of a curve are drawn, so give it many.
func Text(panels ...Panel) []string {
	lines := make([]string, cellRows+3)
	for i, p := range panels {
		for row, line := range p.text() {
			lines[row] = console.Pad(lines[row], i*(labelWidth+cellColumns+4)) + line
		}
	}
	return lines
}

func (p Panel) text() []string {
	y := p.Y.Union(Interval{0, 0})
	if y.Min == y.Max {
		y.Max = 1
	}
	dotRow := func(at float64) int { return int(math.Round((y.Max - at) / (y.Max - y.Min) * (4*cellRows - 1))) }
	dotColumn := func(at float64) int {
		return int(math.Round((at - p.X.Min) / (p.X.Max - p.X.Min) * (2*cellColumns - 1)))
	}

	var cells [cellRows][cellColumns]rune
	for _, c := range p.Curves {
		for _, piece := range c.Pieces {
			for _, point := range piece {
				if y.Min <= point.Y && point.Y <= y.Max {
					row, column := dotRow(point.Y), dotColumn(point.X)
					cells[row/4][column/2] |= 0x2800 | brailleDots[row%4][column%2]
				}
			}
		}
	}

	var labels [cellRows]string
	labels[dotRow(0)/4] = "0"
	labels[0], labels[cellRows-1] = console.Number(y.Max, 2), console.Number(y.Min, 2)
	indent := console.Pad("", labelWidth+1)
	lines := []string{indent + p.Y.Label}
	for row, label := range labels {
		edge := " ┤"
		if label == "" {
			edge = " │"
		}
		line := console.Pad("", labelWidth-1-len(label)) + label + edge
		for _, cell := range cells[row] {
			line += string(max(cell, ' '))
		}
		lines = append(lines, line)
	}
	half := strings.Repeat("─", cellColumns/2-1)
	from, to := console.Number(p.X.Min, 3), console.Number(p.X.Max, 3)
	return append(lines,
		indent[1:]+"└┬"+half+"┬"+half+"┬",
		indent+console.Pad(from, cellColumns/2)+console.Pad("0", cellColumns/2+1-len(to))+to)
}
