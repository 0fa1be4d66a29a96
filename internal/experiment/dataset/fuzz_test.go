package dataset

import (
	"archive/zip"
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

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
	f.Fuzz(func(t *testing.T, x, y []byte) { check(t, npz(x, y), Options{}) })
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
	for _, text := range []string{"0.1", "-123456789.01234", "1e-7", "+.5", "1,234.5", "9007199254740993"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := cell.Number(text, '.')
		if want, err := strconv.ParseFloat(strings.NewReplacer(",", "", " ", "", "'", "").Replace(text), 64); ok && (err != nil || got != want) {
			t.Errorf("%q read as %v, but strconv gives %v, %v", text, got, want, err)
		}
	})
}
