// Package report renders results as Markdown tables and as a chart.
package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/internal/render/console"
)

// Markdown renders a suite's results and how they stand against its targets.
func Markdown(s measure.Suite, rows []measure.Row, showWays bool) string {
	text := fmt.Sprintf("### %s\n\n", s.Title)
	switch {
	case s.Ranked:
		text += markdown(rankedTable(s, rows, showWays))
	case s.ByThreads:
		text += tablesByThreads(s, rows, showWays)
	default:
		text += markdown(resultTable(s, rows, showWays))
	}
	if targets := targetTable(s, rows); len(targets) > 1 {
		text += "\n" + markdown(targets)
	}
	return text
}

func resultTable(s measure.Suite, rows []measure.Row, showWays bool) [][]string {
	header := []string{"ns per " + cmp.Or(s.Unit, "element")}
	format := formatTime
	switch s.Unit {
	case measure.PerFlop:
		header[0], format = "GFLOP/s", func(ns float64) string { return formatTime(1 / ns) }
	case measure.Milliseconds:
		header[0], format = s.Unit, func(ns float64) string { return formatTime(ns / 1e6) }
	case measure.WholeProcess:
		header[0] = measure.WholeProcess
	}
	means := []string{"geometric mean"}
	for _, c := range s.Contenders {
		header, means = append(header, c.Name()), append(means, "")
	}
	for _, q := range s.Ratios {
		header, means = append(header, q.Title), append(means, formatRatio(measure.GeometricMean(q.Over(rows, nil))))
	}
	table := [][]string{header}
	for _, r := range rows {
		line := []string{r.Label}
		for _, c := range s.Contenders {
			result, ran := r.Results[c.Name()]
			cell := ""
			if ran {
				cell = format(result.Cost)
			}
			if showWays && result.Way != "" {
				cell = fmt.Sprintf("(%s) %s", result.Way, cell)
			}
			line = append(line, cell)
		}
		for _, q := range s.Ratios {
			line = append(line, formatRatio(q.Of(r)))
		}
		table = append(table, line)
	}
	if len(rows) > 1 && len(s.Ratios) > 0 && s.Unit != measure.WholeProcess {
		table = append(table, means)
	}
	return table
}

// tablesByThreads splits a table that would be too wide for a page.
func tablesByThreads(s measure.Suite, rows []measure.Row, showWays bool) string {
	var tables []string
	for i, threads := range []string{"one thread", "two threads"} {
		other := func(title string) bool { return strings.HasSuffix(title, measure.TwoThreadsSuffix) != (i == 1) }
		part := s
		part.Contenders = slices.DeleteFunc(slices.Clone(s.Contenders), func(c measure.Contender) bool { return other(c.Name()) })
		part.Ratios = slices.DeleteFunc(slices.Clone(s.Ratios), func(q measure.Ratio) bool { return other(q.Title) })
		if len(part.Contenders) == 0 {
			continue
		}
		table := resultTable(part, rows, showWays)
		for column, title := range table[0] {
			table[0][column] = strings.TrimSuffix(title, measure.TwoThreadsSuffix)
		}
		table[0][0] += ", " + threads
		tables = append(tables, markdown(table))
	}
	return strings.Join(tables, "\n")
}

// rankedTable lists the cases from the worst ratio to the best.
func rankedTable(s measure.Suite, rows []measure.Row, showWays bool) [][]string {
	q := s.Ratios[0]
	table := [][]string{{"ns per call", q.Subject.Name(), "copy", "rival", "fastest rival", "its overhead", q.Title}}
	for _, r := range slices.SortedStableFunc(slices.Values(rows), func(a, b measure.Row) int { return cmp.Compare(q.Of(a), q.Of(b)) }) {
		perCall := func(name string) string { return formatTime(r.Results[name].Cost * float64(r.Units)) }
		rival, overhead := q.FastestRival(r), "subtracted"
		if r.KeepOverhead || rival == measure.Copy.Name() {
			overhead = "included"
		}
		title := rival
		if way := r.Results[rival].Way; showWays && way != "" {
			title += " (" + way + ")"
		}
		table = append(table, []string{
			r.Label, perCall(q.Subject.Name()), perCall(measure.Copy.Name()), perCall(rival), title, overhead, formatRatio(q.Of(r)),
		})
	}
	return table
}

func targetTable(s measure.Suite, rows []measure.Row) [][]string {
	verdict := map[bool]string{true: "met", false: "**missed**"}
	table := [][]string{{"measure", "cases", "result", "target", "verdict"}}
	for _, q := range s.Ratios {
		for _, t := range q.Targets {
			if values := q.Over(rows, t.Covers); len(values) > 0 {
				v := t.Statistic(values)
				table = append(table, []string{q.Title + ": " + t.Title, strconv.Itoa(len(values)), formatRatio(v), t.String(), verdict[t.MetBy(v)]})
			}
		}
	}
	if s.NoAllocations {
		most := slices.MaxFunc(rows, func(a, b measure.Row) int { return cmp.Compare(a.Allocations, b.Allocations) }).Allocations
		table = append(table, []string{"allocations per call: highest", strconv.Itoa(len(rows)), fmt.Sprint(most), "0", verdict[most == 0]})
	}
	return table
}

// formatTime keeps three digits, and never uses an exponent.
func formatTime(ns float64) string {
	if ns == 0 {
		return "0"
	}
	return strconv.FormatFloat(ns, 'f', max(2-int(math.Floor(math.Log10(ns))), 0), 64)
}

// formatRatio rounds down, so that a near miss never reads as the target itself.
func formatRatio(r float64) string { return fmt.Sprintf("%.2f×", math.Floor(r*100+1e-9)/100) }

// markdown renders a table whose first row is its header. Only the first column is aligned to the left.
func markdown(table [][]string) string {
	return console.Markdown("l"+strings.Repeat("r", len(table[0])-1), table)
}
