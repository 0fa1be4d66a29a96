package dataset

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"

	"github.com/ogive-go/ogive/internal/experiment/dataset/cell"
)

var (
	className = regexp.MustCompile(`(?i)(^|[^\pL])(label|class|category)(e?s)?$`)
	countName = regexp.MustCompile(`(?i)(^|[^\pL])(counts?|cnt)([^\pL]|$)|^(n|num|number)[_ .]\pL`)
)

// setTarget settles the task, and how the target's cells are read.
func (p *plan) setTarget(c *column, given Task) error {
	p.target = c
	if p.task, p.reason = given, "as --task says"; given == "" {
		var err error
		if p.task, p.reason, err = inferTask(c); err != nil {
			return err
		}
	}
	if p.task == Regression {
		if c.low == c.high && c.words == 0 && c.values > 0 {
			return c.errorAt(c.firstValue, "is the target of every row, so there is nothing to learn")
		}
		return c.codeAsValues()
	}
	c.codeAsCategories()
	if classes := len(c.texts); classes >= mostTexts || classes > MaxCategories && (!c.byValue || len(c.wholeNumbers()) > MaxCategories || c.fractional) {
		return fmt.Errorf("the target %.40q has more than %d classes, which is the limit%s", c.name, MaxCategories, c.regressionRemedy())
	}
	return c.checkLookalikes()
}

// regressionRemedy ends a message about a target that is unfit to be classes, if it could be read as numbers.
func (c *column) regressionRemedy() string {
	if c.values > 0 && c.checkValues() == nil {
		return ": pass --task regression"
	}
	return ""
}

func inferTask(c *column) (task Task, reason string, err error) {
	switch {
	case c.categorical:
		return Classification, "as --categorical says", nil
	case c.numeric:
		return Regression, "as --numeric says", nil
	case c.holdsText():
		return Classification, "since the target is text", c.checkMeasured()
	case c.holdsCodes():
		return Classification, "since the target mixes numbers and text", nil
	case c.words > 0:
		return "", "", c.checkValues()
	}
	whole := !c.fractional && c.unit != dateUnit
	counts := c.wholeNumbers()
	switch few := whole && len(counts) <= min(fewValues, c.values/4); {
	case len(c.texts) <= 2:
		return Classification, "since the target has two values", nil
	case whole && c.labelsImages:
		return Classification, "since the labels are whole numbers", nil
	case whole && className.MatchString(c.name):
		return Classification, "since the target is whole numbers, and named like a class", nil
	case few && c.low >= 0 && len(counts) > 2 && (countName.MatchString(c.name) || looksLikeCounts(counts)):
		return Regression, "since the target looks like counts", nil
	case few:
		return Classification, "since the target is a few whole numbers", nil
	}
	return Regression, "since the target is numbers, with fractions or many values", nil
}

// wholeNumbers returns how many rows have each of the target's values, where 1 and 1.0 are the same.
func (c *column) wholeNumbers() map[float64]int {
	counts := map[float64]int{}
	for text, seen := range c.texts {
		if value, _, ok := cell.Quantity(text, c.mark); ok {
			counts[value] += seen.cells
		}
	}
	return counts
}

// looksLikeCounts reports whether small whole numbers thin out into a tail, as counts do and labels do not.
// The tail must end in a value of one row, or else in a rare value with the numbers starting from 0.
func looksLikeCounts(counts map[float64]int) bool {
	const leastValues = 5
	values, rows, mode := slices.Sorted(maps.Keys(counts)), 0, 0
	for i, value := range values {
		if rows += counts[value]; counts[value] > counts[values[mode]] {
			mode = i
		}
	}
	if len(values) < leastValues || mode >= len(values)-2 {
		return false
	}
	for i := mode + 1; i < len(values); i++ {
		before, after := float64(counts[values[i-1]]), float64(counts[values[i]])
		if after > before+2*math.Sqrt(before+after) { // a rise beyond noise
			return false
		}
	}
	last := counts[values[len(values)-1]]
	return last == 1 || values[0] == 0 && 50*last < rows
}
