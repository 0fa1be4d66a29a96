package cell

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Quantity reads a number that may carry a currency or percent sign, which it returns as the unit.
func Quantity(text string, mark byte) (value float64, unit string, ok bool) {
	if value, ok = Number(text, mark); ok || !strings.ContainsAny(text, "0123456789") {
		return value, "", ok
	}
	for _, unit := range []string{"%", "$", "€", "£", "¥"} {
		if before, after, found := strings.Cut(text, unit); found && (before == "" || before == "-" || after == "") {
			value, ok = Number(strings.TrimSpace(before)+strings.TrimSpace(after), mark)
			return value, unit, ok
		}
	}
	return 0, "", false
}

// Number reads a number with the given decimal mark. Its thousands may be grouped: 1,234.5 or 1 234,5.
func Number(text string, mark byte) (float64, bool) {
	if value, ok := shortNumber(text, mark); ok {
		return value, true
	}
	var buffer [32]byte
	plain, group, grouped := buffer[:0], 0, false // group counts the digits since the last separator
	i := 0
	if text != "" && (text[0] == '-' || text[0] == '+') {
		plain, i = append(plain, text[0]), 1
	}
	for first := i; i < len(text) && text[i] != mark && text[i]|0x20 != 'e'; i++ {
		switch c := text[i]; {
		case isDigit(c):
			plain, group = append(plain, c), group+1
		case !strings.ContainsRune(".,' ", rune(c)), text[first] == '0', group == 0, group > 3, grouped && group != 3:
			return 0, false
		default:
			group, grouped = 0, true
		}
	}
	if grouped && group != 3 {
		return 0, false
	}
	for _, c := range []byte(text[i:]) {
		if c == mark {
			c = '.'
		} else if !isDigit(c) && c|0x20 != 'e' && c != '-' && c != '+' {
			return 0, false
		}
		plain = append(plain, c)
	}
	value, err := strconv.ParseFloat(string(plain), 64)
	return value, err == nil
}

// shortNumber is the fast path, for up to 15 digits without grouping or exponent. Both the digits and
// the power of ten are then exact in float64, so their quotient is correctly rounded.
func shortNumber(text string, mark byte) (float64, bool) {
	digits, negative := strings.CutPrefix(text, "-")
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

var (
	measurement = regexp.MustCompile(`^(?:(?:(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD) |\pL*\p{Sc} ?)?[-+(]?\d[\d.,' ]*[-)]? ?[\pL\p{Sc}°/²³]{0,8}` +
		`|(?:\d{1,4}[-./]\d{1,2}[-./]\d{1,4}|\d{1,2}[- ]\pL{3,9}\.?[- ]\d{2,4}|\pL{3,9} \d{1,2}, \d{4})(?:[ T].*)?` +
		`|\d{1,3}:\d\d.*)$`)
	numberAndLetter = regexp.MustCompile(`^\d+[A-Z]$`)
	letterAndDigit  = regexp.MustCompile(`\pL.*\d|\d.*\pL`)
)

// LooksMeasured reports whether text, which could not be read as a value, was probably meant as one:
// 12 kg, (3.5), 3.5-, 31/31/2024, 3 mars 2024 or 75:30.
func LooksMeasured(text string) bool {
	return measurement.MatchString(text) && !numberAndLetter.MatchString(text)
}

// LooksLikeCode reports whether text mixes letters and digits as a ticket or a seat does: PC 17599 or 12A.
func LooksLikeCode(text string) bool { return letterAndDigit.MatchString(text) && !LooksMeasured(text) }
