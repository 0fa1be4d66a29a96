package dataset

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/ogive-go/ogive/internal/engine/headroom"
	"github.com/ogive-go/ogive/internal/experiment/dataset/cell"
	"github.com/ogive-go/ogive/internal/experiment/dataset/delimited"
	"github.com/ogive-go/ogive/internal/render/console"
)

// A role is what a column is for, as the options or the file's layout say.
type role int

const (
	inferred role = iota // a feature, if its cells are fit to be one
	ignored
	rowNames
	groupRole
	targetRole
)

// A column is a column of one file, while that file is being read.
type column struct {
	name         string
	index        int
	inArray      bool // of a .npz file, which has rows but no lines
	labelsImages bool // it is the target of an archive of images
	role         role

	categorical, numeric bool // the options name it so

	tally
	mark        byte // its decimal mark; 0 if the file does not settle it
	order       cell.Order
	orderKnown  bool
	serialDates bool  // its numbers are a spreadsheet's dates
	missingAs   quote // a target that is spelled out as missing, such as NA

	*coding
}

// A coding turns a column's cells into float32. A test file shares those of the training file.
type coding struct {
	kind    string // the unit of its values
	shifted bool   // origin is subtracted from them
	origin  float64
	wild    []float32 // the outliers that the training file has

	*categorySet // nil for a column of values
}

var idName = regexp.MustCompile(`(?i:(^|[^\pL])(id|uuid|index|idx|row|rownames|no|nr|number)\W*$|^unnamed: \d+$)|\p{Ll}I[dD]$`)

// newColumns gives each name its column, and the role that the options give it.
func newColumns(names []string, opt Options) ([]*column, error) {
	const bytesPerColumn = 1500 // its tally, and its part of a report
	if err := headroom.Check("a table of "+console.Plural(len(names), "column"), bytesPerColumn*float64(len(names))); err != nil {
		return nil, err
	}
	columns := make([]*column, len(names))
	for i, name := range names {
		columns[i] = &column{name: cmp.Or(name, "unnamed "+strconv.Itoa(i+1)), index: i}
		columns[i].countsValues = name == "" || idName.MatchString(name)
		if opt.needed != nil && !opt.needed[cell.Fold(columns[i].name)] {
			columns[i].role = ignored
		}
	}
	each := func(names []string, set func(*column)) {
		for _, name := range names {
			if c := find(columns, name); c != nil {
				set(c)
			}
		}
	}
	each(opt.Categorical, func(c *column) { c.categorical, c.countsValues = true, false })
	each(opt.Numeric, func(c *column) { c.numeric, c.categorical, c.countsValues = true, false, false })
	each(opt.Ignore, func(c *column) { c.role = ignored })
	each([]string{opt.Group}, func(c *column) { c.role = groupRole })
	each([]string{opt.Target}, func(c *column) { c.role, c.countsValues = targetRole, true })
	return columns, nil
}

// find returns the column with that name, or else with that name in another case, or else with that number.
func find(columns []*column, name string) *column {
	i := slices.IndexFunc(columns, func(c *column) bool { return c.name == name })
	if key := cell.Fold(name); i < 0 {
		i = slices.IndexFunc(columns, func(c *column) bool { return cell.Fold(c.name) == key })
	}
	if number, err := strconv.Atoi(name); i < 0 && err == nil && number <= len(columns) {
		i = number - 1
	}
	if i < 0 {
		return nil
	}
	return columns[i]
}

// admits reports whether a cell of the target may hold one, as far as the first pass can tell.
// It takes note of a word for "missing", which may turn out to be a class.
func (c *column) admits(text string, line int) bool {
	if !cell.IsMissing(text) {
		return true
	}
	if text != "" {
		c.missingAs.keep(line, text)
	}
	return text == "NA" || text != "" && c.categorical
}

// observe counts a tidy cell in the first pass, and reports whether that has kept a new text.
func (c *column) observe(text string, line int) (kept bool) {
	switch {
	case c.role == rowNames, c.role == groupRole, cell.IsMissing(text):
	case c.role != ignored:
		return c.add(text, line)
	case c.words == 0 && !c.addValue(text, line): // an ignored column matters only if it dates the rows
		c.words++
	}
	return false
}

// holdsDates reports whether the values are dates, with or without separators.
func (c *column) holdsDates() bool {
	return c.unit == dateUnit || c.serialDates || c.values > 0 && c.compactDates == c.values && !c.numeric && c.role != targetRole
}

// place says where a cell is.
func (c *column) place(line int) string {
	if c.inArray {
		return "row " + strconv.Itoa(line)
	}
	return "line " + strconv.Itoa(line)
}

// errorAt returns an error that starts with a cell and its place.
func (c *column) errorAt(q quote, format string, args ...any) error {
	place := fmt.Sprintf("%s, column %d (%.40q)", c.place(q.line), c.index+1, c.name)
	if c.inArray {
		place = c.place(q.line) + " of " + c.name
	}
	return fmt.Errorf("%s: %.40q %s", place, q.text, fmt.Sprintf(format, args...))
}

