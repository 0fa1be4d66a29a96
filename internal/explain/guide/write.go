package guide

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/render/console"
)

// WriteText writes the advice for a terminal. Entries that share a reason are
// written together, so that each reason appears once.
func (a Advice) WriteText(w io.Writer) error {
	const indent = 20
	out := console.NewPage(w)
	var references []string
	section := func(title string, style console.Style, picks ...Pick) {
		if len(picks) > 0 {
			out.Heading(title)
		}
		for _, group := range groupBy(picks, func(p Pick) string { return p.Reason }) {
			choices := strings.Join(distinct(group, func(p Pick) string { return p.Choice }), ", ")
			out.Field("  "+out.Paint(style, choices), indent, fmt.Sprintf("%s [%s]", group[0].Reason, group[0].Source.Short()))
			references = append(references, group[0].Source.String())
		}
	}
	out.Paragraph(a.Title + ".")
	section("First choice", console.Good, a.First)
	section("Alternatives", console.Bold, a.Alternatives...)
	section("Avoid", console.Notice, a.Avoid...)
	section("Initialisation", console.Bold, a.Init)
	section("Dropout", console.Bold, a.Dropout)
	if len(a.Conflicts) > 0 {
		out.Heading("Where the rules conflict")
	}
	for _, group := range groupBy(a.Conflicts, func(c Conflict) string { return c.Why }) {
		wanted := strings.Join(distinct(group, func(c Conflict) string { return c.Wanted }), ", ")
		losers := console.List(distinct(group, func(c Conflict) string { return "for " + c.Rule }))
		rules := "the rule"
		if len(group) > 1 {
			rules = "the rules"
		}
		out.Field("  not "+wanted, indent, fmt.Sprintf("The rule for %s wins over %s %s. %s", group[0].Winner, rules, losers, group[0].Why))
	}
	out.Heading("Test it")
	out.Command(2, a.Compare)
	out.Field("", 2, a.CompareNote)
	out.Heading("References")
	slices.Sort(references)
	for _, reference := range slices.Compact(references) {
		out.Field("  -", 4, reference)
	}
	return out.Flush()
}

// distinct returns the keys of items without repeats, in the order of their first appearance.
func distinct[T any](items []T, key func(T) string) []string {
	var keys []string
	for _, item := range items {
		if !slices.Contains(keys, key(item)) {
			keys = append(keys, key(item))
		}
	}
	return keys
}

// groupBy gathers the items that have the same key.
func groupBy[T any](items []T, key func(T) string) [][]T {
	keys := distinct(items, key)
	groups := make([][]T, len(keys))
	for _, item := range items {
		i := slices.Index(keys, key(item))
		groups[i] = append(groups[i], item)
	}
	return groups
}
