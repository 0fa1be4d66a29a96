// Package cell reads one cell of a table as people write it: a number, a date, a time of day or a missing value.
package cell

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Tidy gives one spelling to texts that look alike on a screen. The other functions of this package take tidy text.
func Tidy(text string) string {
	if isPlainASCII(text) {
		return text
	}
	text = invisible.Replace(norm.NFC.String(width.Fold.String(text)))
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

var invisible = strings.NewReplacer("\u200b", "", "\u200e", "", "\u200f", "", "\ufeff", "", "\u2212", "-")

// isPlainASCII reports whether text is printable ASCII, with single spaces between its words.
func isPlainASCII(text string) bool {
	for i := range len(text) {
		if c := text[i]; c <= ' ' || c > '~' {
			if c != ' ' || i == 0 || i == len(text)-1 || text[i-1] == ' ' {
				return false
			}
		}
	}
	return true
}

// Fold returns a name in the form in which names are compared: tidy, and in lower case.
func Fold(name string) string { return strings.ToLower(Tidy(name)) }

// IsMissing reports whether text is empty, or a usual spelling of "no value".
func IsMissing(text string) bool {
	if text == "" || len(text) > 4 || isDigit(text[0]) || isDigit(text[len(text)-1]) {
		return text == ""
	}
	switch strings.ToLower(text) {
	case "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "null", `\n`, "?":
		return true
	}
	return false
}

// IsPlaceholder reports whether text means "no value" among numbers, though it may be a category elsewhere.
func IsPlaceholder(text string) bool {
	switch text {
	case "-", "--", "–", "—", ".", "NaT":
		return true
	}
	return strings.EqualFold(text, "none")
}

// IsValue reports whether text is a number, a date or a time of day, in any convention.
func IsValue(text string) bool {
	_, _, withPoint := Quantity(text, '.')
	_, _, withComma := Quantity(text, ',')
	_, isClock := Clock(text)
	return withPoint || withComma || isClock || IsDate(text)
}

func isDigit(c byte) bool { return c-'0' < 10 }
