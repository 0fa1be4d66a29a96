package dataset

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ogive-go/ogive/internal/experiment/dataset/cell"
)

// A categorySet numbers the categories of a column, or the classes of the target, as they come.
type categorySet struct {
	indexes    map[string]int // into categories, or leftOutClass
	categories []category
	capacity   int  // further texts count as rare at once, which bounds the memory
	byValue    bool // the categories are numbers, so 1.0 is 1
	keepsNA    bool // NA is a category, not a missing cell
	keepsAll   bool // so is any text but the empty one
	pooled     int  // rare texts that share the last category

	// While a test file is read.
	closed     bool
	lookalikes map[string]int // indexes, by loose spelling
	respelled  quote          // a cell that matched only so
}

type category struct {
	quote // its first cell
	rows  int
}

const (
	leftOutClass = -1
	// rareName is the category of all the rare values. No tidy cell has two spaces in a row.
	rareName = "(rare  values)"
	// leastRows is how many rows a category needs for an input of its own, in a column with more than fewValues.
	leastRows = 5
)

var twoCapitals = regexp.MustCompile(`^[A-Z]{2}$`)

func (c *column) codeAsCategories() {
	set := &categorySet{indexes: map[string]int{}, capacity: math.MaxInt}
	set.byValue = c.values > 0 && c.placeholders <= c.values && c.unit == "" && (c.role == targetRole || !c.fractional) && c.checkValues() == nil
	set.keepsAll = c.categorical && c.role == targetRole
	// Beside EU and AS, or FR and DE, NA is North America or Namibia.
	set.keepsNA = c.values == 0
	for text := range c.texts {
		set.keepsNA = set.keepsNA && twoCapitals.MatchString(text)
	}
	c.coding = &coding{categorySet: set}
}

// loosely returns the spelling that "Paris", "PARIS" and "Paris." share. Single letters keep their case.
func loosely(text string) string {
	if len(text) < 2 {
		return text
	}
	return strings.ToLower(strings.TrimSuffix(text, "."))
}

// checkLookalikes refuses two categories that may or may not be the same. In a column of
// many categories such pairs are to be expected and matter little, so it lets those pass.
func (c *column) checkLookalikes() error {
	if c.categorical || c.role != targetRole && len(c.texts) > 5*fewValues {
		return nil
	}
	earlier := map[string]string{}
	for _, text := range slices.SortedFunc(maps.Keys(c.texts), func(a, b string) int { return c.texts[a].line - c.texts[b].line }) {
		if _, isNumber := cell.Number(text, c.mark); isNumber {
			continue
		}
		if twin, ok := earlier[loosely(text)]; ok {
			return c.errorAt(quote{c.texts[text].line, text}, "is nearly %q: spell them alike, or name the column in --categorical if they differ", twin)
		}
		earlier[loosely(text)] = text
	}
	return nil
}

// canonical returns the text under which a tidy cell's category is kept.
func (c *column) canonical(text string) string {
	if c.isMissing(text) {
		return ""
	}
	if c.byValue {
		// Beyond 2⁵³, different integers could round to one float64.
		if value, ok := cell.Number(text, c.mark); ok && math.Abs(value) < 1<<53 {
			return shorten(strconv.FormatFloat(value+0, 'f', -1, 64)) // adding 0 turns −0 into 0
		}
	}
	return shorten(text)
}

func (c *column) encodeCategory(text string, line int) (float32, error) {
	index, known := c.indexes[text]
	if !known || c.byValue && c.mark == ',' { // otherwise it is canonical already
		text = c.canonical(text)
		index, known = c.indexes[text]
	}
	if !known && c.closed {
		return c.encodeUnseen(text, line)
	}
	if !known && text != "" && len(c.categories) >= c.capacity {
		text = rareName
		index, known = c.indexes[text]
	}
	if !known {
		index, text = len(c.categories), strings.Clone(text)
		c.indexes[text], c.categories = index, append(c.categories, category{quote: quote{line, text}})
	}
	if index == leftOutClass {
		return nan, nil
	}
	c.categories[index].rows++
	return float32(index), nil
}

// encodeUnseen encodes a test file's category that the training file lacks.
func (c *column) encodeUnseen(text string, line int) (float32, error) {
	if index, ok := c.lookalikes[loosely(text)]; ok {
		c.respelled.keep(line, text)
		return float32(index), nil
	}
	switch {
	case c.role == targetRole:
		return 0, c.errorAt(quote{line, text}, "is a class that the training file lacks: correct or remove the row")
	case c.pooled > 0 && text != "":
		return float32(len(c.categories) - 1), nil
	}
	return nan, nil
}

// close ends the adding of categories. A test file may still spell one loosely, if that can mean only one.
func (s *categorySet) close() {
	s.closed, s.lookalikes = true, map[string]int{}
	var ambiguous []string
	for index, c := range s.categories {
		if _, ok := s.lookalikes[loosely(c.text)]; ok {
			ambiguous = append(ambiguous, loosely(c.text))
		}
		s.lookalikes[loosely(c.text)] = index
	}
	for _, text := range ambiguous {
		delete(s.lookalikes, text)
	}
}

// keepOnly drops the categories that fail a test, and returns the new index of each old one. The
// dropped ones get the index that follows the others if pool is set, and otherwise leftOutClass.
func (s *categorySet) keepOnly(keep func(index int) bool, pool bool) []int {
	newIndexes := make([]int, len(s.categories))
	var kept []category
	for index, c := range s.categories {
		if newIndexes[index] = leftOutClass; keep(index) {
			newIndexes[index], kept = len(kept), append(kept, c)
		}
	}
	if pool {
		s.pooled = len(s.categories) - len(kept)
		for index := range newIndexes {
			if newIndexes[index] == leftOutClass {
				newIndexes[index] = len(kept)
			}
		}
		kept = append(kept, category{quote: quote{text: rareName}})
	}
	for text, index := range s.indexes {
		s.indexes[text] = newIndexes[index]
	}
	s.categories = kept
	return newIndexes
}

// poolRare gives a feature's rare categories one index, and returns the new index of each, or nil if none is rare.
// A column that the user named as categorical keeps as many as it can.
func (c *column) poolRare() []int {
	byRows := make([]int, len(c.categories))
	for i := range byRows {
		byRows[i] = i
	}
	slices.SortStableFunc(byRows, func(a, b int) int { return cmp.Compare(c.categories[b].rows, c.categories[a].rows) })
	keep, kept := make([]bool, len(byRows)), 0
	poolsSmall := len(byRows) > fewValues && !c.categorical
	for rank, index := range byRows {
		category := c.categories[index]
		fits := len(byRows) <= MaxCategories || rank < MaxCategories-2 // which leaves room for the missing and the rare
		if keep[index] = category.text == "" || fits && category.text != rareName && (category.rows >= leastRows || !poolsSmall); keep[index] {
			kept++
		}
	}
	if kept == len(keep) {
		return nil
	}
	return c.keepOnly(func(index int) bool { return keep[index] }, true)
}
