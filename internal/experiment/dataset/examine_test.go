package dataset

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

var byY = Options{Target: "y"}

func TestCopiesShareAGroupUnderDifferentIDs(t *testing.T) {
	file := table("id,a,b,y", 120, func(i int, _ *rand.Rand) string {
		rng := rand.New(rand.NewPCG(uint64(i%40), 0))
		return fmt.Sprintf("%d,%.3f,%s,%d", i, rng.Float64(), pick(rng, "", "1", "2"), rng.IntN(2))
	})
	data := mustParse(t, file, Options{Target: "y", Test: save(t, strings.Join(strings.SplitAfter(file, "\n")[:5], "")+"0,7,7,0\n")})
	if data.Copies != 80 || data.Groups.Count != 40 || data.TestCopies != 4 || data.Leaks != nil {
		t.Fatalf("read as %+v", data)
	}
	for row, group := range data.Groups.Of {
		if int(group) != row%40 {
			t.Fatalf("the groups are %v", data.Groups.Of)
		}
	}
	wantNote(t, data, "The training rows also hold 4 of its 5 rows")
}

func TestTablesOfFewDistinctRowsAreSplitFreely(t *testing.T) {
	for bits, note := range map[int]string{2: "Too few rows differ", 6: "as chance would give"} {
		data := mustParse(t, table(strings.Join(strings.Split("abcdef"[:bits], ""), ",")+",y", 600, func(_ int, rng *rand.Rand) string {
			row := fmt.Sprintf("%0*b", bits, rng.IntN(1<<bits))
			return fmt.Sprint(strings.Join(strings.Split(row, ""), ","), ",", strings.Count(row, "1")%2)
		}), byY)
		if wantNote(t, data, note); data.Groups != nil || data.Leaks != nil {
			t.Errorf("%d bits: %+v, %v", bits, data.Groups, data.Leaks)
		}
	}
}

func TestGroupsMergeWithCopies(t *testing.T) {
	file := table("patient,a,y", 40, func(i int, _ *rand.Rand) string { return fmt.Sprintf("p%d,%d.5,%d", i/4, i%39, i%2) })
	data := mustParse(t, file+",100,0\n,101,1\n", Options{Target: "y", Group: "Patient"})
	if g := data.Groups; g.Count != 11 || g.Column != "patient" || g.Of[36] != g.Of[1] || g.Of[4] == g.Of[3] || g.Of[40] == g.Of[41] || len(data.Features) != 1 {
		t.Errorf("the groups are %+v", g)
	}
	wantError(t, clean, Options{Target: "label", Group: "city"}, `"city" has 3 values, and at least 5`)
	wantError(t, clean, Options{Target: "label", Group: "label"}, "--group names the target")
	wantError(t, clean, Options{Target: "label", Group: "town"}, `no column is named "town"`)
}

