package dataset

import (
	"context"
	"fmt"
	"slices"
	"sort"

	"github.com/ogive-go/ogive/internal/engine/headroom"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/experiment/dataset/cell"
	"github.com/ogive-go/ogive/internal/experiment/dataset/delimited"
	"github.com/ogive-go/ogive/internal/render/console"
)

// A matrix is a Table while the second pass fills it, and until what is of no use has been taken out.
type matrix struct {
	Table
	groups []uint64   // by row, a hash of its cell in the group column; nil without one
	spans  []lineSpan // in order
}

// A lineSpan gives the lines of the rows from its first on, as long as they are evenly spaced.
type lineSpan struct{ row, line, step int32 }

func (s lineSpan) lineOf(row int) int { return int(s.line) + (row-int(s.row))*int(s.step) }

// fill makes the second pass.
func (p *plan) fill(ctx context.Context, src source) (*matrix, error) {
	if err := headroom.Check(fmt.Sprintf("a table of %s and %s", console.Plural(p.rows, "row"), console.Plural(len(p.features)+1, "column")), p.bytes()); err != nil {
		return nil, err
	}
	m := &matrix{Table: Table{X: memory.MakeHuge[float32](p.rows * len(p.features))[:0], Y: make([]float32, 0, p.rows)}}
	if p.group != nil {
		m.groups = make([]uint64, 0, p.rows)
	}
	return m, src.fill(ctx, p, m)
}

// checkBytesPerRow is the memory that finding copies, groups and the order in time takes at its peak.
const checkBytesPerRow = 16

// bytes estimates the memory that the second pass and the checks on the rows will take.
func (p *plan) bytes() float64 {
	perRow, categories := 4*(len(p.features)+1)+checkBytesPerRow, 0
	if p.group != nil {
		perRow += 8
	}
	for _, c := range p.features {
		if c.categorySet != nil {
			categories += min(c.capacity, len(c.texts)+c.values)
		}
	}
	const bytesPerCategory = 128
	return float64(p.rows)*float64(perRow) + bytesPerCategory*float64(categories)
}

// startRow adds a row's target, unless it is missing.
func (m *matrix) startRow(target *column, c delimited.Cell, line int) (kept bool, err error) {
	y := nan
	if target.isPlain(c) {
		y = target.encodeNumber(c.Number)
	} else if !target.isMissing(c.Text) {
		if y, err = target.encode(c.Text, line); err != nil {
			return false, err
		}
	}
	if isNaN(y) {
		m.NoTarget++
		return false, nil
	}
	if last := len(m.spans) - 1; last >= 0 && m.spans[last].step == 0 { // this is its second row
		m.spans[last].step = int32(line) - m.spans[last].line
	} else if last < 0 || m.spans[last].lineOf(m.Rows()) != line {
		m.spans = append(m.spans, lineSpan{row: int32(m.Rows()), line: int32(line)})
	}
	m.Y = append(m.Y, y)
	return true, nil
}

// line returns where a row stands in the file. It holds until rows are dropped.
func (m *matrix) line(row int) int {
	return m.spans[sort.Search(len(m.spans), func(i int) bool { return int(m.spans[i].row) > row })-1].lineOf(row)
}

// addGroup adds the next row's group. A row without one is a group by itself.
func (m *matrix) addGroup(text string) {
	if text == "" || text != "NA" && cell.IsMissing(text) {
		m.groups = append(m.groups, mix(uint64(len(m.groups))))
	} else {
		m.groups = append(m.groups, hashText(text))
	}
}

// dropRows removes the rows whose target has been set to NaN.
func (m *matrix) dropRows() {
	if !slices.ContainsFunc(m.Y, isNaN) {
		return
	}
	width, kept := len(m.X)/m.Rows(), 0
	for row, y := range m.Y {
		if isNaN(y) {
			continue
		}
		m.Y[kept] = y
		copy(m.X[kept*width:], m.X[row*width:][:width])
		if m.groups != nil {
			m.groups[kept] = m.groups[row]
		}
		kept++
	}
	if m.X, m.Y = m.X[:kept*width], m.Y[:kept]; m.groups != nil {
		m.groups = m.groups[:kept]
	}
}

// dropFeatures removes the features for which drop holds, from the plan and from the matrix.
func (p *plan) dropFeatures(m *matrix, drop func(*column) bool) {
	var keptAt []int
	for i, c := range p.features {
		if !drop(c) {
			keptAt = append(keptAt, i)
		}
	}
	if len(keptAt) == len(p.features) {
		return
	}
	kept := m.X[:0]
	for row := range slices.Chunk(m.X, len(p.features)) {
		for _, i := range keptAt {
			kept = append(kept, row[i])
		}
	}
	m.X, p.features = kept, slices.DeleteFunc(p.features, drop)
}
