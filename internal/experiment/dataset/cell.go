package dataset

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// tidy gives one spelling to texts that look alike on a screen.
func tidy(cell string) string {
	if plain(cell) {
		return cell
	}
	cell = invisible.Replace(norm.NFC.String(width.Fold.String(cell)))
	return strings.Join(strings.FieldsFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

var invisible = strings.NewReplacer("\u200b", "", "\u200e", "", "\u200f", "", "\ufeff", "", "\u2212", "-")

// plain reports whether a cell is printable ASCII, with single spaces between its words.
func plain(cell string) bool {
	for i := range len(cell) {
		if c := cell[i]; c <= ' ' || c > '~' {
			if c != ' ' || i == 0 || i == len(cell)-1 || cell[i-1] == ' ' {
				return false
			}
		}
	}
	return true
}

// fold is the key under which a column is looked up.
func fold(name string) string { return strings.ToLower(tidy(name)) }

func isMissing(cell string) bool {
	if cell == "" || len(cell) > 4 || isDigit(cell[0]) {
		return cell == ""
	}
	switch strings.ToLower(cell) {
	case "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "null", `\n`, "?":
		return true
	}
	return false
}

// isPlaceholder reports a word that means "missing" among numbers, but may be a category elsewhere.
func isPlaceholder(cell string) bool {
	switch cell {
	case "-", "--", "–", "—", ".":
		return true
	}
	return strings.EqualFold(cell, "none")
}

func isDigit(c byte) bool { return c-'0' < 10 }

const dateUnit = "date"

// readQuantity reads a number, which may carry a currency or percent sign, or an ISO date, in days.
func readQuantity(cell string, mark byte) (value float64, unit string, ok bool) {
	if value, ok = readNumber(cell, mark); ok || !strings.ContainsAny(cell, "0123456789") {
		return value, "", ok
	}
	for _, unit := range []string{"%", "$", "€", "£", "¥"} {
		if before, after, found := strings.Cut(cell, unit); found && (before == "" || before == "-" || after == "") {
			value, ok = readNumber(strings.TrimSpace(before)+strings.TrimSpace(after), mark)
			return value, unit, ok
		}
	}
	if len(cell) >= len(time.DateOnly) && (cell[4] == '-' || cell[4] == '/') {
		cell = strings.Replace(strings.ReplaceAll(cell, "/", "-"), "T", " ", 1)
		for _, layout := range []string{time.DateOnly, time.DateTime, time.DateTime + "Z07:00", "2006-01-02 15:04"} {
			if t, err := time.Parse(layout, cell); err == nil {
				return float64(t.UnixMilli()) / (24 * 60 * 60 * 1000), dateUnit, true
			}
		}
	}
	return 0, "", false
}

// readNumber reads a decimal number whose thousands may be grouped: 1,234.5 or 1 234,5.
func readNumber(cell string, mark byte) (float64, bool) {
	if value, ok := readShortNumber(cell, mark); ok {
		return value, true
	}
	var buffer [32]byte
	text, group, grouped := buffer[:0], 0, false // group counts the digits since the last separator
	i := 0
	if cell != "" && (cell[0] == '-' || cell[0] == '+') {
		text, i = append(text, cell[0]), 1
	}
	for first := i; i < len(cell) && cell[i] != mark && cell[i]|0x20 != 'e'; i++ {
		switch c := cell[i]; {
		case isDigit(c):
			text, group = append(text, c), group+1
		case !strings.ContainsRune(".,' ", rune(c)), cell[first] == '0', group == 0, group > 3, grouped && group != 3:
			return 0, false
		default:
			group, grouped = 0, true
		}
	}
	if grouped && group != 3 {
		return 0, false
	}
	for _, c := range []byte(cell[i:]) {
		if c == mark {
			c = '.'
		} else if !isDigit(c) && c|0x20 != 'e' && c != '-' && c != '+' {
			return 0, false
		}
		text = append(text, c)
	}
	value, err := strconv.ParseFloat(string(text), 64)
	return value, err == nil
}

// readShortNumber reads the numbers that fill most tables, which one exact division rounds correctly.
func readShortNumber(cell string, mark byte) (float64, bool) {
	digits, negative := strings.CutPrefix(cell, "-")
	if digits == "" || len(digits) > 15 || !isDigit(digits[0]) {
		return 0, false
	}
	whole, places := int64(0), -1
	for i := range len(digits) {
		switch c := digits[i]; {
		case isDigit(c):
			whole = 10*whole + int64(c-'0')
		case c == mark && places < 0:
			places = len(digits) - 1 - i
		default:
			return 0, false
		}
	}
	if negative {
		whole = -whole
	}
	if places <= 0 {
		return float64(whole), true
	}
	return float64(whole) / math.Pow10(places), true
}

// nearNumber matches what people mean as a quantity or a date, but readQuantity cannot
// read: 12 kg, (3.5), 3.5-, 31/01/2024, 31 Jan 2024, Jan 31, 2024 and 14:30.
var nearNumber = regexp.MustCompile(`^(?:(?:[A-Z]{3} |\pL*\p{Sc} ?)?[-+(]?\d[\d.,' ]*[-)]? ?[\pL\p{Sc}°/²³]{0,8}` +
	`|(?:\d{1,4}[-./]\d{1,2}[-./]\d{1,4}|\d{1,2}[- ]\pL{3,9}[- ]\d{2,4}|\pL{3,9} \d{1,2}, \d{4})(?:[ T].*)?` +
	`|\d{1,2}:\d\d.*)$`)
