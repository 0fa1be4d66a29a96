package dataset

import (
	"archive/zip"
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/ogive-go/ogive/internal/experiment/dataset/cell"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

// check reads a file. That must take bounded memory, and give either an error or data that a network can train on.
func check(t *testing.T, file string, opt Options) {
	t.Helper()
	var data *Data
	var err error
	testkit.Bounded(t, 64<<20+2000*len(file), func() { data, err = parse(t.Context(), file, opt) })
	if errors.Is(err, errChanged) {
		t.Fatal(err)
	}
	if err != nil {
		return
	}
	if g := data.Groups; len(data.Notes()) == 0 || g != nil && (len(g.Of) != data.Rows() || g.Count < MinGroups) || data.Time != nil && len(data.Time.Order) != data.Rows() {
		t.Fatalf("read as %+v", data)
	}
	encoder := data.Fit(everyRow(&data.Table))
	for _, table := range []*Table{&data.Table, data.Test} {
		if table == nil {
			continue
		}
		x, y := make([]float32, table.Rows()*data.Inputs()), make([]float32, table.Rows())
		encoder.Encode(x, y, table, everyRow(table))
		for _, v := range append(x, y...) {
			if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
				t.Fatalf("%v among the inputs and targets of %+v", v, data)
			}
		}
	}
	if len(data.X) != data.Rows()*len(data.Features) || data.Task == Classification && len(data.Target.Categories) < 2 {
		t.Fatalf("read as %+v", data)
	}
}

func everyRow(table *Table) []int32 {
	rows := make([]int32, table.Rows())
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

func FuzzSheet(f *testing.F) {
	f.Add(clean)
	f.Add("Title\r\n" + strings.NewReplacer(",", ";", ".", ",", "Lyon", `"a;""b"" "`, "901", "NA").Replace(clean))
	f.Add(withColumn("id", cycle("2024-01-01", "2024-05-01 10:00", "-")))
	f.Add(withColumn("v", cycle(`"$1,000.5"`, "$2")))
	f.Add(withColumn("when", cycle("13/01/24", "02/03/24 9:30 PM", "NA", "2024Q1", "20240131T000000")))
	f.Add(withColumn("time", cycle("1", "2", "3", "4", "5", "6", "-999")))
	f.Add(withColumn("code", cycle("A1", "B2", "C3", "4", "NA")))
	f.Add(withRowNames(strings.ReplaceAll(clean, ",", " "), " "))
	f.Add(strings.SplitN(clean, "\n", 2)[1])
	f.Add(gzipped(clean))
	f.Add("\ufeff" + strings.ReplaceAll(clean, ",", "\t"))
	f.Fuzz(func(t *testing.T, file string) {
		check(t, file, byLabel)
		check(t, file, Options{Target: "label", Task: Regression, Decimal: ','})
		check(t, file, Options{Target: "1", Group: "2", Categorical: []string{"1"}})
		check(t, file, Options{Target: "2", Ignore: []string{"1"}, Header: new(true), Dates: "mdy", Encoding: "latin1"})
	})
}

// FuzzColumn repeats some cells down one column of a valid table, so that every mutation reaches the rules for columns.
func FuzzColumn(f *testing.F) {
	f.Add("v", "1.5|2|-3e2|7|11|12|13|9999", "1,5|NA")
	f.Add("date", "45000|45001.5|45100", "2024-01-31|1/2/24 10:00")
	f.Add("id", "A1|b2.|B2|4|NA|-", "a1|")
	f.Add("time", "9:30|10:00:01|3:04 PM", "$1|20240131")
	path := filepath.Join(f.TempDir(), "test")
	f.Fuzz(func(t *testing.T, name, cells, testCells string) {
		quoted := func(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }
		file := func(cells string) string {
			return withColumn(quoted(name), func(i int) string { return quoted(cycle(strings.Split(cells, "|")...)(i)) })
		}
		if err := os.WriteFile(path, []byte(file(testCells)), 0o600); err != nil {
			t.Fatal(err)
		}
		check(t, file(cells), byLabel)
		check(t, file(cells), Options{Target: "label", Test: path})
		check(t, file(cells), Options{Target: name, Test: path})
		check(t, file(cells), Options{Target: "label", Test: path, Ignore: []string{name}})
	})
}

// A test file is read by the plan of the training file, which it may not fit.
func FuzzTestFile(f *testing.F) {
	f.Add(clean)
	f.Add(strings.NewReplacer("Lyon", "Nice", "901", "1e30", "-3.5", "NA").Replace(clean))
	f.Add(npz(plainX, plainY))
	path := filepath.Join(f.TempDir(), "test")
	f.Fuzz(func(t *testing.T, file string) {
		if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
		check(t, clean, Options{Target: "label", Test: path})
		check(t, clean, Options{Target: "size", Task: Regression, Test: path})
	})
}

// FuzzArchive mutates the arrays inside a valid zip file, so that checksums do not stop the mutations.
func FuzzArchive(f *testing.F) {
	f.Add(plainX, plainY)
	f.Add(array("<f2", "24, 1, 2F", filled[int16](48, inC)), array(">U1", "24,", filled[int32](24, func(i int) int { return 'a' + i%2 })))
	f.Fuzz(func(t *testing.T, x, y []byte) {
		check(t, npz(x, y), Options{})
		check(t, npz(x, y), Options{Group: "x0", Categorical: []string{"x1"}})
		check(t, archiveOf("x_train y_train x_test y_test", plainX, plainY, x, y), Options{})
	})
}

// FuzzZip mutates the zip file itself: its sizes, offsets and compressed data.
func FuzzZip(f *testing.F) {
	var compressed bytes.Buffer
	w := zip.NewWriter(&compressed)
	err := w.AddFS(fstest.MapFS{"x.npy": {Data: plainX}, "y.npy": {Data: plainY}})
	if err := errors.Join(err, w.Close()); err != nil {
		f.Fatal(err)
	}
	f.Add(compressed.String())
	f.Add(npz(plainX, plainY))
	f.Fuzz(func(t *testing.T, file string) { check(t, file, Options{}) })
}

func FuzzNumber(f *testing.F) {
	for _, text := range []string{"0.1", "-123456789.01234", "1e-7", "+.5", "1,234.5", "9007199254740993", "0.00012345678901234567", "9007199254740993.000", "-0.0"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := cell.Number(text, '.')
		if want, err := strconv.ParseFloat(strings.NewReplacer(",", "", " ", "", "'", "").Replace(text), 64); ok && (err != nil || math.Float64bits(got) != math.Float64bits(want)) {
			t.Errorf("%q read as %v, but strconv gives %v, %v", text, got, want, err)
		}
	})
}

