package console

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// ParseNumber reads a number that a user typed, which may be inf, -inf or nan.
func ParseNumber(text string) (float64, error) {
	text = strings.TrimSpace(text)
	if strings.EqualFold(text, "-nan") { // as C prints it
		return math.NaN(), nil
	}
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%.40s is too large for float64", text)
	case err != nil:
		return 0, fmt.Errorf("%.40q is not a number", text)
	}
	return x, nil
}

// CheckChoice returns an error unless a flag's value is one of its choices. The flag is named without its dashes.
func CheckChoice(flag, value string, choices []string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("--%s must be one of %s, not %.40q", flag, strings.Join(choices, ", "), value)
}
