package report_test

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

//go:embed testdata/measure.js
var measureScript string

// A view is a page in a window of some width.
type view struct {
	page  string
	width int
}

// A layout is where a browser put the parts of a page, in pixels.
type layout struct {
	ScrollWidth         int
	Texts               []text
	Charts              []drawnChart
	Scores, Differences drawnForest
}

type box struct{ Left, Right, Top, Bottom float64 }

func (b box) x() float64 { return (b.Left + b.Right) / 2 }
func (b box) y() float64 { return (b.Top + b.Bottom) / 2 }

// slack is the pixels by which a place may be off.
const slack = 0.75

func (b box) overlaps(o box) bool {
	return min(b.Right, o.Right)-max(b.Left, o.Left) > slack && min(b.Bottom, o.Bottom)-max(b.Top, o.Top) > slack
}

func (b box) holds(o box) bool {
	return o.Left > b.Left-slack && o.Right < b.Right+slack && o.Top > b.Top-slack && o.Bottom < b.Bottom+slack
}

type text struct {
	Text        string
	Size        float64
	Box, Holder box
}

type drawnChart struct {
	Title, XTitle  string
	Frame          box
	XTicks, YTicks []text
	XGrid, YGrid   []box
	Lines          [][]struct{ X, Y float64 }
}

type drawnForest struct {
	Axes [][]text
	Rows []*struct { // nil where it is hidden
		Frame                     box
		Grid                      []box
		Range, Mean, Zero, Margin *box
	}
}

// layOut opens all the views in one run of Chromium, each in an iframe of its width.
func layOut(t *testing.T, views []view) (layouts []layout) {
	t.Helper()
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("it needs chromium on the PATH")
	}
	dir, host := t.TempDir(), `<!doctype html><meta charset="utf-8"><pre id="out"></pre><script>`+measureScript+"</script>"
	for _, v := range views {
		host += fmt.Sprintf(`<iframe style="display: block; border: 0" width="%d" srcdoc="%s"></iframe>`, v.width, html.EscapeString(v.page))
	}
	path := filepath.Join(dir, "host.html")
	if err := os.WriteFile(path, []byte(host), 0o600); err != nil {
		t.Fatal(err)
	}
	args := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --hide-scrollbars --dump-dom")
	if os.Geteuid() == 0 { // Chromium cannot sandbox itself as root
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, browser, append(args, "--user-data-dir="+filepath.Join(dir, "profile"), (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String())...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	dom, err := cmd.Output()
	if err == nil {
		_, out, _ := strings.Cut(string(dom), `<pre id="out">`)
		out, _, _ = strings.Cut(out, "</pre>")
		err = json.Unmarshal([]byte(html.UnescapeString(out)), &layouts)
	}
	if err != nil || len(layouts) != len(views) {
		t.Fatalf("chromium measured %d of %d pages: %v\n%s", len(layouts), len(views), err, &stderr)
	}
	return layouts
}
