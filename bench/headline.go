package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/render/chart"
)

// headline returns ogive's speed-up over the fastest peer with as many threads, on
// the fewest threads that have a peer. A suite without peers has none.
func (s suite) headline() (q ratio, ok bool) {
	for _, c := range s.contenders {
		subject, isOgive := c.(native)
		rivals := slices.DeleteFunc(slices.Clone(s.contenders), func(c contender) bool {
			p, isPeer := c.(interface{ threadCount() int })
			return !isPeer || p.threadCount() != subject.threads
		})
		if isOgive && len(rivals) > 0 {
			return ratio{rivals: rivals, subject: subject}, true
		}
	}
	return ratio{}, false
}

// headlineBars returns a group with a bar for each row that a peer ran, or no group.
func headlineBars(s suite, rows []row) []chart.BarGroup {
	q, ok := s.headline()
	if !ok {
		return nil
	}
	group := chart.BarGroup{Heading: s.title + ", one thread"}
	if q.subject.(native).threads > 1 {
		group.Heading = s.title
	}
	for _, r := range rows {
		if rival := q.fastestRival(r); rival != builtinCopy.name() {
			group.Bars = append(group.Bars, chart.Bar{Label: r.label, Ratio: q.of(r), Note: formatRatio(q.of(r)) + " over " + rival})
		}
	}
	return []chart.BarGroup{group}
}

// checkChart finds before a long run what would stop its chart.
func checkChart(path string, chosen []suite) error {
	if extension := strings.ToLower(filepath.Ext(path)); extension != ".svg" && extension != ".png" {
		return fmt.Errorf("-chart takes a file that ends in .svg or .png, not %q", path)
	}
	if !slices.ContainsFunc(chosen, func(s suite) bool { _, ok := s.headline(); return ok && s.skip == "" }) {
		return errors.New("-chart needs a suite that times the library beside a peer, such as forward")
	}
	_, err := os.Stat(filepath.Dir(path))
	return err
}

func saveChart(path string, groups []chart.BarGroup) error {
	bars := chart.Bars{Title: "ogive's speed-up over the fastest peer", Footnote: strings.Join(describeMachine(), "; "), Groups: groups}
	return bars.Save(context.Background(), path)
}