func day(i int) string { return time.Date(2020, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }

func TestWhatIsATimeSeries(t *testing.T) {
	const n = 600
	rng := rand.New(rand.NewPCG(1, 2))
	walk := func() []float64 {
		values := make([]float64, n)
		for i := 1; i < n; i++ {
			values[i] = 0.97*values[i-1] + rng.NormFloat64()
		}
		return values
	}
	x, y, shuffled := walk(), walk(), rng.Perm(n)
	for name, c := range map[string]struct {
		row    func(i int) (date int, x, y any)
		series bool
	}{
		"walks":             {func(i int) (int, any, any) { return i, x[i], y[i] }, true},
		"latest first":      {func(i int) (int, any, any) { return -i, x[i], y[i] }, true},
		"shuffled walks":    {func(i int) (int, any, any) { j := shuffled[i]; return j, x[j], y[j] }, true},
		"lasting classes":   {func(i int) (int, any, any) { return i, x[i], y[i] > 0 }, true},
		"one after another": {func(i int) (int, any, any) { return i % 100, x[i], y[i] }, true},
		"taking turns":      {func(i int) (int, any, any) { return i / 6, x[i], y[i%6*100+i/6] }, true},
		"independent rows":  {func(i int) (int, any, any) { return i, x[i], rng.Float64() }, false},
		"sorted by class":   {func(i int) (int, any, any) { return shuffled[i] / 20, x[i], i / 200 }, false},
		"class, then date":  {func(i int) (int, any, any) { return i % 200, x[i], i / 200 }, false},
		"date, then class":  {func(i int) (int, any, any) { return i / 30, rng.Float64(), i%30 < rng.IntN(30) || i%30 < 10 }, false},
		"dated by class":    {func(i int) (int, any, any) { return i, x[i], i / 200 }, false},
		"dates of birth": {func(i int) (int, any, any) {
			return shuffled[i], rng.Float64(), float64(shuffled[i]) + 50*rng.Float64()
		}, false},
	} {
		file := table("when,x,y", n, func(i int, _ *rand.Rand) string {
			date, x, y := c.row(i)
			return fmt.Sprintf("%s,%v,%v", day(date), x, y)
		})
		data := mustParse(t, file, byY)
		_, days := feature(t, data, "when")
		if data.Time.Series != c.series || !slices.IsSortedFunc(data.Time.Order, func(a, b int32) int { return int(days[a] - days[b]) }) {
			t.Errorf("%s: series %v, with a correlation of %.2f", name, data.Time.Series, data.Time.Correlation)
		}
		ignored := mustParse(t, file, Options{Target: "y", Ignore: []string{"when"}})
		if ignored.Time.Series != c.series || len(ignored.X) != n {
			t.Errorf("%s: with the date ignored, %v", name, ignored.Notes())
		}
	}
	for series, level := range map[bool]func(i int) float64{true: func(i int) float64 { return y[i] }, false: func(i int) float64 { return float64(i) + 5*rng.Float64() }} {
		data := mustParse(t, table("year,x,y", 200, func(i int, _ *rand.Rand) string { return fmt.Sprint(1800+i, ",", x[i], ",", level(i)) }), byY)
		if data.Time.Series != series {
			t.Errorf("by year: got %+v, want series %v", data.Time.Correlation, series)
		}
	}
}

func TestLeaks(t *testing.T) {
	for name, c := range map[string]struct {
		row  func(z float64, rng *rand.Rand) (v, y any)
		leak bool
	}{
		"the class in words": {func(z float64, _ *rand.Rand) (any, any) { return fmt.Sprint("is ", z > 0), z > 0 }, true},
		"a threshold":        {func(z float64, _ *rand.Rand) (any, any) { return z, z > 1.5 }, true},
		"missing for a class": {func(z float64, rng *rand.Rand) (any, any) {
			return map[bool]any{true: rng.Float64(), false: ""}[z > 0], z > 0
		}, true},
		"another unit":         {func(z float64, _ *rand.Rand) (any, any) { return 1.8*z + 32, z }, true},
		"the logarithm":        {func(z float64, _ *rand.Rand) (any, any) { return z, math.Exp(z) }, true},
		"a strong predictor":   {func(z float64, rng *rand.Rand) (any, any) { return z + 0.2*rng.NormFloat64(), z }, false},
		"a strong class":       {func(z float64, rng *rand.Rand) (any, any) { return z + 0.2*rng.NormFloat64(), z > 0 }, false},
		"noise and rare class": {func(z float64, rng *rand.Rand) (any, any) { return rng.Float64(), z > 1.8 }, false},
	} {
		for _, n := range []int{100, 2000} {
			data := mustParse(t, table("v,other,y", n, func(_ int, rng *rand.Rand) string {
				v, y := c.row(rng.NormFloat64(), rng)
				return fmt.Sprintf("%v,%v,%v", v, rng.Float64(), y)
			}), byY)
			if found := len(data.Leaks) == 1 && data.Leaks[0].Column == "v"; found != c.leak || !found && data.Leaks != nil {
				t.Errorf("%s, in %d rows: %v", name, n, data.Leaks)
			}
		}
	}
}

func TestOutliersAreNamedAndReadAsMissing(t *testing.T) {
	normal := func(rng *rand.Rand) any { return rng.NormFloat64() }
	for want, c := range map[string]struct {
		usual func(*rand.Rand) any
		wild  string
		every int
	}{
		`1e+09 in "v", on line 8`:                   {normal, "1e9", 1000},
		`-45 in "v", on line 8`:                     {normal, "-45", 1000},
		`-999 in "v", on line 8 and 133 more`:       {normal, "-999", 3},
		`-200 in "v", on line 8 and 39 more`:        {normal, "-200", 10},
		`99 in "v", on line 8 and 19 more`:          {func(rng *rand.Rand) any { return 1 + rng.IntN(5) }, "99", 20},
		`9999-12-31 in "v", on line 8 and 199 more`: {func(rng *rand.Rand) any { return day(rng.IntN(300)) }, "9999-12-31", 2},
	} {
		with := func(wild string) string {
			return "Title\n\n" + table("v,other,y", 404, func(i int, rng *rand.Rand) string {
				v := c.usual(rng)
				if i >= 4 && (i-4)%c.every == 0 {
					v = wild
				}
				return fmt.Sprintf("%v,%v,%d", v, rng.Float64(), i%2)
			})
		}
		data, emptied := mustParse(t, with(c.wild), byY), mustParse(t, with(""), byY)
		if fmt.Sprint(data.Outliers) != "["+want+"]" || fmt.Sprint(data.Table, data.Features) != fmt.Sprint(emptied.Table, emptied.Features) {
			t.Errorf("got %v, want %s", data.Outliers, want)
		}
		if c.wild != "9999-12-31" && mustParse(t, with(c.wild), Options{Target: "y", Numeric: []string{"v"}}).Missing != 0 {
			t.Errorf("--numeric did not keep %s", c.wild)
		}
	}
}

func TestARowWithAnOutlyingTargetIsLeftOut(t *testing.T) {
	file := table("a,y", 100, func(_ int, rng *rand.Rand) string { return fmt.Sprint(rng.Float64(), ",", rng.NormFloat64()) })
	data := mustParse(t, file+"0.5,99999\n", Options{Target: "y", Test: save(t, "a,y\n"+strings.Repeat("1,1\n", 5)+"1,99999\n")})
	if want := mustParse(t, file, byY); fmt.Sprint(data.Table) != fmt.Sprint(want.Table) || data.Test.Rows() != 5 {
		t.Errorf("read as %v", data.Notes())
	}
	wantNote(t, data, `99999 in "y", on line 102; 99999 in "y", on line 7 of the test rows`)
	if data := mustParse(t, file+strings.Repeat("0.5,-200\n", 20), byY); data.Rows() != 100 {
		t.Errorf("with a common sentinel, read as %v", data.Notes())
	}
	zeros := table("a,y", 100, func(i int, rng *rand.Rand) string {
		return fmt.Sprint(rng.Float64(), ",", float64(i%2)*(1000+rng.Float64()))
	})
	if data := mustParse(t, zeros, byY); data.Rows() != 100 {
		t.Errorf("with many zeros, read as %v", data.Notes())
	}
}

func TestHeavyTailsAreNotOutliers(t *testing.T) {
	data := mustParse(t, table("lognormal,sparse,powers,age,y", 2000, func(_ int, rng *rand.Rand) string {
		return fmt.Sprint(math.Exp(2*rng.NormFloat64()), ",", rng.IntN(200)/199*(1+rng.IntN(255)), ",", math.Pow10(-rng.IntN(9)), ",",
			rng.IntN(100), ",", float64(rng.IntN(10)/9)*math.Exp(7+rng.NormFloat64()))
	}), byY)
	if data.Outliers != nil {
		t.Errorf("got %v", data.Outliers)
	}
}

// A column is searched for outliers only if a sample and its range leave room for one.
func TestAnOutlierIsFoundOutsideTheSample(t *testing.T) {
	for wild, mark := range map[string]string{"70000": ".", "-70000": ".", "70.000": ","} {
		file := table("a;y\r", 5000, func(i int, rng *rand.Rand) string {
			if i == 0 {
				return wild + ";0\r\r"
			}
			return strings.Replace(fmt.Sprintf("%.2f;%d\r\r", 100*rng.Float64(), i%2), ".", mark, 1)
		})
		file += strings.Replace(wild, "7", "9", 1) + ";1\n"
		data := mustParse(t, file, Options{Target: "y"})
		if len(data.Outliers) != 2 || data.Outliers[0].Place != "line 2" || data.Outliers[1].Place != "line 10002" {
			t.Errorf("%s: found %v", wild, data.Outliers)
		}
	}
}
