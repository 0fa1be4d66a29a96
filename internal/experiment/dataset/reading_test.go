package dataset

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
)

// table returns a header, unless it is empty, and n rows, for which row may draw seeded random numbers.
func table(header string, n int, row func(i int, rng *rand.Rand) string) string {
	var file strings.Builder
	if header != "" {
		fmt.Fprintln(&file, header)
	}
	rng := rand.New(rand.NewPCG(1, uint64(n)))
	for i := range n {
		fmt.Fprintln(&file, row(i, rng))
	}
	return file.String()
}

func pick(rng *rand.Rand, words ...string) string { return words[rng.IntN(len(words))] }

func wantError(t *testing.T, file string, opt Options, parts ...string) {
	t.Helper()
	_, err := parse(t.Context(), file, opt)
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v\nwant %s", err, part)
		}
	}
}

func wantNote(t *testing.T, data *Data, part string) {
	t.Helper()
	if notes := fmt.Sprint(data.Notes()); !strings.Contains(notes, part) {
		t.Errorf("the notes lack %s: %s", part, notes)
	}
}

func feature(t *testing.T, data *Data, name string) (Column, []float32) {
	t.Helper()
	at := slices.IndexFunc(data.Features, func(c Column) bool { return c.Name == name })
	if at < 0 {
		t.Fatalf("no feature is named %q: %v", name, data.Notes())
	}
	var values []float32
	for row := range slices.Chunk(data.X, len(data.Features)) {
		values = append(values, row[at])
	}
	return data.Features[at], values
}

// Whatever its first row holds, a table has the same rows with its header and without.
func TestNoRowIsTakenForAHeader(t *testing.T) {
	kinds := []func(*rand.Rand) string{
		func(rng *rand.Rand) string { return fmt.Sprintf("%.2f", rng.NormFloat64()) },
		func(rng *rand.Rand) string { return fmt.Sprint(rng.IntN(6)) },
		func(rng *rand.Rand) string { return pick(rng, "red", "blue", "y", "n") },
		func(rng *rand.Rand) string { return pick(rng, "1.5", "2.25", "7", "?") },
		func(rng *rand.Rand) string { return fmt.Sprintf("2024-03-%02d", 1+rng.IntN(28)) },
	}
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 0))
		separator, width := pick(rng, ",", ";", "\t", " ", "|", ", "), 2+rng.IntN(5)
		names, columns := make([]string, width), make([]func(*rand.Rand) string, width)
		for i := range width {
			names[i], columns[i] = fmt.Sprint("c", i+1), kinds[rng.IntN(len(kinds))]
		}
		columns[width-1] = []func(*rand.Rand) string{kinds[2], func(rng *rand.Rand) string { return pick(rng, "0", "1") }}[seed%2]
		body := table("", 60, func(int, *rand.Rand) string {
			cells := make([]string, width)
			for i := range cells {
				cells[i] = columns[i](rng)
			}
			return strings.Join(cells, separator)
		})
		byNumber := Options{Target: fmt.Sprint(width)}
		without, with := mustParse(t, body, byNumber), mustParse(t, strings.Join(names, separator)+"\n"+body, byNumber)
		if without.Rows() != 60 || fmt.Sprint(without.Table) != fmt.Sprint(with.Table) || with.Target.Name != names[width-1] {
			t.Errorf("%v, but with a header %v, from\n%.100s", without.Notes(), with.Notes(), body)
		}
	}
}

func TestHeadersThatLookLikeData(t *testing.T) {
	rows := func(header string) string {
		return table(header, 40, func(i int, rng *rand.Rand) string {
			return fmt.Sprintf("%.3f,%.3f,%.3f,%s", rng.Float64(), rng.Float64(), rng.Float64(), cycle("y", "n")(i))
		})
	}
	for header, opt := range map[string]Options{
		"0,1,2,3":           {Target: "3", Task: Classification},
		"1,2,3,4":           {Target: "4"},
		"1990,2000,2010,y":  {Target: "y", Header: new(true)},
		"a,b,c,y":           {Target: "y"},
		"1990,2000,2010,up": {Target: "up"},
		"1990,2000,2010,no": {Target: "4", Header: new(true)},
	} {
		if data := mustParse(t, rows(header), opt); data.Rows() != 40 || len(data.Target.Categories) != 2 {
			t.Errorf("%s: %v", header, data.Notes())
		}
	}
	wantError(t, rows(""), Options{Target: "y"}, "give a column's number, from 1 to 4")
	wantError(t, rows(""), Options{}, "with --target", "from 1 to 4")
	wantError(t, rows("a,b,c,y"), Options{Target: "4", Header: new(false)}, `line 1, column 1 ("1"): "a" is not a number`)
	sparseFirst := mustParse(t, "Title\n,,,n\n"+rows(""), Options{Target: "4"})
	wantNote(t, sparseFirst, "41 rows. It has no header, so its columns go by number. Skipped 1 row above it")
}

