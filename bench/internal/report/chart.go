package report

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/internal/file/wholefile"
	"github.com/ogive-go/ogive/internal/render/chart"
)

// headline returns ogive's speed-up over the fastest peer with as many threads, on
// the fewest threads that have a peer. A suite without peers has none.
func headline(s measure.Suite) (q measure.Ratio, ok bool) {
	for _, c := range s.Contenders {
		subject, isOgive := c.(measure.Ogive)
		rivals := slices.DeleteFunc(slices.Clone(s.Contenders), func(c measure.Contender) bool {
			p, isPeer := c.(interface{ ThreadCount() int })
			return !isPeer || p.ThreadCount() != subject.Threads
		})
		if isOgive && len(rivals) > 0 {
			return measure.Ratio{Rivals: rivals, Subject: subject}, true
		}
	}
	return measure.Ratio{}, false
}

// Bars returns a group with a bar for each row that a peer ran, or no group.
func Bars(s measure.Suite, rows []measure.Row) []chart.BarGroup {
	q, ok := headline(s)
	if !ok {
		return nil
	}
	group := chart.BarGroup{Heading: s.Title + ", one thread"}
	if q.Subject.(measure.Ogive).Threads > 1 {
		group.Heading = s.Title
	}
	for _, r := range rows {
		if rival := q.FastestRival(r); rival != measure.Copy.Name() {
			group.Bars = append(group.Bars, chart.Bar{Label: r.Label, Ratio: q.Of(r), Note: formatRatio(q.Of(r)) + " over " + rival})
		}
	}
	return []chart.BarGroup{group}
}

// CheckChart reports, before a long run, any reason why its chart could not be written.
func CheckChart(path string, chosen []measure.Suite) error {
	kind, ok := map[string]wholefile.Kind{".svg": wholefile.SVG, ".png": wholefile.PNG}[strings.ToLower(filepath.Ext(path))]
	if !ok {
		return fmt.Errorf("-chart takes a file that ends in .svg or .png, not %q", path)
	}
	if !slices.ContainsFunc(chosen, func(s measure.Suite) bool { _, ok := headline(s); return ok && s.Skip == "" }) {
		return errors.New("-chart needs a suite that times the library beside a peer, such as forward")
	}
	return wholefile.Output{Path: path, Kind: kind}.Check()
}

// SaveChart draws the groups as an SVG or PNG image.
func SaveChart(path string, groups []chart.BarGroup) error {
	bars := chart.Bars{Title: "ogive's speed-up over the fastest peer", Footnote: strings.Join(Machine(), "; "), Groups: groups}
	return bars.Save(context.Background(), path)
}
