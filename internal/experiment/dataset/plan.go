package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/experiment/dataset/cell"
)

// A plan says what becomes of each column of a file.
type plan struct {
	target   *column
	features []*column // with any ignored dates, which are read only to order the rows
	group    *column   // nil without one
	leftOut  []LeftOut
	task     Task
	reason   string
	rows     int // at most
	columns  int
}

func makePlan(columns []*column, rows int, opt Options) (*plan, error) {
	p := &plan{rows: rows, columns: len(columns)}
	var problems []error
	named := slices.Concat(opt.Ignore, opt.Categorical, opt.Numeric)
	if opt.Group != "" {
		named = append(named, opt.Group)
		if c := find(columns, opt.Group); c != nil && c.role == targetRole {
			problems = append(problems, errors.New("--group names the target: group by a column such as the patient or the site"))
		}
	}
	for _, name := range named {
		if find(columns, name) == nil {
			problems = append(problems, fmt.Errorf("no column is named %.40q; the columns are %s", name, columnNames(columns)))
		}
	}
	for _, c := range columns {
		if c.role == targetRole {
			problems = append(problems, p.setTarget(c, opt.Task))
		} else {
			problems = append(problems, p.addColumn(c))
		}
	}
	if err := joinProblems(problems); err != nil {
		return nil, err
	}
	// By name, with x2 before x10, so that the order in the file does not matter.
	slices.SortFunc(p.features, func(a, b *column) int {
		return cmp.Or(cmp.Compare(len(a.name), len(b.name)), cmp.Compare(cell.Fold(a.name), cell.Fold(b.name)), cmp.Compare(a.name, b.name))
	})
	categorical := slices.DeleteFunc(slices.Clone(p.features), func(c *column) bool { return c.categorySet == nil })
	for _, c := range categorical {
		c.capacity = max(MaxCategories, textBudget/2/len(categorical))
	}
	return p, p.checkFeatures()
}

func (p *plan) checkFeatures() error {
	if slices.ContainsFunc(p.features, func(c *column) bool { return c.role != ignored }) {
		return nil
	}
	var reasons []string
	for _, c := range p.leftOut {
		reasons = append(reasons, fmt.Sprintf("%.40q (%s)", c.Name, c.Reason))
	}
	return fmt.Errorf("no column is left to learn from, after leaving out %s; --numeric keeps a column of numbers, and --categorical one of text",
		cmp.Or(abridged(reasons, ", "), "the target"))
}

// joinProblems returns one error that lists the errors that are not nil, or nil.
func joinProblems(problems []error) error {
	problems = slices.DeleteFunc(problems, func(err error) bool { return err == nil })
	if len(problems) < 2 {
		return cmp.Or(problems...)
	}
	const most = 50
	lines := []string{fmt.Sprintf("%d problems:", len(problems))}
	for _, err := range problems[:min(len(problems), most)] {
		lines = append(lines, err.Error())
	}
	if len(problems) > most {
		lines = append(lines, fmt.Sprintf("and %d more", len(problems)-most))
	}
	return errors.New(strings.Join(lines, "\n  "))
}

func columnNames(columns []*column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return quotedList(names)
}

// checkMeasured refuses to take many measurements or unreadable dates for as many categories or names.
func (c *column) checkMeasured() error {
	if 10*c.measured > 9*len(c.texts) && (len(c.texts) > fewValues || c.mostlyDiffer()) {
		return c.errorAt(c.firstMeasured, "looks like a quantity or a date: write the column as bare numbers or as dates like 2024-01-31%s", c.otherRemedies())
	}
	return nil
}

// stepName matches the names of quantities that may well rise by one in each row.
var stepName = regexp.MustCompile(`(?i)(^|[^\pL])(year|yr|month|week|day|hour|minute|second|time|timestamp|date|age)s?([^\pL]|$)`)

