package console

import (
	"encoding/csv"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// columnGap separates the columns of a table.
const columnGap = "  "

// A Group is a heading above several neighbouring columns.
type Group struct {
	Title   string
	Columns int
}

// Table adds a table whose first row is the heading. align has one letter for
// each column: l for left or r for right. Groups, if there are any, make a line
// above the heading. They start at the first column, so use an empty title to skip some.
func (p *Page) Table(align string, rows [][]string, groups ...Group) {
	widths := ColumnWidths(slices.Values(rows))
	if len(groups) > 0 {
		p.Line(p.Paint(Bold, groupLine(groups, widths)))
	}
	for i, row := range rows {
		line := strings.Join(AlignRow(align, widths, row), columnGap)
		if i == 0 {
			line = p.Paint(Bold, line)
		}
		p.Line(line)
	}
}

// groupLine lays out the titles of groups, each followed by a rule to the end of
// its columns. It widens a group's first column if the title needs more room.
func groupLine(groups []Group, widths []int) string {
	var titles []string
	for _, g := range groups {
		spare := len(columnGap)*(g.Columns-1) - displayWidth(g.Title)
		for _, width := range widths[:g.Columns] {
			spare += width
		}
		widths[0] += max(-spare, 0)
		filler := strings.Repeat(" ", max(spare, 0))
		if g.Title != "" && spare > 1 {
			filler = " " + strings.Repeat("─", spare-1)
		}
		titles, widths = append(titles, g.Title+filler), widths[g.Columns:]
	}
	return strings.Join(titles, columnGap)
}

// Markdown returns a Markdown table whose columns also line up as plain text.
// Its arguments are those of [Page.Table]. Cells may hold Markdown; a | is escaped.
func Markdown(align string, rows [][]string) string {
	escaped := make([][]string, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			escaped[i] = append(escaped[i], strings.ReplaceAll(cell, "|", `\|`))
		}
	}
	widths := ColumnWidths(slices.Values(escaped))
	rule := make([]string, len(widths))
	for i := range widths {
		widths[i] = max(widths[i], len("--:"))
		rule[i] = strings.Repeat("-", widths[i])
		if align[i] == 'r' {
			rule[i] = rule[i][1:] + ":"
		}
	}
	var text strings.Builder
	for _, row := range slices.Insert(escaped, 1, rule) {
		text.WriteString("| " + strings.Join(AlignRow(align, widths, row), " | ") + " |\n")
	}
	return text.String()
}

// ColumnWidths returns the width of the widest cell in each column. With
// [AlignRow] it lays out a table that is too long to hold in memory.
func ColumnWidths(rows iter.Seq[[]string]) []int {
	var widths []int
	for row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], displayWidth(cell))
		}
	}
	return widths
}

// AlignRow pads each cell of a row to the width of its column.
func AlignRow(align string, widths []int, row []string) []string {
	cells := make([]string, len(row))
	for i, cell := range row {
		if align[i] == 'r' {
			cells[i] = Pad("", widths[i]-displayWidth(cell)) + cell
		} else {
			cells[i] = Pad(cell, widths[i])
		}
	}
	return cells
}

// WriteCSV writes rows as CSV. Text that a spreadsheet would run as a formula,
// such as -x^2, gets a leading apostrophe so that it stays text.
func WriteCSV(w io.Writer, rows iter.Seq[[]string]) error {
	out := csv.NewWriter(w)
	var cells []string
	for row := range rows {
		cells = append(cells[:0], row...)
		for i, cell := range cells {
			if cell == "" || !strings.Contains("=+-@\t\r", cell[:1]) {
				continue
			}
			if _, err := strconv.ParseFloat(cell, 64); err != nil {
				cells[i] = "'" + cell
			}
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}