func TestDatesInEverySpelling(t *testing.T) {
	start := time.Date(2021, 12, 25, 0, 0, 0, 0, time.UTC)
	for step, layouts := range map[time.Duration][]string{
		24 * time.Hour: {
			"2006-01-02", "2006/1/2", "02/01/2006", "1/2/2006", "2.1.2006", "02-01-06", "1/2/06", "06-01-02", "20060102",
			"2 Jan 2006", "02-Jan-06", "02Jan2006", `"January 2, 2006"`, "Jan 2 2006", `"Monday, January 2, 2006"`,
		},
		30 * time.Hour: {
			time.RFC3339, time.DateTime, "2006-01-02 15:04:05.000+00:00", "02/01/2006 15:04", "1/2/2006 3:04:05 PM",
			"20060102T150405", "20060102T150405Z", "20060102150405", `"` + time.RFC1123Z + `"`,
		},
	} {
		for _, layout := range layouts {
			file := withColumn("v", func(i int) string { return start.Add(time.Duration(i) * step).Format(layout) })
			c, days := feature(t, mustParse(t, file, byLabel), "v")
			for i, day := range days {
				if !c.Dates || float64(day) != float64(i)*step.Hours()/24 {
					t.Errorf("%s: read as %v", layout, days)
					break
				}
			}
		}
	}
	if _, days := feature(t, mustParse(t, withColumn("v", cycle("2023Q4", "2024-Q2")), byLabel), "v"); days[1] != 183 {
		t.Errorf("two quarters are %v days", days[1])
	}
	for _, cells := range [][]string{{"09:30", "18:00"}, {"9:30:00", "18:00:00"}, {"9:30 am", "6:00 PM"}} {
		if c, hours := feature(t, mustParse(t, withColumn("v", cycle(cells...)), byLabel), "v"); !c.Clock || hours[0] != 9.5 || hours[1] != 18 {
			t.Errorf("%q: read as %v", cells, hours)
		}
	}
}

func TestTheOrderOfDayAndMonth(t *testing.T) {
	unsettled := withColumn("v", cycle("01/02/2024", "02/02/2024"))
	wantError(t, unsettled, byLabel, "pass --dates dmy or --dates mdy")
	for order, want := range map[string]float32{"dmy": 1, "mdy": 31} {
		if _, days := feature(t, mustParse(t, unsettled, Options{Target: "label", Dates: order}), "v"); days[1] != want {
			t.Errorf("%s: %v days apart", order, days[1])
		}
	}
	beside := withColumn("v,w", cycle("01/02/2024,01/13/2024", "02/02/2024,01/01/2024"))
	if _, days := feature(t, mustParse(t, beside, byLabel), "v"); days[1] != 31 {
		t.Errorf("beside a month-first column, %v days apart", days[1])
	}
	settled := withColumn("v", cycle("01/02/2024", "13/02/2024"))
	if test := mustParse(t, settled, Options{Target: "label", Test: save(t, unsettled)}).Test; test.X[2] != 1 {
		t.Errorf("the test file was read as %v", test.X)
	}
	wantError(t, settled, Options{Target: "label", Dates: "mdy"}, `"13/02/2024" is not a date in the order mdy`)
	wantError(t, withColumn("v", cycle("13/02/2024", "02/14/2024")), byLabel, "write the dates in one order")
}

