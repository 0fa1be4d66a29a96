package dataset

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/ogive-go/ogive/internal/engine/headroom"
	"github.com/ogive-go/ogive/internal/experiment/dataset/delimited"
)

// rowsOf returns a header and 24 rows.
func rowsOf(header string, row func(i int) string) string {
	lines := []string{header}
	for i := range 24 {
		lines = append(lines, row(i))
	}
	return strings.Join(lines, "\n") + "\n"
}

var clean = rowsOf("size,price,city,label", func(i int) string {
	return fmt.Sprintf("%d.5,%d,%s,%s", i%7-3, 900+i*i, []string{"Paris", "Lyon", "Orléans"}[i%3], []string{"yes", "no"}[i%2])
})

// withColumn returns a table of one column, a plain column and a target.
func withColumn(name string, cell func(i int) string) string {
	return rowsOf(name+",plain,label", func(i int) string { return fmt.Sprintf("%s,%d,%d", cell(i), i%5, i%2) })
}

func cycle(cells ...string) func(int) string {
	return func(i int) string { return cells[i%len(cells)] }
}

func format(layout string, value func(i int) int) func(int) string {
	return func(i int) string { return fmt.Sprintf(layout, value(i)) }
}

func square(i int) int { return i * i }

func parse(ctx context.Context, file string, opt Options) (*Data, error) {
	return Parse(ctx, "t", []byte(file), opt)
}

func mustParse(t *testing.T, file string, opt Options) *Data {
	t.Helper()
	data, err := parse(t.Context(), file, opt)
	if err != nil {
		t.Fatalf("%v, in\n%.200s", err, file)
	}
	return data
}

var byLabel = Options{Target: "label"}

func gzipped(text string) string {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	if _, err := io.WriteString(w, text); errors.Join(err, w.Close()) != nil {
		panic(err)
	}
	return file.String()
}

