// Package console formats what the commands print: paragraphs, labelled fields
// and tables that fit a terminal, and the same data as Markdown, CSV or JSON.
package console

import (
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

// Width is the number of columns at which text is wrapped.
const Width = 100

// A Style is the parameter of a terminal's escape sequence.
type Style string

// The styles. Cyan and yellow stay distinct to a reader with red-green colour blindness.
const (
	Bold   Style = "1"
	Faint  Style = "2"
	Good   Style = "1;36"
	Notice Style = "1;33"
)

// A Page collects text until Flush writes it.
type Page struct {
	w      io.Writer
	colour bool
	text   strings.Builder
}

// NewPage returns a page for w. It uses colour only if w is a terminal and the
// environment does not forbid it.
func NewPage(w io.Writer) *Page {
	file, ok := w.(*os.File)
	colour := ok && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && !isDumb(os.Getenv("TERM"))
	return &Page{w: w, colour: colour}
}

// isDumb reports whether a terminal cannot show colour. That includes an unset
// TERM: Windows's old console would print the escape codes as text.
func isDumb(name string) bool { return name == "" || name == "dumb" }

// Flush writes the page.
func (p *Page) Flush() error {
	_, err := io.WriteString(p.w, p.text.String())
	return err
}

// Paint returns text in a style, if the page has colour.
func (p *Page) Paint(style Style, text string) string {
	if !p.colour {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Line adds text as it is.
func (p *Page) Line(text string) { p.text.WriteString(strings.TrimRight(text, " ") + "\n") }

// Heading starts a section.
func (p *Page) Heading(text string) {
	if p.text.Len() > 0 {
		p.Line("")
	}
	p.Line(p.Paint(Bold, text))
}

// Paragraph adds wrapped text.
func (p *Page) Paragraph(text string) { p.Field("", 0, text) }

// Field adds a label, and text that is wrapped in a column which starts at indent.
func (p *Page) Field(label string, indent int, text string) {
	line := label
	if label != "" && displayWidth(label) >= indent {
		p.Line(label)
		line = ""
	}
	line, gap := Pad(line, indent), ""
	for word := range strings.FieldsSeq(text) {
		if gap != "" && displayWidth(line)+1+displayWidth(word) > Width {
			p.Line(line)
			line, gap = Pad("", indent), ""
		}
		line, gap = line+gap+word, " "
	}
	p.Line(line)
}

// Verbatim is like [Page.Field] for code: it keeps the text's own spaces and line breaks.
func (p *Page) Verbatim(label string, indent int, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		p.Line(Pad(label, indent) + line)
		label = ""
	}
}

// Command adds a shell command. A long one is continued, with a backslash, before a flag.
func (p *Page) Command(indent int, command string) {
	line := Pad("", indent)
	for i, part := range strings.Split(command, " --") {
		switch {
		case i == 0:
			line += part
		case displayWidth(line+" --"+part+` \`) > Width:
			p.Line(line + ` \`)
			line = Pad("", indent+2) + "--" + part
		default:
			line += " --" + part
		}
	}
	p.Line(line)
}

// Pad adds spaces to text until it takes width columns.
func Pad(text string, width int) string {
	return text + strings.Repeat(" ", max(width-displayWidth(text), 0))
}

var escapes = regexp.MustCompile("\x1b[^m]*m")

// displayWidth counts the characters of text, without its colour codes.
func displayWidth(text string) int {
	if strings.Contains(text, "\x1b") {
		text = escapes.ReplaceAllString(text, "")
	}
	return utf8.RuneCountInString(text)
}

// List joins items as a sentence does: a, b and c.
func List(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}
