package cell

import (
	"math"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
)

// Quantity reads a number that may carry a currency or percent sign, which it returns as the unit.
// Brackets make it negative, as accountants write: (12.50), ($12.50) or $(12.50).
func Quantity(text string, mark byte) (value float64, unit string, ok bool) {
	if value, ok = Number(text, mark); ok || text == "" || isDigit(text[0]) && isDigit(text[len(text)-1]) {
		return value, "", ok
	}
	if sign, inside, found := strings.Cut(text, "("); found && strings.HasSuffix(inside, ")") && !strings.ContainsAny(sign, "0123456789") {
		text = "-" + sign + strings.TrimSuffix(inside, ")")
		if value, ok = Number(text, mark); ok {
			return value, "", true
		}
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
	if value, length := Leading(text, mark); length > 0 && length == len(text) {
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

// Leading reads the number at the start of text, and returns its length, or 0. It takes only the usual case: digits with no
// grouping or exponent, of which up to 19 follow any leading zeros. It gives the same bits as strconv.ParseFloat, sooner.
func Leading(text string, mark byte) (value float64, length int) {
	if text == "" {
		return 0, 0
	}
	start, whole, places := 0, uint64(0), 0
	if text[0] == '-' {
		start = 1
	}
	i := start
	for ; i < len(text) && isDigit(text[i]) && whole < 1e18; i++ {
		whole = 10*whole + uint64(text[i]-'0')
	}
	if i == start {
		return 0, 0
	}
	if i < len(text) && text[i] == mark {
		point := i
		for i++; i < len(text) && isDigit(text[i]) && whole < 1e18; i++ {
			whole = 10*whole + uint64(text[i]-'0')
		}
		if places = i - point - 1; places >= len(powersOfFive) {
			return 0, 0
		}
	}
	return math.Float64frombits(uint64(start)<<63 | math.Float64bits(overPowerOfTen(whole, places))), i
}

var powersOfFive = func() (powers [28]uint64) { // as many as fit
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 5 * powers[i-1]
	}
	return powers
}()

// overPowerOfTen returns n/10ᵏ, which is n/5ᵏ·2⁻ᵏ, correctly rounded.
func overPowerOfTen(n uint64, k int) float64 {
	divisor := powersOfFive[k]
	if n|divisor < 1<<53 { // both are exact in float64
		return float64(int64(n)) / float64(int64(divisor)) * powerOfTwo(-k)
	}
	// With both shifted to the top, the quotient has 62 or 63 bits. Its last one can then
	// record a remainder, which is all that rounding to 53 bits needs to know of it.
	nShift, divisorShift := bits.LeadingZeros64(n), bits.LeadingZeros64(divisor)
	n <<= nShift
	quotient, remainder := bits.Div64(n>>2, n<<62, divisor<<divisorShift)
	return float64(int64(quotient|min(remainder, 1))) * powerOfTwo(divisorShift-nShift-62-k)
}

func powerOfTwo(exponent int) float64 { return math.Float64frombits(uint64(1023+exponent) << 52) }

var (
	measurement = regexp.MustCompile(`^(?:(?:(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD) |\pL*\p{Sc} ?)?[-+(]?\d[\d.,' ]*[-)]? ?[\pL\p{Sc}°/²³]{0,8}` +
		`|(?:\d{1,4}[-./]\d{1,2}[-./]\d{1,4}|\d{1,2}[- ]\pL{3,9}\.?[- ]\d{2,4}|\pL{3,9} \d{1,2}, \d{4})(?:[ T].*)?` +
		`|\d{1,3}:\d\d.*)$`)
	numberAndLetter = regexp.MustCompile(`^\d+[A-Z]$`)
	letterAndDigit  = regexp.MustCompile(`\pL.*\d|\d.*\pL`)
)

// LooksMeasured reports whether text, which could not be read as a value, was probably meant as one:
// 12 kg, 3.5-, 31/31/2024, 3 mars 2024 or 75:30.
func LooksMeasured(text string) bool {
	return measurement.MatchString(text) && !numberAndLetter.MatchString(text)
}

// LooksLikeCode reports whether text mixes letters and digits as a ticket or a seat does: PC 17599 or 12A.
func LooksLikeCode(text string) bool { return letterAndDigit.MatchString(text) && !LooksMeasured(text) }