// otherRemedies ends a message about a column that cannot be read as numbers, with the flags that would help.
func (c *column) otherRemedies() string {
	switch {
	case c.role == targetRole && len(c.texts) <= min(MaxCategories, c.textCells/4):
		return ", or pass --task classification"
	case c.role == targetRole:
		return ""
	case c.numeric:
		return ", or name the column in --categorical or --ignore instead of --numeric"
	}
	return ", or name the column in --categorical or --ignore"
}

// checkValues reports why a column cannot be read as numbers, dates or times, if it cannot.
func (c *column) checkValues() error {
	kind, size := "number", max(-c.low, c.high)
	if c.unit == dateUnit || c.unit == clockUnit {
		kind = c.unit
	}
	switch {
	case c.words > 0 && c.values == 0:
		return c.errorAt(c.firstWord, "is not a number, nor is any other cell of the column: write them as numbers%s", c.otherRemedies())
	case c.words > 0:
		return c.errorAt(c.firstWord, "is not a %s, unlike %.40q on line %d: correct or empty the cell%s",
			kind, c.firstValue.text, c.firstValue.line, c.otherRemedies())
	case c.needsPoint.found() && c.needsComma.found():
		return c.errorAt(c.needsComma, "has a decimal comma, but %q on line %d has a decimal point", c.needsPoint.text, c.needsPoint.line)
	case c.mark == '.' && c.needsComma.found():
		return c.errorAt(c.needsComma, "is not a number with a decimal point")
	case c.mark == ',' && c.needsPoint.found():
		return c.errorAt(c.needsPoint, "is not a number with a decimal comma")
	case c.mark == 0:
		return c.errorAt(c.eitherMark, `may have decimals or thousands: pass --decimal "." or --decimal ","`)
	case c.otherUnit.found():
		return c.errorAt(c.otherUnit, "is not in the unit of %q on line %d: write them alike%s", c.firstValue.text, c.firstValue.line, c.otherRemedies())
	case c.tooLarge.found():
		return c.errorAt(c.tooLarge, "is too large: the limit is ±%g", largest)
	case size > 0 && size < smallest:
		return fmt.Errorf("the numbers of column %.40q are all smaller than %g: rescale them", c.name, smallest)
	}
	return c.checkDateOrder()
}

// valueKind returns the unit in which the column's values are read.
func (c *column) valueKind() string {
	if c.holdsDates() {
		return dateUnit
	}
	return c.unit
}

func (c *column) codeAsValues() error {
	// Shifting keeps the digits that float32 would lose, of timestamps for example.
	c.coding = &coding{kind: c.valueKind(), shifted: c.holdsDates() || c.high-c.low < math.Abs(c.low)/1024, origin: math.NaN()}
	return c.checkValues()
}

// isMissing reports whether a tidy cell is missing, now that the column's kind is known.
func (c *column) isMissing(text string) bool {
	if c.categorySet == nil || c.byValue {
		return cell.IsMissing(text) || cell.IsPlaceholder(text)
	}
	isCategory := c.keepsNA && text == "NA" || c.keepsAll && text != ""
	return cell.IsMissing(text) && !isCategory
}

// encode turns a tidy cell into its element of the matrix.
func (c *column) encode(text string, line int) (float32, error) {
	if c.categorySet != nil {
		return c.encodeCategory(text, line)
	}
	var value float64
	var ok bool
	switch {
	case c.serialDates:
		value, ok = cell.Number(text, c.mark)
		value = cell.SerialDate(value)
	case c.kind == dateUnit:
		value, ok = cell.Date(text, c.order)
	case c.kind == clockUnit:
		value, ok = cell.Clock(text)
	default:
		value, _, ok = cell.Quantity(text, c.mark)
	}
	switch {
	case ok:
		return c.encodeNumber(value), nil
	case c.isMissing(text):
		return nan, nil
	}
	return 0, errChanged
}

// isPlain reports whether a cell's number is its value in this column, so that encodeNumber does all that encode would.
func (c *column) isPlain(in delimited.Cell) bool {
	return !math.IsNaN(in.Number) && c.categorySet == nil && c.kind == "" && c.mark == '.'
}

func (c *column) encodeNumber(value float64) float32 {
	if c.shifted {
		if math.IsNaN(c.origin) {
			c.origin = value
		}
		value -= c.origin
	}
	return float32(value)
}

// spell returns an element of the matrix as text.
func (c *column) spell(x float32) string {
	switch {
	case c.kind == dateUnit:
		return cell.FormatDate(float64(x) + c.origin)
	case c.shifted:
		return strconv.FormatFloat(float64(x)+c.origin, 'g', 12, 64)
	case x == float32(int32(x)) && max(x, -x) < 1<<24:
		return strconv.Itoa(int(x))
	}
	return strconv.FormatFloat(float64(x), 'g', -1, 32)
}

func (c *column) describe() Column {
	if c.categorySet == nil {
		return Column{Name: c.name, Dates: c.kind == dateUnit, Clock: c.kind == clockUnit}
	}
	described := Column{Name: c.name, Pooled: c.pooled}
	for _, category := range c.categories {
		described.Categories = append(described.Categories, category.text)
	}
	return described
}
