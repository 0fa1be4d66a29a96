package dataset

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A role is what the options say of a column.
type role int

const (
	inferred role = iota
	ignored
	categorical
	numeric
	target
)

// A column is a column of one file, while that is being read.
type column struct {
	name   string
	index  int
	inRows bool // of an array, which has rows but no lines
	role   role
	tally
	mark    byte // its decimal mark
	missing int
	*coding
}

// A coding turns cells into float32. A test file shares those of the training file.
type coding struct {
	shifted bool // by origin, the first number
	origin  float64

	codes      map[string]int // nil for a column of numbers
	categories []category
	byValue    bool           // its categories are numbers, so that 1.0 is 1
	lookalikes map[string]int // codes by loose spelling; nil if texts count as they are
	numerals   int            // categories that are numbers
	closed     bool           // to new categories
}

type category struct {
	witness
	rows int
}

var idName = regexp.MustCompile(`(?i:(^|[^\pL])(id|uuid|index|idx|row|no|nr|number)\W*$|^unnamed: \d+$)|\p{Ll}I[dD]$`)

// newColumns gives each name its column, and the role that the options give it.
func newColumns(names []string, opt Options) []*column {
	columns := make([]*column, len(names))
	for i, name := range names {
		columns[i] = &column{name: cmp.Or(name, "unnamed "+strconv.Itoa(i+1)), index: i}
		columns[i].tallyNumbers = name == "" || idName.MatchString(name)
	}
	for r, names := range [...][]string{ignored: opt.Ignore, categorical: opt.Categorical, numeric: opt.Numeric, target: {opt.Target}} {
		for _, name := range names {
			if c := find(columns, name); c != nil {
				c.role, c.tallyNumbers = role(r), role(r) == target
			}
		}
	}
	return columns
}

// fault returns an error that points at a cell.
func (c *column) fault(w witness, format string, args ...any) error {
	place := fmt.Sprintf("line %d, column %d (%.40q)", w.line, c.index+1, c.name)
	if c.inRows {
		place = fmt.Sprintf("row %d of %s", w.line, c.name)
	}
	return fmt.Errorf("%s: %.40q %s", place, w.text, fmt.Sprintf(format, args...))
}

// remedy ends a message about a column that cannot be read as numbers.
func (c *column) remedy() string {
	if c.role == target {
		return "correct or empty the cell, or pass --task classification"
	}
	return "correct or empty the cell, or name the column in --categorical or --ignore"
}

// checkNumbers reports why a column cannot be read as numbers, if it cannot.
func (c *column) checkNumbers() error {
	size := max(-c.low, c.high)
	switch {
	case c.words > 0:
		return c.fault(c.word, "is not a number, in a column of numbers: %s", c.remedy())
	case c.point.line != 0 && c.comma.line != 0:
		return c.fault(c.comma, "has a decimal comma, but %q on line %d has a decimal point", c.point.text, c.point.line)
	case c.mark == '.' && c.comma.line != 0:
		return c.fault(c.comma, "is not a number with a decimal point")
	case c.mark == ',' && c.point.line != 0:
		return c.fault(c.point, "is not a number with a decimal comma")
	case c.mark == 0:
		return c.fault(c.either, `may have decimals or thousands: pass --decimal "." or --decimal ","`)
	case c.otherUnit.line != 0:
		return c.fault(c.otherUnit, "is not in the unit of %q on line %d", c.number.text, c.number.line)
	case c.huge.line != 0:
		return c.fault(c.huge, "is too large: the limit is ±%g", largest)
	case size > 0 && size < smallest:
		return fmt.Errorf("the numbers of column %.40q are all smaller than %g: rescale them", c.name, smallest)
	}
	return nil
}

func (c *column) codeAsNumbers() error {
	c.coding = &coding{shifted: c.high-c.low < math.Abs(c.low)/1024, origin: math.NaN()}
	return c.checkNumbers()
}

func (c *column) codeAsCategories() {
	c.coding = &coding{codes: map[string]int{}}
	c.byValue = c.numbers > 0 && (c.role == target || !c.fractional) && c.checkNumbers() == nil && c.placeholders <= c.numbers && c.unit == ""
}

// lacks reports whether a tidy cell is missing, now that the column's kind is known.
func (c *column) lacks(cell string) bool {
	return isMissing(cell) || (c.codes == nil || c.byValue) && isPlaceholder(cell)
}

// encode turns a tidy cell into its element of the matrix.
func (c *column) encode(cell string, line int) (float32, error) {
	if c.codes != nil {
		return c.encodeCategory(cell, line)
	}
	if value, _, ok := readQuantity(cell, c.mark); ok {
		return c.encodeNumber(value), nil
	}
	if !c.lacks(cell) {
		return 0, errChanged
	}
	return c.encodeNumber(math.NaN()), nil
}

func (c *column) encodeNumber(value float64) float32 {
	if math.IsNaN(value) {
		c.missing++
	} else if c.shifted {
		if math.IsNaN(c.origin) {
			c.origin = value
		}
		value -= c.origin
	}
	return float32(value)
}

func (c *column) encodeCategory(cell string, line int) (float32, error) {
	if isMissing(cell) {
		c.missing++
		cell = ""
	} else if c.byValue {
		if value, ok := readNumber(cell, c.mark); ok && math.Abs(value) < 1<<53 {
			cell = strconv.FormatFloat(value+0, 'f', -1, 64)
		}
	}
	cell = shorten(cell)
	if code, ok := c.codes[cell]; ok {
		c.categories[code].rows++
		return float32(code), nil
	}
	return c.newCategory(witness{line, strings.Clone(cell)})
}

// fewValues is the most whole numbers that are taken for labels rather than for quantities.
const fewValues = 20

func (c *column) newCategory(w witness) (float32, error) {
	loose := w.text
	if _, isNumber := readNumber(w.text, c.mark); isNumber && !c.closed {
		c.numerals++
	} else if len(loose) > 1 && strings.ToValidUTF8(loose, "") == loose {
		loose = strings.ToLower(strings.TrimSuffix(loose, "."))
	}
	twin, hasTwin := c.lookalikes[loose]
	switch {
	case hasTwin:
		return 0, c.fault(w, "is nearly %q: spell them alike, or name the column in --categorical if they differ", c.categories[twin].text)
	case c.closed && c.role == target:
		return 0, c.fault(w, "is a class that the training file lacks")
	case c.closed:
		return float32(math.NaN()), nil
	case c.lookalikes != nil && c.role != target && c.numerals > fewValues:
		return 0, c.fault(c.word, "is not a number, in a column with many numbers: %s", c.remedy())
	case len(c.categories) == MaxCategories && c.role == target:
		return 0, c.fault(w, "is one class too many: the limit is %d", MaxCategories)
	case len(c.categories) == MaxCategories:
		return 0, c.fault(w, "is one category too many: the limit is %d; leave the column out with --ignore", MaxCategories)
	}
	code := len(c.categories)
	c.codes[w.text], c.categories = code, append(c.categories, category{w, 1})
	if c.lookalikes != nil {
		c.lookalikes[loose] = code
	}
	return float32(code), nil
}

func (c *column) describe() Column {
	described := Column{Name: c.name, Missing: c.missing, Dates: c.unit == dateUnit && c.codes == nil}
	for _, category := range c.categories {
		described.Categories = append(described.Categories, category.text)
	}
	return described
}
