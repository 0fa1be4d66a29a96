package main

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A tolerance is how far a number that a page shows may be from the one that is printed.
type tolerance struct{ absolute, relative float64 }

func parseTolerance(text string) (tolerance, error) {
	text, isPercent := strings.CutSuffix(cmp.Or(text, "0"), "%")
	size, err := strconv.ParseFloat(text, 64)
	if isPercent {
		return tolerance{relative: size / 100}, err
	}
	return tolerance{absolute: size}, err
}

var (
	// measuredJustNow matches what differs from run to run, apart from its group: a time with
	// its unit, the last column of "ogive list", and the instruction set.
	measuredJustNow = regexp.MustCompile(`[\d.]+ (?:ns|s|seconds?)\b|(forward pass, against )[\d.]+|((?:yes|no) +\S+ +)[\d.]+$|avx512|avx2|neon|portable`)
	wordOrNumber    = regexp.MustCompile(`[-+]?\d[\d.]*(?:e[-+]?\d+)?|\pL[\pL\d]*|─+|\S`)
)

func wordsOf(line string) []string {
	return wordOrNumber.FindAllString(measuredJustNow.ReplaceAllString(line, "$1$2"), -1)
}

func (allowed tolerance) sameWord(shown, printed string) bool {
	a, errA := strconv.ParseFloat(strings.TrimSuffix(shown, "."), 64)
	b, errB := strconv.ParseFloat(strings.TrimSuffix(printed, "."), 64)
	return strings.TrimRight(shown, "─") == strings.TrimRight(printed, "─") || // a rule is as long as its columns are wide
		errA == nil && errB == nil && math.Abs(a-b) <= allowed.absolute+allowed.relative*math.Abs(b)
}

// sameLine ignores spaces, since a longer number moves the columns of a table.
func (allowed tolerance) sameLine(shown, printed string) bool {
	return slices.EqualFunc(wordsOf(shown), wordsOf(printed), allowed.sameWord)
}

// likeness is the share of the words that two lines have in the same places.
func (allowed tolerance) likeness(shown, printed string) float64 {
	a, b, same := wordsOf(shown), wordsOf(printed), 0
	for i := range min(len(a), len(b)) {
		if allowed.sameWord(a[i], b[i]) {
			same++
		}
	}
	return float64(same+1) / float64(max(len(a), len(b))+1)
}

func isEllipsis(line string) bool { return line == "..." || line == "…" }

// excerpt cuts the printed lines as the shown ones are cut. Each run of shown lines
// beside an ellipsis gives way to as many printed lines, those that are most like it.
func (allowed tolerance) excerpt(shown, printed []string) []string {
	gap := slices.IndexFunc(shown, isEllipsis)
	if gap < 0 {
		return printed
	}
	kept := min(gap, len(printed))
	lines, ellipsis := slices.Clone(printed[:kept]), shown[gap]
	shown, printed = shown[gap+1:], printed[kept:]

	length := slices.IndexFunc(shown, isEllipsis)
	if length < 0 { // the last run ends where the output does
		return slices.Concat(lines, []string{ellipsis}, printed[max(len(printed)-len(shown), 0):])
	}
	start, best := 0, 0.0
	for from := range len(printed) - length + 1 {
		score := 0.0
		for i, line := range shown[:length] {
			score += allowed.likeness(line, printed[from+i])
		}
		if score > best {
			start, best = from, score
		}
	}
	return slices.Concat(lines, []string{ellipsis}, allowed.excerpt(shown, printed[start:]))
}

func TestShownOutputCanBeWrong(t *testing.T) {
	printed := []string{"Title", "relu  95.85%  0.04 s", "gelu  96.10%  0.05 s", "", "Verdict: better"}
	for _, c := range []struct {
		shown, within string
		right         bool
	}{
		{"Title|relu 95.85% 7 s|gelu 96.10% 8 s||Verdict: better", "", true},
		{"...|gelu 96.10% 1 s|...", "", true},
		{"Title|...|Verdict: better", "", true},
		{"...|gelu 96.30% 1 s|...", "0.5", true},
		{"...|gelu 96.30% 1 s|...", "1%", true},
		{"...|gelu 96.30% 1 s|...", "", false},
		{"...|gelu 96.70% 1 s|...", "0.5", false},
		{"...|Verdict: worse", "100", false},
		{"...|gelu 96.10% 1 s|...|relu 95.85% 1 s|...", "", false},
		{"relu 95.85% 1 s|...", "", false},
		{"...|gelu 96.10% 1 s", "", false},
		{"Title", "", false},
	} {
		allowed, err := parseTolerance(c.within)
		shown := strings.Split(c.shown, "|")
		if right := slices.EqualFunc(shown, allowed.excerpt(shown, printed), allowed.sameLine); err != nil || right != c.right {
			t.Errorf("%+v: got %v, %v", c, right, err)
		}
	}
}
