package dataset

import (
	"fmt"
	"slices"

	"github.com/ogive-go/ogive/internal/experiment/dataset/cell"
	"github.com/ogive-go/ogive/internal/render/console"
)

// finish cleans the training rows, makes the checks that need their counts, and completes data.
func (p *plan) finish(data *Data, m *matrix) error {
	if m.Rows() < MinRows {
		return tooFewRows(m.Rows(), MinRows)
	}
	data.Outliers = p.removeOutliers(data, m, "")
	if err := p.dropLoneClasses(data, m); err != nil {
		return err
	}
	if m.dropRows(); m.Rows() < MinRows {
		return tooFewRows(m.Rows(), MinRows)
	}
	if m.NoTarget > 0 && p.task == Classification && p.target.missingAs.found() && !p.target.byValue && p.target.isMissing(p.target.missingAs.text) {
		data.remark("Target", "%.40q counts as missing; if it is a class, name the target in --categorical", p.target.missingAs.text)
	}
	p.poolCategories(m)
	data.Task, data.Reason, data.Target, data.LeftOut = p.task, p.reason, p.target.describe(), p.leftOut
	if err := p.checkFeatures(); err != nil {
		return err
	}
	p.describeFeatures(data, m)
	data.findTime()
	if slices.ContainsFunc(p.features, func(c *column) bool { return c.role == ignored }) {
		p.dropFeatures(m, func(c *column) bool { return c.role == ignored })
		p.describeFeatures(data, m)
	}
	for _, c := range p.features {
		if c.serialDates && c.kind == dateUnit {
			serial, _ := cell.Number(c.firstValue.text, c.mark)
			data.remark("Dates", "In %.40q, %s is taken for a spreadsheet's date, %s; --numeric keeps the numbers",
				c.name, c.firstValue.text, cell.FormatDate(cell.SerialDate(serial)))
		} else if c.kind == dateUnit && c.dates.differs.found() {
			days, _ := cell.Date(c.dates.differs.text, c.order)
			data.remark("Dates", "In %.40q, %.40q is %s", c.name, c.dates.differs.text, cell.FormatDate(days))
		}
	}
	// The inputs that flag missing numbers, one to a feature at most, never break the limit.
	if data.Inputs() > MaxColumns && data.Inputs() > 2*len(data.Features) {
		return fmt.Errorf("with one for each category, the network would have %d inputs, and the limit is %d: leave some columns out with --ignore",
			data.Inputs(), MaxColumns)
	}
	return p.setGroups(data, m)
}

// finishTest cleans the test rows, and adds them to data.
func (p *plan) finishTest(data *Data, m *matrix) error {
	if m.Rows() > 0 {
		data.Outliers = append(data.Outliers, p.removeOutliers(data, m, " of the test rows")...)
		m.dropRows()
	}
	if m.Rows() < MinTestRows {
		return tooFewRows(m.Rows(), MinTestRows)
	}
	for _, c := range append([]*column{p.target}, p.features...) {
		if c.categorySet != nil && c.respelled.found() {
			data.remark("Test file", "In %.40q, %.40q is read as the training file's %.40q",
				c.name, c.respelled.text, c.categories[c.lookalikes[loosely(c.respelled.text)]].text)
		}
	}
	p.countMissing(m)
	data.Test = &m.Table
	return nil
}

// dropLoneClasses marks the rows to drop whose class has no other row, since such a class cannot be both learned and tested.
func (p *plan) dropLoneClasses(data *Data, m *matrix) error {
	c := p.target
	if p.task != Classification {
		return nil
	}
	var lone []string
	for _, class := range c.categories {
		if class.rows == 1 {
			lone = append(lone, fmt.Sprintf("%.40q (%s)", class.text, c.place(class.line)))
		}
	}
	if 4*len(lone) > m.Rows() {
		return fmt.Errorf("%d of the %d rows are alone in their class of %.40q, so there is too little to learn from%s",
			len(lone), m.Rows(), c.name, c.regressionRemedy())
	}
	if len(lone) > 0 {
		data.remark("Target", "Left out %s, since a class of one row cannot be both learned and tested: %s", console.Plural(len(lone), "row"), abridged(lone, ", "))
		newIndexes := c.keepOnly(func(index int) bool { return c.categories[index].rows > 1 }, false)
		for row, y := range m.Y {
			if m.Y[row] = float32(newIndexes[int(y)]); m.Y[row] == leftOutClass {
				m.Y[row] = nan
			}
		}
	}
	if len(c.categories) == 1 {
		return c.errorAt(c.categories[0].quote, "is the only class with more than one row, so there is nothing to learn")
	}
	return nil
}

// poolCategories merges the rare categories of each feature, and leaves out a feature that has no others.
func (p *plan) poolCategories(m *matrix) {
	for i, c := range p.features {
		if c.categorySet == nil {
			continue
		}
		if newIndexes := c.poolRare(); newIndexes != nil {
			for at := i; at < len(m.X); at += len(p.features) {
				m.X[at] = float32(newIndexes[int(m.X[at])])
			}
		}
	}
	allRare := func(c *column) bool { return c.categorySet != nil && c.pooled > 0 && len(c.categories) == 1 }
	for _, c := range p.features {
		if allRare(c) {
			p.leftOut = append(p.leftOut, LeftOut{c.name, fmt.Sprintf("no value has %d rows", leastRows)})
		}
	}
	p.dropFeatures(m, allRare)
}

func (p *plan) describeFeatures(data *Data, m *matrix) {
	data.Features = nil
	for i, missing := range p.countMissing(m) {
		data.Features = append(data.Features, p.features[i].describe())
		data.Features[i].Missing = missing
	}
	data.Table = m.Table
}

// countMissing sets m.Missing, and returns each feature's part of it.
func (p *plan) countMissing(m *matrix) []int {
	counts, blanks := make([]int, len(p.features)), slices.Repeat([]float32{nan}, len(p.features))
	for i, c := range p.features {
		if c.categorySet != nil {
			if index, ok := c.indexes[""]; ok {
				blanks[i] = float32(index)
			}
		}
	}
	m.Missing = 0
	for row := range slices.Chunk(m.X, len(p.features)) {
		for i, x := range row {
			if isNaN(x) || x == blanks[i] {
				counts[i]++
				m.Missing++
			}
		}
	}
	return counts
}

func (p *plan) setGroups(data *Data, m *matrix) error {
	if p.group == nil {
		return nil
	}
	first, _ := firstOfEach(m.Rows(), func(row int32) uint64 { return m.groups[row] }, func(a, b int32) bool { return m.groups[a] == m.groups[b] })
	data.Groups = mergeGroups(first, nil)
	if data.Groups.Column = p.group.name; data.Groups.Count < MinGroups {
		return fmt.Errorf("--group: %.40q has %s, and at least %d are needed to train, validate and test on different ones",
			p.group.name, console.Plural(data.Groups.Count, "value"), MinGroups)
	}
	return nil
}
