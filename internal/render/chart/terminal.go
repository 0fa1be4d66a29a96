package chart

import (
	"math"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/render/console"
)

// The size of a panel in characters. Each is a Braille cell of 2 × 4 dots.
const (
	cellColumns = 37
	cellRows    = 9
	labelWidth  = 8
)

// Text draws the value and the derivative of f side by side, in lines of text.
func Text(f ogive.Func) ([]string, error) {
	span := DefaultSpan(f)
	lines := make([]string, cellRows+3)
	for i, s := range sides {
		t, err := s.trace(f, span, 1001)
		if err != nil {
			return nil, err
		}
		for row, line := range textPanel(t, span, s.label) {
			lines[row] = console.Pad(lines[row], i*(labelWidth+cellColumns+4)) + line
		}
	}
	return lines, nil
}

func textPanel(t trace, span Span, title string) []string {
	low, high := 0.0, 0.0
	for _, piece := range t.pieces {
		for _, p := range piece {
			low, high = min(low, p.Y), max(high, p.Y)
		}
	}
	if low == high {
		high = 1
	}
	dotRow := func(y float64) int { return int(math.Round((high - y) / (high - low) * (4*cellRows - 1))) }

	var cells [cellRows][cellColumns]rune
	dotBits := [4][2]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}
	for _, piece := range t.pieces {
		for _, p := range piece {
			x, y := int(math.Round((p.X-span.From)/(span.To-span.From)*(2*cellColumns-1))), dotRow(p.Y)
			cells[y/4][x/2] |= 0x2800 | dotBits[y%4][x%2]
		}
	}

	var labels [cellRows]string
	labels[dotRow(0)/4] = "0"
	labels[0], labels[cellRows-1] = console.Number(high, 2), console.Number(low, 2)
	indent := console.Pad("", labelWidth+1)
	lines := []string{indent + strings.Replace(title, "'", "′", 1)}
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
	half, to := strings.Repeat("─", cellColumns/2-1), console.Number(span.To, 3)
	return append(lines,
		indent[1:]+"└┬"+half+"┬"+half+"┬",
		indent+console.Pad(console.Number(span.From, 3), cellColumns/2)+console.Pad("0", cellColumns/2+1-len(to))+to)
}
