package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// A plan says what becomes of each column of a file.
type plan struct {
	target   *column
	features []*column
	leftOut  []LeftOut
	task     Task
	reason   string
	rows     int // at most
}

func makePlan(columns []*column, rows int, opt Options) (*plan, error) {
	for _, name := range slices.Concat(opt.Ignore, opt.Categorical, opt.Numeric) {
		if find(columns, name) == nil {
			return nil, fmt.Errorf("no column is named %.40q; the columns are %s", name, columnNames(columns))
		}
	}
	p := &plan{rows: rows}
	for _, c := range columns {
		var err error
		if c.role == target {
			err = p.setTarget(c, opt)
		} else {
			err = p.addFeature(c)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(p.features) == 0 {
		return nil, errors.New("no column is left to learn from: each is the target, ignored, empty, or numbers or names the rows " +
			"(--numeric and --categorical keep such a column)")
	}
	// By name, with x2 before x10, so that the order in the file does not matter.
	slices.SortFunc(p.features, func(a, b *column) int {
		return cmp.Or(cmp.Compare(len(a.name), len(b.name)), cmp.Compare(fold(a.name), fold(b.name)), cmp.Compare(a.name, b.name))
	})
	return p, nil
}

// find returns the column of that name, in the same case if there is a choice.
func find(columns []*column, name string) *column {
	i := slices.IndexFunc(columns, func(c *column) bool { return c.name == name })
	if key := fold(name); i < 0 {
		i = slices.IndexFunc(columns, func(c *column) bool { return fold(c.name) == key })
	}
	if i < 0 {
		return nil
	}
	return columns[i]
}

func columnNames(columns []*column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return List(names)
}

// List quotes a few names, for a message.
func List(names []string) string {
	const most = 8
	text := ""
	for i, name := range names {
		switch {
		case i == most && len(names) > most+1:
			return fmt.Sprintf("%s, … %.40q", text, names[len(names)-1])
		case i > 0:
			text += ", "
		}
		text += fmt.Sprintf("%.40q", name)
	}
	return text
}

// holdsText reports whether most of a column's cells are words.
func (c *column) holdsText() bool {
	return c.words > c.numbers || c.numbers == 0 && c.placeholders > 0
}

// checkNearNumbers refuses to take many measurements or dates for as many categories or names.
func (c *column) checkNearNumbers() error {
	if 10*c.nearNumbers > 9*len(c.texts) && (len(c.texts) > fewValues || c.mostlyDiffer()) {
		return c.fault(c.nearNumber, "looks like a quantity or a date: write the column as bare numbers or as dates like 2024-01-31, "+
			"or name it in --categorical or --ignore")
	}
	return nil
}

func (p *plan) addFeature(c *column) error {
	leaveOut := func(reason string) error {
		p.leftOut = append(p.leftOut, LeftOut{c.name, reason})
		return nil
	}
	switch {
	case c.role == ignored:
		return leaveOut("ignored")
	case c.numbers+c.words+c.placeholders == 0:
		return leaveOut("empty")
	case c.role == categorical:
		c.codeAsCategories()
	case c.role == inferred && c.tallyNumbers && !c.fractional && c.mostlyDiffer():
		return leaveOut("identifies the rows")
	case c.role == inferred && c.holdsText():
		if err := c.checkNearNumbers(); err != nil {
			return err
		}
		if c.mostlyDiffer() {
			return leaveOut("names the rows")
		}
		if len(c.texts) == 1 && c.numbers == 0 && c.tallied == p.rows {
			return leaveOut("the same text in every row")
		}
		c.codeAsCategories()
		c.lookalikes = map[string]int{}
	case c.role == inferred && c.words == 0 && c.unit == "" && c.countsRows():
		return leaveOut("numbers the rows")
	default:
		if err := c.codeAsNumbers(); err != nil {
			return err
		}
	}
	p.features = append(p.features, c)
	return nil
}

var className = regexp.MustCompile(`(?i)(^|[^\pL])(label|class|category)(e?s)?$`)

func (p *plan) setTarget(c *column, opt Options) error {
	p.target = c
	literal := slices.ContainsFunc(opt.Categorical, func(name string) bool { return fold(name) == fold(c.name) })
	switch values := len(c.texts); {
	case opt.Task != "":
		p.task, p.reason = opt.Task, "as --task says"
	case literal:
		p.task, p.reason = Classification, "as --categorical says"
	case c.holdsText():
		if err := c.checkNearNumbers(); err != nil {
			return err
		}
		p.task, p.reason = Classification, "since the target is text"
	case c.words > 0:
		return c.checkNumbers()
	case values <= 2:
		p.task, p.reason = Classification, "since the target has two values"
	case !c.fractional && c.differentNumbers() <= min(fewValues, c.numbers/4):
		p.task, p.reason = Classification, "since the target is a few whole numbers"
	case !c.fractional && className.MatchString(c.name):
		p.task, p.reason = Classification, "since the target is whole numbers, and named like a class"
	default:
		p.task, p.reason = Regression, "since the target is numbers, with fractions or many values"
	}
	if p.task == Regression {
		if c.low == c.high && c.words == 0 {
			return c.fault(c.number, "is the target of every row, so there is nothing to learn")
		}
		return c.codeAsNumbers()
	}
	if c.codeAsCategories(); !literal {
		c.lookalikes = map[string]int{}
	}
	return nil
}

// differentNumbers counts the values among the tallied texts, where 1 and 1.0 are one.
func (c *column) differentNumbers() int {
	values := map[float64]bool{}
	for text := range c.texts {
		if value, _, ok := readQuantity(text, c.mark); ok {
			values[value] = true
		}
	}
	return len(values)
}

// applyTo returns the plan that reads a test file's columns as p reads those of the same names.
func (p *plan) applyTo(columns []*column, rows int) (*plan, error) {
	named := map[string]*column{}
	for _, c := range columns {
		named[fold(c.name)] = c
	}
	for _, c := range columns {
		named[c.name] = c
	}
	applied := &plan{rows: rows}
	for _, model := range append([]*column{p.target}, p.features...) {
		c := cmp.Or(named[model.name], named[fold(model.name)])
		switch {
		case c == nil:
			return nil, fmt.Errorf("no column is named %.40q, as one is in the training file", model.name)
		case c.inRows && len(columns) != 1+len(p.features)+len(p.leftOut):
			return nil, errors.New("x has more columns than in the training file")
		case model.codes == nil && c.numbers > 0 && c.unit != model.unit:
			return nil, c.fault(c.number, "is not in the unit of %q in the training file", model.number.text)
		case model.codes == nil:
			if err := c.checkNumbers(); err != nil {
				return nil, err
			}
		}
		c.coding, model.closed = model.coding, true
		applied.features = append(applied.features, c)
	}
	applied.target, applied.features = applied.features[0], applied.features[1:]
	return applied, nil
}

// fill makes the second pass.
func (p *plan) fill(ctx context.Context, src source) (Table, error) {
	t := Table{X: make([]float32, 0, p.rows*len(p.features)), Y: make([]float32, 0, p.rows)}
	if err := src.fill(ctx, &t, p.target, p.features); err != nil {
		return Table{}, err
	}
	for _, c := range p.features {
		t.Missing += c.missing
	}
	return t, nil
}

// describe completes data after the second pass, and makes the checks that need its counts.
func (p *plan) describe(data *Data) error {
	data.Task, data.Reason, data.Target, data.LeftOut = p.task, p.reason, p.target.describe(), p.leftOut
	for _, c := range p.features {
		data.Features = append(data.Features, c.describe())
	}
	classes := p.target.categories
	lonely := slices.IndexFunc(classes, func(c category) bool { return c.rows == 1 })
	switch {
	case data.Rows() < MinRows:
		return tooFewRows(data.Rows(), MinRows)
	case data.Inputs() > MaxColumns:
		return fmt.Errorf("with one for each category, the network would have %d inputs; the limit is %d", data.Inputs(), MaxColumns)
	case len(classes) == 1:
		return p.target.fault(classes[0].witness, "is the only class, so there is nothing to learn")
	case lonely >= 0:
		return p.target.fault(classes[lonely].witness, "is the class of this row alone, too few to both learn and test: correct or remove the row")
	}
	return nil
}