func TestCodesAndRareCategories(t *testing.T) {
	passengers := table("id,name,ticket,cabin,doors,family,label", 3000, func(i int, rng *rand.Rand) string {
		ticket, cabin := pick(rng, "", "", "PC ", "A/5 ")+fmt.Sprint(10000+rng.IntN(90000)), ""
		if i%100 == 0 {
			ticket = "1601"
		}
		if i%4 == 0 {
			cabin = fmt.Sprint(pick(rng, "B", "C"), i/8)
		}
		return fmt.Sprintf(`%d,"Doe, No. %d",%s,%s,%s,fam_%d,%d`, i+1, i, ticket, cabin, pick(rng, "2", "4", "5more"), i/2, rng.IntN(2))
	})
	data := mustParse(t, passengers, Options{Target: "label", Test: save(t, "label,ticket,cabin,doors\n"+strings.Repeat("1,X 1,,2\n0,1601,Z9,3\n", 3))})
	for name, want := range map[string][]string{"ticket": {"1601", rareName}, "cabin": {"", rareName}, "doors": {"2", "4", "5more"}} {
		if c, _ := feature(t, data, name); !slices.Equal(slices.Sorted(slices.Values(c.Categories)), slices.Sorted(slices.Values(want))) {
			t.Errorf("%s has the categories %q", name, c.Categories)
		}
	}
	if unseen, known := data.Test.row(0), data.Test.row(1); unseen[2] != 1 || known[2] != 0 || known[0] != 1 || !isNaN(known[1]) {
		t.Errorf("the test rows are %v and %v", unseen, known)
	}
	wantNote(t, data, `"family" (no value has 5 rows)`)
	wantNote(t, data, `Rare values share one input in "cabin"`)

	named, _ := feature(t, mustParse(t, passengers, Options{Target: "label", Categorical: []string{"family"}}), "family")
	if len(named.Categories) > MaxCategories || len(named.Categories)-1+named.Pooled != 1500 {
		t.Errorf("%d categories, and %d pooled", len(named.Categories), named.Pooled)
	}
}

func TestAClassOfOneRowIsLeftOut(t *testing.T) {
	file := strings.Replace(clean, "no", "noo", 1)
	data := mustParse(t, file, Options{Target: "label", Test: save(t, file)})
	if data.Rows() != 23 || data.Test.Rows() != 23 || !slices.Equal(data.Target.Categories, []string{"yes", "no"}) || !slices.Equal(data.Y[:3], []float32{0, 0, 1}) {
		t.Errorf("read as %+v", data)
	}
	wantNote(t, data, `"noo" (line 3)`)
	wantError(t, withColumn("y", format("%d", square)), Options{Target: "y", Task: Classification}, "alone in their class", "pass --task regression")
}

func TestAClassNamedNA(t *testing.T) {
	for _, c := range []struct {
		cells       []string
		categorical bool
		classes     int
	}{
		{[]string{"EU", "AS", "NA"}, false, 3},
		{[]string{"yes", "no", "NA"}, false, 2},
		{[]string{"yes", "no", "NA", ""}, true, 3},
		{[]string{"0", "1", "NA"}, true, 2},
	} {
		opt := Options{Target: "y"}
		if c.categorical {
			opt.Categorical = []string{"y"}
		}
		file := table("a,y", 60, func(i int, _ *rand.Rand) string { return fmt.Sprint(i%7, ",", cycle(c.cells...)(i)) })
		opt.Test = save(t, file)
		if data := mustParse(t, file, opt); len(data.Target.Categories) != c.classes || data.Rows() != 60*c.classes/len(c.cells) || data.Test.Rows() != data.Rows() {
			t.Errorf("%q: %v", c.cells, data.Notes())
		} else if c.cells[0] == "yes" && !c.categorical {
			wantNote(t, data, `"NA" counts as missing; if it is a class, name the target in --categorical`)
		}
	}
}

// Every bad column is reported in one run, and each flag that a message advises then works.
func TestAdviceWorks(t *testing.T) {
	file := table("a,b,c,d,plain,label", 1500, func(i int, rng *rand.Rand) string {
		a := fmt.Sprint(rng.Float64())
		if i == 7 {
			a = "#DIV/0!"
		}
		return fmt.Sprintf("%s,%d kg,%s,%s,%d,%d", a, i*i, pick(rng, "Paris", "PARIS"), pick(rng, "$5", "5%"), i%5, i%2)
	})
	wantError(t, file, Options{Target: "label", Ignore: []string{"e"}}, "5 problems", `("a")`, `("b")`, `("c")`, `("d")`, `no column is named "e"`)
	bad := []string{"a", "b", "c", "d"}
	mustParse(t, file, Options{Target: "label", Ignore: bad, Test: save(t, file)})
	mustParse(t, file, Options{Target: "label", Categorical: bad, Test: save(t, file)})
	if _, err := parse(t.Context(), file, Options{Target: "a", Ignore: bad[1:]}); err == nil || strings.Contains(err.Error(), "--") {
		t.Errorf("no flag helps a target of many numbers and a word, but got %v", err)
	}
}

func TestIgnoredColumnsOfATestFileAreNotChecked(t *testing.T) {
	file := withColumn("note", func(i int) string { return map[bool]string{true: "Total", false: "-"}[i == 23] })
	wantError(t, file, byLabel, "a row of totals")
	mustParse(t, file, Options{Target: "label", Ignore: []string{"note"}, Test: save(t, file)})
}

