package cell

import (
	"slices"
	"strings"
	"time"
)

// An Order is the order of day, month and year in a date such as 01/02/03.
type Order int

// The orders.
const (
	DayFirst Order = iota
	MonthFirst
	YearFirst
)

// OrderNames spells each Order.
var OrderNames = [...]string{DayFirst: "dmy", MonthFirst: "mdy", YearFirst: "ymd"}

// Layouts for time.Parse. In those of days, a hyphen stands for any separator. A parser of
// free-form dates would not do here: it must run on millions of cells, and never guess an order.
var (
	dayLayouts = []string{
		"20060102", "2006-01", "2006-Jan-2", "2-Jan-2006", "2-Jan-06", "2Jan2006", "2-January-2006",
		"Jan-2-2006", "January-2-2006", "Jan-2006", "January-2006", "Mon-2-Jan-2006", "Mon-Jan-2-2006", "Monday-January-2-2006", "Monday-2-January-2006",
	}
	clockLayouts = []string{
		"15:04:05", "15:04:05Z07:00", "15:04:05Z0700", "15:04:05Z07", "15:04Z07:00", "15:04:05 Z0700", "15:04:05 Z07:00",
		"15:04:05 UTC", "15:04:05 GMT", "3:04:05 PM", "3:04 PM", "3:04:05PM", "3:04PM", "15.04.05",
	}
	compactLayouts = []string{"20060102", "200601021504", "20060102150405", "20060102T150405", "20060102T150405Z0700", "20060102T1504"}
	separators     = strings.NewReplacer(", ", "-", ". ", "-", "/", "-", ".", "-", " ", "-")
	firstWords     = strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun")
)

const secondsPerDay = 24 * 60 * 60

// Date reads a date, with or without a time of day, or a quarter such as 2024Q1, as days since 1970.
// The order matters only if NeedsOrder says so.
func Date(text string, order Order) (days float64, ok bool) {
	if len(text) < len("1/1/24") || len(text) > 48 || !isDigit(text[0]) && !startsWithMonthOrDay(text) {
		return 0, false
	}
	if days, ok := CompactDate(text); ok {
		return days, true
	}
	if len(text) <= len("2024-Q1") && text[len(text)-2] == 'Q' && text[len(text)-1]-'1' < 4 {
		t, ok := parseAny([]string{"2006", "2006-", "2006 "}, text[:len(text)-2])
		return float64(t.AddDate(0, 3*int(text[len(text)-1]-'1'), 0).Unix()) / secondsPerDay, ok && t.Year() >= 1000
	}
	day, hours := text, 0.0
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		for colon > 0 && isDigit(text[colon-1]) {
			colon--
		}
		day = text[:colon]
		if hours, ok = Clock(text[len(day):]); !ok {
			return 0, false
		}
		day = strings.TrimRight(day, " T,")
	}
	t, ok := numericDay(day, order)
	if !ok && !NeedsOrder(day) {
		t, ok = parseAny(dayLayouts, separators.Replace(day))
		ok = ok && t.Year() >= 1000
	}
	return float64(t.Unix())/secondsPerDay + hours/24, ok
}

func startsWithMonthOrDay(text string) bool {
	return slices.Contains(firstWords, string([]byte{text[0] | 0x20, text[1] | 0x20, text[2] | 0x20}))
}

// A field is a run of digits in a date or a time.
type field struct{ value, digits int }

// splitFields reads up to three runs of digits, each parted from the next by one of the separators.
// A full stop may have a space after it. The count is 0 if text is anything else.
func splitFields(text string, separators ...byte) (fields [3]field, count int) {
	for i := 0; i < len(text); i++ {
		switch c, f := text[i], &fields[count]; {
		case isDigit(c) && f.digits < 4:
			f.value, f.digits = 10*f.value+int(c-'0'), f.digits+1
		case f.digits == 0 || count == len(fields)-1 || !slices.Contains(separators, c):
			return fields, 0
		case c == '.' && strings.HasPrefix(text[i+1:], " "):
			i, count = i+1, count+1
		default:
			count++
		}
	}
	return fields, count + 1
}

// numericDay reads a day that is three numbers. time.Parse would take ten times as long, to try each layout.
func numericDay(text string, order Order) (time.Time, bool) {
	f, count := splitFields(text, '-', '/', '.', ' ')
	year, month, day := f[0], f[1], f[2]
	switch {
	case count < 3:
		return time.Time{}, false
	case f[0].digits == 4:
	case order == DayFirst:
		day, month, year = f[0], f[1], f[2]
	case order == MonthFirst:
		month, day, year = f[0], f[1], f[2]
	case month.digits != 2 || day.digits != 2:
		return time.Time{}, false
	}
	if year.digits == 2 { // from 1969 to 2068, as in POSIX
		year.value = 1969 + (year.value+31)%100
	}
	t := time.Date(year.value, time.Month(month.value), day.value, 0, 0, 0, 0, time.UTC)
	inRange := year.value >= 1000 && month.digits <= 2 && month.value >= 1 && month.value <= 12 && day.digits <= 2 && day.value >= 1
	return t, inRange && (day.value <= 28 || t.Day() == day.value)
}

// IsDate reports whether text is a date in some order.
func IsDate(text string) bool {
	_, ok := Date(text, DayFirst)
	for order := MonthFirst; !ok && order <= YearFirst && NeedsOrder(text); order++ {
		_, ok = Date(text, order)
	}
	return ok
}

// NeedsOrder reports whether text starts like 1/2 or 01.02, where either number could be the day.
func NeedsOrder(text string) bool {
	digits := 0
	for digits < len(text) && isDigit(text[digits]) {
		digits++
	}
	if digits < 1 || digits > 2 {
		return false
	}
	rest := strings.TrimLeft(text[digits:], "-/. ")
	return rest != "" && isDigit(rest[0])
}

// CompactDate reads a date without separators, such as 20240131 or 20240131T093000, as days since 1970.
// Since such a date may also be a number, its year must be from 1800 to 2199.
func CompactDate(text string) (days float64, ok bool) {
	if len(text) < 8 || !isDigit(text[4]) || text[:2] < "18" || text[:2] > "21" {
		return 0, false
	}
	t, ok := parseAny(compactLayouts, text)
	return float64(t.Unix()) / secondsPerDay, ok
}

// Clock reads a time of day, as hours since midnight UTC.
func Clock(text string) (hours float64, ok bool) {
	if len(text) < len("9:30") || !isDigit(text[0]) || !strings.ContainsAny(text[1:3], ":.") {
		return 0, false
	}
	if f, count := splitFields(text, ':'); count >= 2 { // the usual case, in a fraction of the time
		hour, minute, second := f[0], f[1], f[2]
		ok = hour.digits <= 2 && hour.value < 24 && minute.digits == 2 && minute.value < 60 && (count == 2 || second.digits == 2 && second.value < 60)
		return (time.Duration(3600*hour.value+60*minute.value+second.value) * time.Second).Hours(), ok
	}
	t, ok := parseAny(clockLayouts, strings.ToUpper(text))
	return t.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)).Hours(), ok
}

// SerialDate returns the days since 1970 of the number that a spreadsheet keeps for a date, such as 45322 for 2024-01-31.
func SerialDate(serial float64) (days float64) { return serial - 25569 }

// FormatDate spells days since 1970 as 2024-01-31.
func FormatDate(days float64) string {
	return time.Unix(int64(days*secondsPerDay), 0).UTC().Format(time.DateOnly)
}

func parseAny(layouts []string, text string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
