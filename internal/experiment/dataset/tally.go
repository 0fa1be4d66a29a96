package dataset

import (
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/experiment/dataset/cell"
)

const (
	// mostTexts is how many different texts a column's tally holds before it stops counting them.
	mostTexts = 10 * MaxCategories
	// textBudget is how many different texts all the columns of a table may hold.
	textBudget = 200_000
	// fewValues is the most whole numbers that are taken for labels rather than for quantities.
	fewValues = 20
)

// The units of values that are not plain numbers. The others are "%" and the currency signs.
const (
	dateUnit  = "date"
	clockUnit = "time of day"
)

// A quote is a cell to show in a message.
type quote struct {
	line int // 0 for none
	text string
}

func (q quote) found() bool { return q.line != 0 }

// keep records a cell, unless there is one already.
func (q *quote) keep(line int, text string) {
	if !q.found() {
		*q = quote{line, strings.Clone(text)}
	}
}

// An occurrence says where a text first stands, and how often.
type occurrence struct {
	line, cells int
	isWord      bool
}

// A tally is what the first pass learns of a column. A cell that is not missing is a
// value (a number, a date or a time), a placeholder such as "-", or else a word.
type tally struct {
	values, words, placeholders int
	firstValue, firstWord       quote

	// Of the values.
	unit                   string
	otherUnit, tooLarge    quote
	needsPoint, needsComma quote // numbers that can be read with only that decimal mark
	eitherMark             quote // a number that differs between the two
	dates                  orderTally
	compactDates           int // whole numbers that are also dates, such as 20240131
	low, high, sum, last   float64
	fractional             bool
	falls, repeats         bool      // some value is below the one before it, or equal to it
	firstValues            []float64 // the different values, until there are more than fewValues

	// Of the different texts: the words, and the values too if countsValues is set.
	countsValues    bool
	texts           map[string]*occurrence
	textCells       int // the cells that texts has counted
	differentWords  int
	measured, codes int // words like "12 kg", and like "PC 17599"
	firstMeasured   quote
}

// add counts a tidy cell that is not missing, and reports whether it has kept a new text.
func (t *tally) add(text string, line int) (kept bool) {
	var seen *occurrence
	if t.words > 0 { // a word that is known need not be parsed again
		seen = t.texts[text]
	}
	isValue := (seen == nil || !seen.isWord) && t.addValue(text, line)
	isWord := !isValue && !cell.IsPlaceholder(text)
	switch {
	case isValue && !t.countsValues:
		return false
	case isWord:
		t.words++
		t.firstWord.keep(line, text)
	case !isValue:
		t.placeholders++
	}
	if len(t.texts) >= mostTexts {
		return false
	}
	t.textCells++
	key := shorten(text)
	if seen == nil {
		seen = t.texts[key]
	}
	if seen != nil {
		seen.cells++
		return false
	}
	if t.texts == nil {
		t.texts = map[string]*occurrence{}
	}
	t.texts[strings.Clone(key)] = &occurrence{line, 1, isWord}
	if isWord {
		t.differentWords++
		if cell.LooksMeasured(key) {
			t.measured++
			t.firstMeasured.keep(line, key)
		} else if cell.LooksLikeCode(key) {
			t.codes++
		}
	}
	return true
}

// learnsOnlyValue reports whether a plain number has nothing to tell but its value, so that
// addNumber does all that add would. That is so once the first rows have shown the column's form.
func (t *tally) learnsOnlyValue(text string) bool {
	return t.compactDates < t.values && t.unit == "" && (!t.countsValues || len(t.texts) >= mostTexts) && (t.needsPoint.found() || !hasMark(text))
}

// addValue counts a cell if it is a number, a date or a time, and reports whether it is.
func (t *tally) addValue(text string, line int) bool {
	value, unit, ok := t.readQuantity(text, line)
	if ok && t.compactDates == t.values {
		if _, isDate := cell.CompactDate(text); isDate {
			t.compactDates++
		}
	}
	if !ok && cell.NeedsOrder(text) {
		value, ok = t.dates.add(text, line)
		unit = dateUnit
	} else if !ok {
		value, ok = cell.Date(text, cell.DayFirst)
		unit = dateUnit
	}
	if !ok {
		if value, ok = cell.Clock(text); !ok {
			return false
		}
		unit = clockUnit
	}
	if t.values == 0 {
		t.firstValue.keep(line, text)
		t.unit = unit
	} else if unit != t.unit {
		t.otherUnit.keep(line, text)
	}
	t.addNumber(value, line)
	return true
}

