package dataset

import (
	"fmt"
	"hash/fnv"
	"math"
	"strings"
)

const (
	// mostTallied is how many different texts a column's tally holds before it stops counting them.
	mostTallied = 10 * MaxCategories
	// textBudget is how many all the tallies of a table may hold.
	textBudget = 200_000
)

// A witness is a cell to quote in a message.
type witness struct {
	line int // 0 for none
	text string
}

// keep records a cell, unless there is one already.
func (w *witness) keep(line int, text string) {
	if w.line == 0 {
		*w = witness{line, strings.Clone(text)}
	}
}

// A tally is what the first pass learns of a column.
type tally struct {
	numbers, words, placeholders int
	nearNumbers                  int // among the different words
	word, number, nearNumber     witness
	point, comma, either         witness // numbers that need one decimal mark, or differ between them
	otherUnit, huge              witness
	unit                         string

	low, high, sum, last float64
	fractional, unsorted bool

	tallyNumbers bool            // as texts, too
	texts        map[string]bool // the different words
	tallied      int             // the cells that texts has seen
}

// add counts a tidy cell, and reports whether it has kept a new text.
func (t *tally) add(cell string, line int) (kept bool) {
	if isMissing(cell) {
		return false
	}
	isNumber := t.addQuantity(cell, line)
	switch {
	case isNumber && !t.tallyNumbers:
		return false
	case isNumber:
	case isPlaceholder(cell):
		t.placeholders++
	default:
		t.words++
		t.word.keep(line, cell)
	}
	if len(t.texts) >= mostTallied {
		return false
	}
	t.tallied++
	key := shorten(cell)
	if t.texts[key] {
		return false
	}
	if t.texts == nil {
		t.texts = map[string]bool{}
	}
	t.texts[strings.Clone(key)] = true
	if !isNumber && nearNumber.MatchString(key) {
		t.nearNumbers++
		t.nearNumber.keep(line, key)
	}
	return true
}

func (t *tally) addQuantity(cell string, line int) bool {
	mark, other, needs, needsOther := byte('.'), byte(','), &t.point, &t.comma
	if t.comma.line != 0 {
		mark, other, needs, needsOther = other, mark, needsOther, needs
	}
	value, unit, ok := readQuantity(cell, mark)
	switch {
	case !ok:
		if value, unit, ok = readQuantity(cell, other); !ok {
			return false
		}
		needsOther.keep(line, cell)
	case needs.line == 0 && hasMark(cell):
		if second, _, ok := readQuantity(cell, other); !ok {
			needs.keep(line, cell)
		} else if second != value {
			t.either.keep(line, cell)
		}
	}
	if t.numbers == 0 {
		t.number.keep(line, cell)
		t.unit = unit
	} else if unit != t.unit {
		t.otherUnit.keep(line, cell)
	}
	t.addNumber(value, line)
	return true
}

func hasMark(cell string) bool {
	for i := range len(cell) {
		if cell[i] == '.' || cell[i] == ',' {
			return true
		}
	}
	return false
}

// Numbers within these magnitudes can be standardised in float32.
const largest, smallest = 1e30, 1e-30

func (t *tally) addNumber(value float64, line int) {
	if t.numbers == 0 {
		t.low, t.high = value, value
	} else if value <= t.last {
		t.unsorted = true
	}
	if value < t.low {
		t.low = value
	} else if value > t.high {
		t.high = value
	}
	t.numbers, t.sum, t.last = t.numbers+1, t.sum+value, value
	t.fractional = t.fractional || value != math.Trunc(value)
	if math.Abs(value) > largest {
		t.huge.keep(line, fmt.Sprint(value))
	}
}

// shorten bounds the memory of a text, and keeps different texts different.
func shorten(text string) string {
	const longest = 64
	if len(text) <= longest {
		return text
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text)) // never fails
	return fmt.Sprintf("%.40s…%x", text, hash.Sum64())
}

// mostlyDiffer reports whether more than nine in ten of the tallied cells are new texts.
func (t *tally) mostlyDiffer() bool { return t.tallied >= MinRows/2 && 10*len(t.texts) > 9*t.tallied }

// countsRows reports whether the numbers are whole, and either rise with few gaps or fill a range exactly.
func (t *tally) countsRows() bool {
	n, span := float64(t.numbers), t.high-t.low+1
	if t.fractional || t.numbers < MinRows {
		return false
	}
	return !t.unsorted && span <= 2*n || span == n && t.sum == n*(t.low+t.high)/2
}
