package report

import (
	"cmp"
	"embed"
	"html/template"
	"io"
	"regexp"
	"strings"
	"unicode"
)

//go:embed page.html page.css
var pageFiles embed.FS

// A Section is a part of the web page. Any of its fields may be empty.
type Section struct {
	Title, Subtitle, Note string
	// Places is a table whose first row holds the headings. Its first column is a rank, and its last an activation.
	Places      [][]string
	Charts      []Chart
	Facts, Code []Fact
}

// WriteHTML writes one page that needs no other file, and no script. Its figures are
// laid out in percentages, so that they fit any screen while their text keeps its size.
func (r *Report) WriteHTML(w io.Writer) error {
	page, err := template.New("page.html").Funcs(template.FuncMap{"phrases": phrases, "placeTable": placeTable}).ParseFS(pageFiles, "*")
	if err != nil {
		return err
	}
	const everyLayer = 1000
	differenceTitle := "Difference from the baseline"
	if !isLong(r.Result.Baseline) {
		differenceTitle = "Difference from " + r.Result.Baseline
	}
	if r.Metric.Percent {
		differenceTitle += " (points)"
	}
	finding, verdict := capitalise(string(r.Result.Finding))+":", r.verdict()
	return page.Execute(w, map[string]any{
		"Heading": cmp.Or(r.Heading, "Activations compared on"), "Name": printable(r.Name), "Interrupted": r.Result.Interrupted,
		"Finding": finding, "Conclusion": strings.TrimPrefix(verdict[0], finding), "Caveats": verdict[1:],
		"ScoreTitle": r.scoreTitle(), "DifferenceTitle": differenceTitle, "LowerIsBetter": r.Metric.LowerIsBetter,
		"Ranking": r.forest(), "Method": r.method(), "Margin": r.margin(), "Sections": r.Sections,
		"Curves": r.learningCurves(), "Repeat": r.repeat(), "Standardised": !r.Metric.ForClasses, "Compares": len(r.Result.Arms) > 1,
		"Learned": r.learned(everyLayer).forPage(), "Diagnostics": r.diagnostics(everyLayer).forPage(),
		"Facts": r.facts(), "Command": strings.SplitAfter(printable(r.Command), " "), "Version": r.Version, "Time": duration(r.Result.Seconds),
	})
}

// scoreTitle names the metric on an axis.
func (r *Report) scoreTitle() string {
	if r.Metric.Percent {
		return r.Metric.Name + " (%)"
	}
	return r.Metric.Name
}

// printable replaces stray bytes and control characters, which a file's name may hold. Some would reverse the text around them.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// A phrase is some text, and the flag that follows it. The page keeps a flag on one line.
type phrase struct{ Text, Flag string }

var flagPattern = regexp.MustCompile(`\B--[a-z][a-z-]{1,14}\b`)

func phrases(text string) (all []phrase) {
	flags := append(flagPattern.FindAllString(text, -1), "")
	for i, before := range flagPattern.Split(text, -1) {
		all = append(all, phrase{before, flags[i]})
	}
	return all
}

// A pageTable has a row for each activation. The figures by layer share one cell, in which they wrap, so that no table is wider than a phone.
type pageTable struct {
	Headings, GroupTitles []string
	Rows                  []pageRow
	Legend                string
	RankChars             int // in the longest rank, if the rows have ranks
}

type pageRow struct {
	Rank, Activation string
	Cells            []string
	Groups           [][]Fact // the figures of each layer, under its label
}

func (t *layerTable) forPage() *pageTable {
	if t == nil {
		return nil
	}
	plain := t.Groups[0].Columns
	page := &pageTable{Headings: t.Rows[0][1:plain], Legend: t.Legend}
	for _, g := range t.Groups[1:] {
		page.GroupTitles = append(page.GroupTitles, g.Title)
	}
	for _, cells := range t.Rows[1:] {
		row, column := pageRow{Activation: cells[0], Cells: cells[1:plain]}, plain
		for _, g := range t.Groups[1:] {
			var layers []Fact
			for end := column + g.Columns; column < end; column++ {
				if cells[column] != "" {
					layers = append(layers, Fact{t.Rows[0][column], cells[column]})
				}
			}
			row.Groups = append(row.Groups, layers)
		}
		page.Rows = append(page.Rows, row)
	}
	return page
}

// placeTable lays out [Section.Places].
func placeTable(rows [][]string) *pageTable {
	last := len(rows[0]) - 1
	page := &pageTable{Headings: rows[0][1:last]}
	for _, cells := range rows[1:] {
		page.Rows = append(page.Rows, pageRow{Rank: cells[0], Activation: cells[last], Cells: cells[1:last]})
		page.RankChars = max(page.RankChars, len(cells[0]))
	}
	return page
}