// Numbers of 16 to 19 digits, as pandas writes them, have a division of their own.
func TestLongNumbersAreRoundedAsStrconvRoundsThem(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range 50_000 {
		n := rng.Uint64N(1e19) >> rng.IntN(12)
		digits, places := strconv.FormatUint(n, 10), rng.IntN(28)
		if i%2 == 0 { // halfway between two float64, or just beside that
			places = rng.IntN(4)
			digits = strconv.FormatUint((n%(1<<52)*2+1<<53+1)*uint64(math.Pow(5, float64(places)))+uint64(i%3)-1, 10)
		}
		digits = strings.Repeat("0", max(places+1-len(digits), 0)) + digits
		text := digits[:len(digits)-places] + "." + digits[len(digits)-places:]
		want, _ := strconv.ParseFloat(text, 64)
		if got, length := cell.Leading(text, '.'); got != want || length != len(text) {
			t.Fatalf("%s read as %v, from %d bytes; want %v", text, got, length, want)
		}
	}
}

// Dates and times that are all numbers are read without time.Parse, and must agree with it.
func FuzzDate(f *testing.F) {
	for _, text := range []string{"2024-02-29", "2023-02-29", "31-4-24", "1-2-68", "69-01-02", "9:30", "23:59:60"} {
		f.Add(text)
	}
	layouts := map[cell.Order][]string{
		cell.DayFirst: {"2-1-2006", "2-1-06"}, cell.MonthFirst: {"1-2-2006", "1-2-06"}, cell.YearFirst: {"06-01-02"},
	}
	isDay, isClock := regexp.MustCompile(`^\d+-\d+-\d+$`), regexp.MustCompile(`^\d+(:\d+)+$`)
	parse := func(text string, layouts ...string) (time.Time, bool) {
		for _, layout := range layouts {
			if want, err := time.Parse(layout, text); err == nil {
				return want, true
			}
		}
		return time.Time{}, false
	}
	f.Fuzz(func(t *testing.T, text string) {
		for order := range layouts {
			days, ok := cell.Date(text, order)
			want, isValid := parse(text, append([]string{"2006-1-2"}, layouts[order]...)...)
			if isDay.MatchString(text) && (ok != (isValid && want.Year() >= 1000) || ok && cell.FormatDate(days) != want.Format(time.DateOnly)) {
				t.Errorf("%q in the order %s read as %v, %v; want %v", text, cell.OrderNames[order], days, ok, want)
			}
		}
		hours, ok := cell.Clock(text)
		want, isValid := parse(text, "15:04", "15:04:05")
		if seconds := 3600*want.Hour() + 60*want.Minute() + want.Second(); isClock.MatchString(text) && (ok != isValid || ok && int(math.Round(3600*hours)) != seconds) {
			t.Errorf("%q read as %v hours, %v; want %v", text, hours, ok, want)
		}
	})
}
