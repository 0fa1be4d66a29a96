package dataset

import (
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/ogive-go/ogive/internal/experiment/dataset/cell"
)

// This file settles what one cell cannot: the decimal mark in 1.234, the day in 01/02/2024, and whether 45322 is a date.
// A column's own cells decide first, and then the other columns.

// chooseMarks gives each column its decimal mark, or leaves 0 where the file does not settle it.
func chooseMarks(columns []*column, given, separator byte) {
	var points, commas bool
	for _, c := range columns {
		if !c.holdsText() && c.role != ignored {
			points, commas = points || c.needsPoint.found(), commas || c.needsComma.found()
		}
	}
	for _, c := range columns {
		_, notPlainDecimal := strconv.ParseFloat(c.eitherMark.text, 64)
		switch {
		case given != 0:
			c.mark = given
		case c.needsComma.found():
			c.mark = ','
		case c.needsPoint.found(), !c.eitherMark.found(), points && !commas:
			c.mark = '.'
		case commas && !points:
			c.mark = ','
		case notPlainDecimal == nil && !commas && separator != ';':
			c.mark = '.'
		}
	}
}

// An orderTally is what the first pass learns of the dates that can be written in several orders.
type orderTally struct {
	first   quote // of those dates
	differs quote // a date that is valid in two orders, as different days
	byOrder [len(cell.OrderNames)]orderEvidence
}

type orderEvidence struct {
	invalid          quote // a date that cannot be read in this order
	earliest, latest float64
}

// add counts a cell for which cell.NeedsOrder holds, if it is a date in some order.
func (t *orderTally) add(text string, line int) (days float64, ok bool) {
	var readings [len(cell.OrderNames)]float64
	var valid [len(cell.OrderNames)]bool
	for order := range readings {
		if readings[order], valid[order] = cell.Date(text, cell.Order(order)); !valid[order] {
			continue
		}
		if ok && readings[order] != days {
			t.differs.keep(line, text)
		}
		days, ok = readings[order], true
	}
	if !ok {
		return 0, false
	}
	for order, reading := range readings {
		switch e := &t.byOrder[order]; {
		case !valid[order]:
			e.invalid.keep(line, text)
		case !t.first.found():
			e.earliest, e.latest = reading, reading
		default:
			e.earliest, e.latest = min(e.earliest, reading), max(e.latest, reading)
		}
	}
	t.first.keep(line, text)
	return days, true
}

// possible returns the orders in which every date is valid.
//
// Most dates with a two-digit year stay valid when the day and the year change places. They then spread
// over thirty years, so year-first counts as ruled out, or in, if one reading spans a third of the other.
func (t *orderTally) possible() (orders []cell.Order) {
	spans := [len(cell.OrderNames)]float64{}
	for order, e := range t.byOrder {
		if spans[order] = math.Inf(1); !e.invalid.found() {
			orders, spans[order] = append(orders, cell.Order(order)), e.latest-e.earliest
		}
	}
	yearLast := min(spans[cell.DayFirst], spans[cell.MonthFirst])
	if 3*spans[cell.YearFirst] < yearLast {
		return []cell.Order{cell.YearFirst}
	} else if 3*yearLast < spans[cell.YearFirst] {
		return slices.DeleteFunc(orders, func(o cell.Order) bool { return o == cell.YearFirst })
	}
	return orders
}

// chooseDateOrders gives each column of dates its order, or leaves orderKnown false where the file does not settle it.
func chooseDateOrders(columns []*column, given string) {
	var settled []cell.Order
	for _, c := range columns {
		if orders := c.dates.possible(); c.dates.first.found() && !c.holdsText() && len(orders) == 1 && !slices.Contains(settled, orders[0]) {
			settled = append(settled, orders[0])
		}
	}
	for _, c := range columns {
		switch orders := c.dates.possible(); {
		case given != "":
			c.order, c.orderKnown = cell.Order(slices.Index(DateOrders, given)), true
		case len(orders) == 1, len(orders) > 1 && !c.dates.differs.found():
			c.order, c.orderKnown = orders[0], true
		case len(settled) == 1 && slices.Contains(orders, settled[0]):
			c.order, c.orderKnown = settled[0], true
		}
	}
}

// dateName matches the names of columns that hold dates, in English and a few other languages.
var dateName = regexp.MustCompile(`(?i:(^|[^\pL])(date|datetime|timestamp|dob|datum|fecha)([^\pL]|$)|^(day|when)$|_at$)|\p{Ll}Date$`)

// findSerialDates marks the columns in which a spreadsheet has saved dates as its own numbers, such as 45322.
// Salaries and prices lie in the same range, so such a column must be named like a date, or else be recent and in order.
func findSerialDates(columns []*column) {
	for _, c := range columns {
		if c.couldBeSerialDates(1910, 2099) && !c.numeric && !c.categorical && c.role != targetRole && !idName.MatchString(c.name) {
			c.serialDates = dateName.MatchString(c.name) || c.couldBeSerialDates(1990, 2039) && !c.falls && c.low < c.high
		}
	}
}

// checkDateOrder reports why a column's dates cannot be read, if they cannot.
func (c *column) checkDateOrder() error {
	t := &c.dates
	switch orders := t.possible(); {
	case !t.first.found(), c.orderKnown && !t.byOrder[c.order].invalid.found():
		return nil
	case c.orderKnown:
		return c.errorAt(t.byOrder[c.order].invalid, "is not a date in the order %s", cell.OrderNames[c.order])
	case len(orders) == 0:
		other := t.byOrder[cell.MonthFirst].invalid
		return c.errorAt(t.byOrder[cell.DayFirst].invalid, "does not have the day first, but %q on line %d does: write the dates in one order", other.text, other.line)
	default:
		return c.errorAt(t.differs, "could be one of several dates, and no other cell settles the order: pass --dates %s or --dates %s",
			cell.OrderNames[orders[0]], cell.OrderNames[orders[1]])
	}
}