func TestATestFileMaySpellAClassLoosely(t *testing.T) {
	dotted := strings.NewReplacer("yes", "yes.", "no", "No.").Replace(clean)
	data := mustParse(t, clean, Options{Target: "label", Test: save(t, dotted)})
	if !slices.Equal(data.Test.Y, data.Y) {
		t.Errorf("the classes are %v", data.Test.Y)
	}
	wantNote(t, data, `"yes." is read as the training file's "yes"`)
}

func TestEncodings(t *testing.T) {
	file, err := charmap.Windows1252.NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	wantError(t, file, byLabel, "not UTF-8", "--encoding windows-1252")
	wantError(t, clean+strings.Repeat("1,2,Lyon,no\n", 9000)+"1,2,Orl\xe9ans,no\n", byLabel, "not UTF-8")
	wantError(t, file, Options{Target: "label", Encoding: "ebcdic"}, "unknown encoding")
	if got := mustParse(t, file, Options{Target: "label", Encoding: "cp1252"}); !reflect.DeepEqual(got, mustParse(t, clean, byLabel)) {
		t.Errorf("read as %+v", got)
	}
}

// A sheet whose cells have lost their format holds 43831 for 2020-01-01.
func TestSerialDatesAreDates(t *testing.T) {
	walk := func(header string, date func(i int) string) string {
		level := 0.0
		return table(header+",a,y", 200, func(i int, rng *rand.Rand) string {
			level += rng.NormFloat64()
			return fmt.Sprintf("%s,%.3f,%.3f", date(i), rng.Float64(), level)
		})
	}
	byY := Options{Target: "y"}
	for name, dayOfRow := range map[string]func(int) int{
		"closing":    func(i int) int { return i },
		"created_at": func(i int) int { return 199 - i },
		"StartDate":  func(i int) int { return i*7%200 - 9000 },
	} {
		written, serial := walk(name, func(i int) string { return day(dayOfRow(i)) }), walk(name, func(i int) string { return fmt.Sprint(43831 + dayOfRow(i)) })
		want := mustParse(t, written, Options{Target: "y", Test: save(t, serial)})
		got := mustParse(t, serial, Options{Target: "y", Test: save(t, written)})
		if !slices.Equal(got.X, want.X) || !slices.Equal(got.Test.X, want.X) || !slices.Equal(want.Test.X, want.X) || !reflect.DeepEqual(got.Time, want.Time) {
			t.Errorf("%s: read as %v", name, got.Notes())
		}
		wantNote(t, got, "a spreadsheet's date, "+day(dayOfRow(0)))
	}
	salaries := mustParse(t, walk("salary", func(i int) string { return fmt.Sprint(40000 + i*77%200*30) }), byY)
	kept := mustParse(t, walk("date", func(i int) string { return fmt.Sprint(43831 + i) }), Options{Target: "y", Numeric: []string{"date"}})
	if salaries.Features[1].Dates || kept.Features[1].Dates {
		t.Errorf("read as %v and %v", salaries.Notes(), kept.Notes())
	}
}

func TestBracketsMakeAnAmountNegative(t *testing.T) {
	for _, cells := range [][]string{{"12.5", "(3.25)", `"(1,000.5)"`}, {"$12.50", "($3.25)", `"$ (1,000.50)"`}} {
		_, got := feature(t, mustParse(t, withColumn("v", cycle(cells...)), Options{Target: "label", Numeric: []string{"v"}}), "v")
		if want := []float32{12.5, -3.25, -1000.5}; !slices.Equal(got[:3], want) {
			t.Errorf("%v read as %v", cells, got[:3])
		}
	}
	for _, text := range []string{"(-3)", "2(3)", "3 (4)", "n (3)"} {
		wantError(t, withColumn("v", cycle("1.5", "2.5", "3.5", text)), byLabel, "is not a number")
	}
}

// BenchmarkLoad times the files and folders that follow -args. A table's target must be named y, and a .npz of images must have that word in its name.
func BenchmarkLoad(b *testing.B) {
	for _, path := range flag.Args() {
		load, opt := Load, Options{Target: "y"}
		if IsFolder(path) || strings.Contains(filepath.Base(path), "images") {
			load, opt = LoadImages, Options{}
		}
		b.Run(filepath.Base(path), func(b *testing.B) {
			for b.Loop() {
				if _, err := load(b.Context(), path, opt); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
