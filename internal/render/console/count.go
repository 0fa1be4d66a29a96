package console

import (
	"fmt"
	"slices"
	"strconv"
)

// Count writes a whole number with commas between its thousands.
func Count(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Count(n/1000), n%1000)
}

// Abridge replaces the end of a long list with a count of what is left out.
func Abridge(items []string) []string {
	const shown = 8
	if len(items) <= shown+1 {
		return items
	}
	return append(slices.Clone(items[:shown]), fmt.Sprintf("%d more", len(items)-shown))
}

// Plural writes a count with its noun.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Count(n) + " " + noun + "s"
}
