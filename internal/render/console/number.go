package console

import (
	"math"
	"strconv"
	"strings"
)

// Number rounds x to a number of significant digits, and writes it as people
// do: 0.25, 4.7e-4, 3e7, ∞.
func Number(x float64, digits int) string {
	switch size := math.Abs(x); {
	case x == 0:
		return "0"
	case math.IsInf(x, 1):
		return "∞"
	case math.IsInf(x, -1):
		return "-∞"
	case math.IsNaN(x):
		return "-"
	case size >= 1e-3 && size < 1e4:
		return strconv.FormatFloat(Round(x, digits), 'f', -1, 64)
	}
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', digits-1, 64), "e")
	if strings.Contains(mantissa, ".") {
		mantissa = strings.TrimRight(strings.TrimRight(mantissa, "0"), ".")
	}
	power, _ := strconv.Atoi(exponent)
	return mantissa + "e" + strconv.Itoa(power)
}

// Round rounds x to a number of significant digits.
func Round(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64) // cannot fail on FormatFloat's output
	return rounded
}

// Exact gives the fewest digits that read back as x in a float of bitSize bits.
// Go, Python and JavaScript all read its Infinity and NaN. It writes −0 as 0.
func Exact(x float64, bitSize int) string {
	switch {
	case x == 0:
		return "0"
	case math.IsInf(x, 1):
		return "Infinity"
	case math.IsInf(x, -1):
		return "-Infinity"
	}
	return strconv.FormatFloat(x, 'g', -1, bitSize)
}

// Fixed writes x with a fixed number of decimals, so that a column lines up.
// From 10,000 on it uses an exponent.
func Fixed(x float64, decimals int) string {
	if math.Abs(x) >= 1e4 || math.IsNaN(x) {
		return Number(x, 2)
	}
	scale := math.Pow10(decimals)
	return strconv.FormatFloat(math.Round(x*scale)/scale+0, 'f', decimals, 64) // + 0 drops the sign of −0
}

// Size is like [Fixed], but uses an exponent for a number that would round to 0.
func Size(x float64, decimals int) string {
	if x != 0 && math.Abs(x) < math.Pow10(-decimals) {
		return Number(x, 2)
	}
	return Fixed(x, decimals)
}

// Percent writes a fraction as a whole percentage, and NaN as a dash.
func Percent(share float64) string {
	if math.IsNaN(share) {
		return "-"
	}
	return strconv.FormatFloat(100*share+0, 'f', 0, 64) + "%"
}