// readQuantity reads a number with either decimal mark, and notes which one it needs.
func (t *tally) readQuantity(text string, line int) (value float64, unit string, ok bool) {
	mark, other, needsMark, needsOther := byte('.'), byte(','), &t.needsPoint, &t.needsComma
	if t.needsComma.found() {
		mark, other, needsMark, needsOther = other, mark, needsOther, needsMark
	}
	value, unit, ok = cell.Quantity(text, mark)
	switch {
	case !ok:
		if value, unit, ok = cell.Quantity(text, other); ok {
			needsOther.keep(line, text)
		}
	case !needsMark.found() && hasMark(text):
		if second, _, ok := cell.Quantity(text, other); !ok {
			needsMark.keep(line, text)
		} else if second != value {
			t.eitherMark.keep(line, text)
		}
	}
	return value, unit, ok
}

func hasMark(text string) bool {
	for i := range len(text) {
		if text[i] == '.' || text[i] == ',' {
			return true
		}
	}
	return false
}

// Numbers within these magnitudes can be standardised in float32.
const largest, smallest = 1e30, 1e-30

func (t *tally) addNumber(value float64, line int) {
	if t.values == 0 {
		t.low, t.high, t.last = value, value, math.NaN()
	}
	t.falls, t.repeats = t.falls || value < t.last, t.repeats || value == t.last
	if value < t.low {
		t.low = value
	} else if value > t.high {
		t.high = value
	}
	if len(t.firstValues) <= fewValues && value != t.last && !slices.Contains(t.firstValues, value) {
		t.firstValues = append(t.firstValues, value)
	}
	t.values, t.sum, t.last = t.values+1, t.sum+value, value
	t.fractional = t.fractional || value != math.Trunc(value)
	if math.Abs(value) > largest {
		t.tooLarge.keep(line, fmt.Sprint(value))
	}
}

// shorten bounds the memory of a text, and keeps different texts different.
func shorten(text string) string {
	const longest = 64
	if len(text) <= longest {
		return text
	}
	return fmt.Sprintf("%.40s…%x", text, hashText(text))
}

func hashText(text string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text)) // never fails
	return mix(hash.Sum64())
}

// holdsText reports whether most of the cells are words.
func (t *tally) holdsText() bool { return t.words > t.values || t.values == 0 && t.placeholders > 0 }

// holdsCodes reports whether numbers and words are mixed by design rather than by mistake:
// as in the tickets 113803 and PC 17599, or in the doors 2, 3, 4 and 5more.
func (t *tally) holdsCodes() bool {
	const leastCodes, leastWords = 3, 3
	fewWholeNumbers := len(t.firstValues) <= fewValues && !t.fractional && t.unit == ""
	return t.values > 0 && (t.codes >= leastCodes || fewWholeNumbers && t.words >= leastWords && 100*t.words >= t.values && t.firstWord.text[0] != '#')
}

// mostlyDiffer reports whether more than nine in ten of the counted cells are different texts.
func (t *tally) mostlyDiffer() bool {
	return t.textCells >= MinRows/2 && 10*len(t.texts) > 9*t.textCells
}

// looksLikeRowNumbers reports whether the values are whole numbers that rise with few gaps, or fill a range once each.
func (t *tally) looksLikeRowNumbers() bool {
	n, span := float64(t.values), t.high-t.low+1
	if t.fractional || t.values < MinRows || t.words > 0 || t.unit != "" {
		return false
	}
	return !t.falls && !t.repeats && span <= 2*n || span == n && t.sum == n*(t.low+t.high)/2
}

// couldBeSerialDates reports whether the values are plain numbers that a spreadsheet would show as dates within those years.
func (t *tally) couldBeSerialDates(firstYear, lastYear float64) bool {
	year := func(serial float64) float64 { return 1970 + math.Floor(cell.SerialDate(serial)/365.25) }
	return t.values > 0 && t.unit == "" && year(t.low) >= firstYear && year(t.high) <= lastYear
}

// looksLikeYears reports whether the values lie where years do.
func (t *tally) looksLikeYears() bool { return t.low >= 1600 && t.high <= 2100 }
