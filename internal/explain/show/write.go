package show

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/ogive-go/ogive/internal/explain/plot"
	"github.com/ogive-go/ogive/internal/render/console"
)

// The columns at which the text after a label starts.
const (
	factIndent = 16
	codeIndent = 23
)

// WriteText writes the report for a terminal.
func (r Report) WriteText(w io.Writer) error {
	out := console.NewPage(w)
	for _, page := range r.Pages {
		page.write(out)
	}
	for _, gap := range r.Gaps {
		out.Heading(fmt.Sprintf("Largest gap between %s and %s", gap.Between[0], gap.Between[1]))
		out.Field("  Value", factIndent, describeGap(gap.Value))
		out.Field("  Derivative", factIndent, describeGap(gap.Derivative))
	}
	return out.Flush()
}

func (p Page) write(out *console.Page) {
	if strings.HasPrefix(p.Spec, p.Title) { // mish has no longer name
		out.Heading(p.Spec)
	} else {
		out.Heading(p.Spec + ": " + p.Title)
	}
	out.Field("  Formula", factIndent, p.Formula)
	out.Field("  Derivative", factIndent, p.Derivative)
	if p.Paper != nil {
		out.Field("  Paper", factIndent, p.Paper.String())
	}
	for _, note := range p.Notes {
		out.Field("  Note", factIndent, note)
	}
	out.Line("")
	p.writeCurve(out)
	if p.Profile != nil {
		writeFacts(out, facts(*p.Profile))
	}
	if p.ValueAccuracy != nil && !p.Profile.IsEmpty() {
		writeFacts(out, accuracyFacts(p.ValueAccuracy, p.DerivativeAccuracy))
	}
	p.writeCode(out)
	if len(p.Warnings) > 0 {
		out.Line("")
	}
	for _, warning := range p.Warnings {
		out.Field("  "+out.Paint(console.Notice, "Warning"), factIndent, warning)
	}
}

func writeFacts(out *console.Page, facts []fact) {
	out.Line("")
	for _, f := range facts {
		out.Field("  "+f.label, factIndent, f.text)
	}
}

func (p Page) writeCode(out *console.Page) {
	if p.curve.IsFormula() { // whole definitions, flush left so that they can be pasted
		for _, snippet := range p.Code {
			out.Heading(snippet.Target + ":")
			out.Verbatim("", 0, snippet.Text)
		}
		return
	}
	out.Line("")
	for _, snippet := range p.Code {
		out.Verbatim("  "+snippet.Target, codeIndent, cmp.Or(snippet.Text, out.Paint(console.Faint, "(not built in)")))
	}
}

func (p Page) writeCurve(out *console.Page) {
	if p.caption != "" {
		out.Field("", 2, p.caption)
	}
	lines, err := plot.Text(p.curve)
	if err != nil { // the rest of the page is still worth having
		out.Field("", 2, err.Error()+".")
	}
	for _, line := range lines {
		out.Line(line)
	}
}