// addColumn makes a column a feature, or says why it is left out.
func (p *plan) addColumn(c *column) (err error) {
	leaveOut := func(reason string) error {
		p.leftOut = append(p.leftOut, LeftOut{c.name, reason})
		return nil
	}
	switch {
	case c.role == ignored:
		if (c.holdsDates() || c.values > 0 && timeName.MatchString(c.name)) && c.codeAsValues() == nil {
			p.features = append(p.features, c)
		}
		return leaveOut("ignored")
	case c.role == rowNames:
		return leaveOut("row names")
	case c.role == groupRole:
		p.group = c
		return leaveOut("groups the rows")
	case c.values+c.words+c.placeholders == 0:
		return leaveOut("empty")
	case c.categorical:
		c.codeAsCategories()
	case c.numeric:
		err = c.codeAsValues()
	case c.countsValues && (c.words > 0 || !c.fractional && !c.holdsDates()) && c.mostlyDiffer():
		return leaveOut("identifies the rows")
	case c.holdsCodes():
		c.codeAsCategories()
	case c.holdsText() && (len(c.firstValues) <= fewValues || c.differentWords > fewValues):
		if err := c.checkMeasured(); err != nil {
			return err
		}
		if c.mostlyDiffer() {
			return leaveOut("names the rows")
		}
		if len(c.texts) == 1 && c.values == 0 && c.textCells == p.rows {
			return leaveOut("the same text in every row")
		}
		c.codeAsCategories()
		err = c.checkLookalikes()
	case c.looksLikeRowNumbers() && !c.looksLikeYears() && !c.holdsDates() && !stepName.MatchString(c.name):
		return leaveOut("numbers the rows")
	default:
		err = c.codeAsValues()
	}
	p.features = append(p.features, c)
	return err
}

// optionsForTest returns the options for the first pass over a test file, whose columns may be in another order.
func (p *plan) optionsForTest(opt Options) Options {
	test := Options{Target: p.target.name, Decimal: opt.Decimal, Dates: opt.Dates, Header: opt.Header, Encoding: opt.Encoding}
	test.needed = map[string]bool{}
	for _, c := range p.features {
		test.needed[cell.Fold(c.name)] = true
	}
	if p.target.inArray {
		test.Target = opt.Target
	}
	if p.target.categorical {
		test.Categorical = []string{p.target.name}
	}
	return test
}

// applyTo returns the plan that reads a test file's columns as p reads those of the same names.
func (p *plan) applyTo(columns []*column, rows int) (*plan, error) {
	named := map[string]*column{}
	for _, c := range columns {
		named[cell.Fold(c.name)] = c
	}
	for _, c := range columns {
		named[c.name] = c
	}
	applied := &plan{rows: rows, target: columns[slices.IndexFunc(columns, func(c *column) bool { return c.role == targetRole })]}
	if byPosition := applied.target.inArray || p.target.name == fmt.Sprint(p.target.index+1); byPosition && len(columns) != p.columns {
		// The test file may do without the groups, which are an array's last column.
		if p.group == nil || !p.group.inArray || p.group.index != p.columns-1 || len(columns) != p.columns-1 {
			return nil, fmt.Errorf("it has %d columns, but the training file has %d", len(columns), p.columns)
		}
	}
	problems := []error{applied.target.adopt(p.target)}
	for _, model := range p.features {
		if c := cmp.Or(named[model.name], named[cell.Fold(model.name)]); c == nil || c.role == targetRole {
			problems = append(problems, fmt.Errorf("no column is named %.40q, as one is in the training file", model.name))
		} else {
			problems, applied.features = append(problems, c.adopt(model)), append(applied.features, c)
		}
	}
	return applied, joinProblems(problems)
}

// adopt makes a test file's column read its cells as the training file's column does.
func (c *column) adopt(model *column) error {
	c.coding, c.numeric = model.coding, model.numeric
	c.serialDates = c.kind == dateUnit && c.couldBeSerialDates(1900, 2199)
	// What the test file does not settle, the training file may.
	if c.mark == 0 && (model.needsPoint.found() || model.needsComma.found() || model.eitherMark.found()) {
		c.mark = model.mark
	}
	if !c.orderKnown && model.dates.first.found() {
		c.order, c.orderKnown = model.order, true
	}
	switch {
	case c.categorySet != nil:
		c.close()
		return nil
	case c.values > 0 && c.unit != c.kind && c.valueKind() != c.kind:
		return c.errorAt(c.firstValue, "is not in the unit of %q in the training file", model.firstValue.text)
	}
	return c.checkValues()
}