func TestACleanTable(t *testing.T) {
	data := mustParse(t, clean, byLabel)
	want := []Column{{Name: "city", Categories: []string{"Paris", "Lyon", "Orléans"}}, {Name: "size"}, {Name: "price"}}
	if !reflect.DeepEqual(data.Features, want) || data.Task != Classification || !slices.Equal(data.Target.Categories, []string{"yes", "no"}) {
		t.Errorf("read as %+v", data)
	}
	if !slices.Equal(data.X[:6], []float32{0, -3.5, 900, 1, -2.5, 901}) || !slices.Equal(data.Y[:3], []float32{0, 1, 0}) || data.Rows() != 24 {
		t.Errorf("got %v and %v", data.X, data.Y)
	}
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	pattern := func(text, from, to string) string { return regexp.MustCompile(from).ReplaceAllString(text, to) }
	european, quoted := replace(",", ";", ".", ","), pattern(clean, `[^,\n]+`, `"$0"`)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(replace(",", "\t", "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	want := mustParse(t, clean, byLabel)
	for name, file := range map[string]string{
		"tabs":                  replace(",", "\t"),
		"bars":                  replace(",", "|"),
		"decimal commas":        european,
		"quoted decimal commas": pattern(quoted, `\.`, ","),
		"thousands points":      pattern(european, `;1(\d{3})`, ";1.$1"),
		"thousands spaces":      pattern(european, `;1(\d{3})`, ";1\u202f$1"),
		"thousands commas":      pattern(clean, `,1(\d{3})`, `,"1,$1"`),
		"currency":              pattern(clean, `,(\d+),`, ",$$$1,"),
		"exponents":             replace(".5", "5E-01"),
		"typographic minus":     replace("-", "−"),
		"byte-order mark":       "\ufeff" + quoted,
		"UTF-16":                utf16,
		"decomposed accent":     strings.Replace(clean, "é", "e\u0301", 1),
		"gzip":                  gzipped(clean),
		"CRLF":                  replace("\n", "\r\n"),
		"CR":                    replace("\n", "\r"),
		"no last newline":       strings.TrimSpace(clean),
		"spaces":                replace(",", " , "),
		"spaces around quotes":  pattern(quoted, `"[^"]*"`, " $0 "),
		"blank rows":            "\n" + replace("yes\n", "yes\n\n  \n,,,\n"),
		"title":                 "Sales by \"label\n\nlabel\nExported,2024-01-01\n" + clean,
		"padded title":          "Sales, by city;;;\n;;;\n" + european,
		"Excel's separator":     "sep=;\n" + european,
		"target's case":         replace("label", "LABEL "),
		"trailing separators":   replace("\n", ",\n"),
		"only the rows' ones":   replace("yes\n", "yes,\n", "no\n", "no,\n"),
		"single spaces":         replace(",", " "),
		"aligned columns":       "  " + replace(",", " \t  ", "\n", " \n "),
		"numpy's header":        "# " + replace(",", " "),
		"repeated header":       strings.Replace(clean, "no\n", "no\nsize,price,city,label\n", 1),
		"R's row names":         withRowNames(quoted, ","),
		"R's write.table":       withRowNames(strings.ReplaceAll(quoted, ",", " "), " "),
		"column order":          pattern(clean, `(?m)^([^,]*),(.*)$`, "$2,$1"),
	} {
		got, err := parse(t.Context(), file, byLabel)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if !reflect.DeepEqual(got.Table, want.Table) || !reflect.DeepEqual(got.Features, want.Features) {
			t.Errorf("%s: read as %+v", name, got)
		}
	}
}

func TestWhatIsAmbiguousGetsAMessage(t *testing.T) {
	once := func(from, to string) string { return strings.Replace(clean, from, to, 1) }
	for want, file := range map[string]string{
		`line 3, column 2 ("price"): "cheap" is not a number`:                    once("901", "cheap"),
		`line 5, column 2 ("price"): "inf" is not a number`:                      "Title\n\n" + once("901", "inf"),
		`line 4, column 2 ("price"): "0x10" is not`:                              strings.Replace(once("901", "0x10"), "Paris", "\"Pa\nris\"", 1),
		`line 3, column 2 ("price"): "1e+31" is too large`:                       once("901", "1e31"),
		`line 3, column 2 ("price"): "9%" is not in the unit of "900"`:           once("901", "9%"),
		`line 3, column 1 ("size"): "2,5" has a decimal comma, but "-3.5"`:       once("-2.5", `"2,5"`),
		`line 3, column 4: the header on line 1 has 4 cells, but this row has 3`: once("901,", ""),
		`line 3, column 5: the header on line 1 has 4 cells, but this row has 5`: once("901", "9,01"),
		`line 3, column 3: a quote is out of place or never closed`:              once("Lyon", `"Lyon`),
		`line 5, column 3 ("city"): "Paris" is nearly "PARIS"`:                   once("Paris", "PARIS"),
		`line 2, column 4 ("label"): "yes" is the only class`:                    strings.ReplaceAll(clean, "no", "yes"),
		`line 26, column 3 ("city"): "Total" looks like a row of totals`:         clean + "1,2,Total,yes\n",
		`line 1: columns 1 and 2 are both named "size"`:                          once("price", "size"),
		`no column is named "label": line 1 names the columns "size"`:            once("label", "class"),
		`line 2, column 1 ("v"): "1,234" may have decimals or thousands`:         withColumn("v", cycle(`"1,234"`, "7")),
		`line 2, column 1 ("v"): "0 kg" looks like a quantity`:                   withColumn("v", format("%d kg", square)),
		`line 2, column 1 ("v"): "01/02/2000" could be one of several dates`:     withColumn("v", format("01/02/2%03d", square)),
		`are all smaller than`: withColumn("v", cycle("1e-40", "3e-40")),
		`too few rows: 19`:     strings.Join(strings.Split(clean, "\n")[:20], "\n"),
		`no column is left`:    rowsOf("id,label", func(i int) string { return fmt.Sprint(i, ",", i%2) }),
		`the file is empty`:    "\n",
		`found no table`:       "label\n1\n2\n",
		`is not UTF-8 text`:    "l\x00a\x00b\x00",
		`damaged or cut short`: gzipped(clean)[:150],
		`longer than 1 MiB`:    clean + strings.Repeat("x", delimited.MaxLineBytes+1),
		`the limit is 20000`:   strings.Repeat("a,", MaxColumns) + "label\n",
	} {
		if _, err := parse(t.Context(), file, byLabel); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

// wideHeader names as many columns as the limit allows.
func wideHeader() string {
	var header strings.Builder
	for i := range MaxColumns - 1 {
		fmt.Fprintf(&header, "c%d,", i)
	}
	return header.String() + "label"
}

func TestMissingCellsAreCounted(t *testing.T) {
	data := mustParse(t, clean+"NA,,n/a,yes\n-,1,Lyon,no\n1,2,Lyon,\n1,2,Lyon,NaN\n", byLabel)
	city, size := data.Features[0], data.Features[1]
	if data.Rows() != 26 || data.NoTarget != 2 || data.Missing != 4 || size.Missing != 2 || city.Categories[3] != "" || !math.IsNaN(float64(data.X[24*3+1])) {
		t.Errorf("read as %+v", data)
	}
	signs := mustParse(t, rowsOf("a,label", func(i int) string { return fmt.Sprint(i%5, ",", cycle("+", "-", "None")(i)) }), byLabel)
	if len(signs.Target.Categories) != 3 {
		t.Errorf("the classes are %q", signs.Target.Categories)
	}
}

func TestColumnsThatAreLeftOut(t *testing.T) {
	shuffled := format("%d", func(i int) int { return i*7%24 + 1 })
	for _, c := range []struct {
		name   string
		cell   func(int) string
		opt    Options
		reason string
	}{
		{"n", format("%d", func(i int) int { return i + i/5 }), Options{}, "numbers the rows"},
		{"n", shuffled, Options{}, "numbers the rows"},
		{"n", format("%d", func(i int) int { return 1950 + i }), Options{}, ""},
		{"age", format("%d", func(i int) int { return 18 + i }), Options{}, ""},
		{"n", format("202401%02d", func(i int) int { return 1 + i }), Options{}, ""},
		{"ticket", func(i int) string { return cycle("PC ", "", "")(i) + fmt.Sprint(17000+i*i) }, Options{}, "no value has 5 rows"},
		{"n", shuffled, Options{Numeric: []string{"N"}}, ""},
		{"n", format("%d", square), Options{}, ""},
		{"customerId", format("%d", square), Options{}, "identifies the rows"},
		{"", format("%d", square), Options{}, "identifies the rows"},
		{"store_id", cycle("3", "5"), Options{}, ""},
		{"acid", format("%d", square), Options{}, ""},
		{"who", format("Person %d", square), Options{}, "names the rows"},
		{"who", format("Person %d", square), Options{Categorical: []string{"who"}}, ""},
		{"n", cycle("", "NA"), Options{}, "empty"},
		{"n", cycle("same"), Options{}, "the same text in every row"},
		{"n", cycle("1", "2", "oops"), Options{Ignore: []string{"N"}}, "ignored"},
		{"Plain", cycle("1", "2"), Options{Ignore: []string{"Plain"}}, "ignored"},
	} {
		c.opt.Target = "label"
		data, reason := mustParse(t, withColumn(c.name, c.cell), c.opt), ""
		for _, l := range data.LeftOut {
			reason += l.Reason
		}
		if reason != c.reason {
			t.Errorf("%q, from %q: left out as %q, want %q", c.name, c.cell(1), reason, c.reason)
		}
	}
}

func TestTasks(t *testing.T) {
	for _, c := range []struct {
		cell    func(int) string
		task    Task
		classes int
	}{
		{cycle("0", "1.0", "2", "-0", "1"), "", 3},
		{cycle("0.5", "1.5"), "", 2},
		{cycle("0.5", "1.5", "2"), "", 0},
		{format("%d", square), "", 0},
		{cycle("0", "1", "2"), Regression, 0},
		{cycle("1", "2", "3+"), "", 3},
		{cycle(strings.Split("1,1,1,2,2,2,2,2,2,2,3,3,3,3,3,3,3,4,4,4,4,5,5,11", ",")...), "", 0},
		{cycle("1", "2", "3", "4", "5", "6"), "", 6},
		{cycle("1152921504606846976", "1152921504606846977", "1152921504606846978"), "", 3},
	} {
		data := mustParse(t, withColumn("y", c.cell), Options{Target: "y", Task: c.task})
		if len(data.Target.Categories) != c.classes || (data.Task == Regression) != (c.classes == 0) {
			t.Errorf("%s, %s…: %s of %q", c.cell(0), c.cell(1), data.Task, data.Target.Categories)
		}
	}
}

func TestNumbersKeepTheirDigits(t *testing.T) {
	for name, c := range map[string]struct {
		cell func(int) string
		mark byte
		step float32
	}{
		"timestamps":      {format("17000000%02d.5", func(i int) int { return i }), 0, 1},
		"dates":           {cycle("2024-02-28", "2024-03-01T12:00:00Z"), 0, 2.5},
		"a point, stated": {cycle("7", `"1,007"`), '.', 1000},
		"a comma, stated": {cycle("1", `"1,500"`), ',', 0.5},
	} {
		x := mustParse(t, withColumn("v", c.cell), Options{Target: "label", Decimal: c.mark}).X
		if step := x[2] - x[0]; step != c.step {
			t.Errorf("%s: the first two differ by %g, want %g", name, step, c.step)
		}
	}
}

func save(t *testing.T, file string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test")
	if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestATestFileIsReadLikeTheTrainingFile(t *testing.T) {
	test := "Label;extra;price;city;size\n" + strings.Repeat("no;x;5;Lyon;1,5\n", 4) + "yes;x;;Rome;2\n"
	data := mustParse(t, clean, Options{Target: "label", Test: save(t, test)})
	if got := fmt.Sprint(data.Test.X[9:], data.Test.Y, data.Inputs()); got != "[1 1.5 5 NaN 2 NaN] [1 1 1 1 0] 5" {
		t.Errorf("got %s", got)
	}
	for want, file := range map[string]string{
		`test: line 6, column 1 ("Label"): "maybe" is a class that the training file lacks`: strings.Replace(test, "yes", "maybe", 1),
		`test: line 2, column 3 ("price"): "five" is not a number`:                          strings.ReplaceAll(test, ";5;", ";five;"),
		`test: too few rows: 1`:           strings.ReplaceAll(test, "no;", ";"),
		`test: no column is named "city"`: strings.Replace(test, "city", "town", 1),
	} {
		if _, err := parse(t.Context(), clean, Options{Target: "label", Test: save(t, file)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

func TestDigits(t *testing.T) {
	data, err := Digits(t.Context(), Options{})
	if err != nil || data.Rows() != 1797 || data.Inputs() != 64 || len(data.Target.Categories) != 10 || !strings.Contains(data.Credit, "Alpaydin") {
		t.Errorf("got %v", err)
	}
}

// withRowNames starts each row but the header with its number.
func withRowNames(file, separator string) string {
	lines := strings.Split(strings.TrimSpace(file), "\n")
	for i := 1; i < len(lines); i++ {
		lines[i] = fmt.Sprintf(`"%d"%s%s`, i, separator, lines[i])
	}
	return strings.Join(lines, "\n")
}

func TestTooManyCellsAreRefusedBeforeTheyAreRead(t *testing.T) {
	for rows, want := range map[int]string{MaxCells / MaxColumns: "but this row has 1", MaxCells/MaxColumns + 1: "more than 250000000 cells"} {
		content := strings.NewReader(wideHeader() + strings.Repeat("\n\n1", rows))
		if _, err := read(t.Context(), "t", io.NewSectionReader(content, 0, 2*MaxCells), byLabel); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%d rows: got %v, want %s", rows, err, want)
		}
	}
}

func TestATableThatCannotFitInMemoryIsRefused(t *testing.T) {
	file := "a,label\n" + strings.Repeat("1.5,0\n2.5,1\n", 50_000)
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(100e6))
	debug.SetMemoryLimit(int64(100e6 - headroom.Free() + 1e6))
	wantError(t, file, byLabel, "a table of 100,000 rows and 2 columns needs about 2 MB of memory")
}
