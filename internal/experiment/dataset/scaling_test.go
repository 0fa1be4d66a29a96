package dataset

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/nn"
	"github.com/ogive-go/ogive/optim"
)

var (
	scalingSeeds  = flag.Int("scaling-seeds", 1, "the splits on which to compare ways of scaling")
	scalingTables = flag.String("scaling-tables", "", "more tables of numbers to compare them on, as FILE:TARGET,FILE:TARGET")
)

// A scaling returns the inputs of all the rows, by what it learns from the training rows.
type scaling func(d *Data, train []int32) []float32

func byEncoder(d *Data, train []int32) []float32 {
	x := make([]float32, len(d.X))
	d.Fit(train).Encode(x, make([]float32, d.Rows()), &d.Table, everyRow(&d.Table))
	return x
}

// byColumn makes a scaling from a function that takes a column's sorted training values.
func byColumn(fit func(sorted []float64) func(float64) float64) scaling {
	return func(d *Data, train []int32) []float32 {
		x, width := make([]float32, len(d.X)), len(d.Features)
		for column := range width {
			var sorted []float64
			for _, v := range sortedValues(nil, d.X, width, column, train) {
				sorted = append(sorted, float64(v))
			}
			transform := fit(sorted)
			for at := column; at < len(x) && sorted[0] < sorted[len(sorted)-1]; at += width {
				x[at] = float32(transform(float64(d.X[at])))
			}
		}
		return x
	}
}

var standardised = byColumn(func(sorted []float64) func(float64) float64 {
	mean, deviation := stat.MeanStdDev(sorted, nil)
	return func(x float64) float64 { return (x - mean) / deviation }
})

// realMLP is the robust scaling and smooth clip of RealMLP (Holzmüller et al., 2024).
var realMLP = byColumn(func(sorted []float64) func(float64) float64 {
	quantile := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, sorted, nil) }
	median, spread := quantile(0.5), quantile(0.75)-quantile(0.25)
	if spread == 0 {
		spread = (quantile(1) - quantile(0)) / 2
	}
	return func(x float64) float64 { z := (x - median) / spread; return z / math.Hypot(1, z/3) }
})

// scoreWith trains a small network on three fifths of the rows, and returns its R² or accuracy
// on the last fifth, at the epoch that did best on the fourth.
func scoreWith(d *Data, scale scaling, seed uint64, epochs int) float64 {
	const batch, hidden = 64, 64
	rng, rows := rand.New(rand.NewPCG(seed, 1)), everyRow(&d.Table)
	rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	train, validation, test := rows[:len(rows)*3/5], rows[len(rows)*3/5:len(rows)*4/5], rows[len(rows)*4/5:]
	inputs, encoder, width, outputs := scale(d, train), d.Fit(train), len(d.Features), max(len(d.Target.Categories), 1)
	relu := nn.Activation{Func: ogive.MustParse("relu")}
	net := nn.NewSequential(nn.NewLinear(width, hidden, nn.LeCun, rng), relu, nn.NewLinear(hidden, hidden, nn.He, rng), relu, nn.NewLinear(hidden, outputs, nn.LeCun, rng))
	gather := func(rows []int32) (x, y []float32, classes []int) {
		for _, row := range rows {
			x, y, classes = append(x, inputs[int(row)*width:][:width]...), append(y, encoder.Target(d.Y[row])), append(classes, int(d.Y[row]))
		}
		return x, y, classes
	}
	score := func(rows []int32) float64 {
		x, y, classes := gather(rows)
		out, right := make([]float32, len(rows)*outputs), 0.0
		if net.Forward(out, x); d.Task == Regression {
			return 1 - nn.MeanSquaredError(make([]float32, len(y)), out, y)/(d.meanDistance(y)/2)
		}
		for i, class := range classes {
			if logits := out[i*outputs:][:outputs]; logits[class] == slices.Max(logits) {
				right++
			}
		}
		return right / float64(len(rows))
	}
	adam, best, result := optim.NewAdam(net.Parameters(), 0), math.Inf(-1), 0.0
	for epoch := range epochs {
		adam.SetRate(optim.Cosine(0.005, 0, epochs)(epoch))
		rng.Shuffle(len(train), func(i, j int) { train[i], train[j] = train[j], train[i] })
		for rows := range slices.Chunk(train, batch) {
			x, y, classes := gather(rows)
			out, dy := make([]float32, len(rows)*outputs), make([]float32, len(rows)*outputs)
			if net.Train(out, x, rng); d.Task == Regression {
				nn.MeanSquaredError(dy, out, y)
			} else {
				nn.CrossEntropy(dy, out, classes)
			}
			nn.ZeroGrad(net.Parameters())
			net.Backward(nil, dy, x)
			adam.Step()
		}
		if s := score(validation); s > best {
			best, result = s, score(test)
		}
	}
	return result
}

// simulated returns a regression on five normal variables, of which the table shows only what observe makes of them.
func simulated(observe func(z float64, rng *rand.Rand) float64) *Data {
	rng := rand.New(rand.NewPCG(1, 2))
	d := &Data{Task: Regression, Features: make([]Column, 5)}
	for range 1000 {
		var z [5]float64
		for i := range z {
			z[i] = rng.NormFloat64()
			d.X = append(d.X, float32(observe(z[i], rng)))
		}
		d.Y = append(d.Y, float32(z[0]+z[1]*z[2]/2+math.Sin(2*z[3])+0.2*rng.NormFloat64()))
	}
	return d
}

func TestScalingAgainstRealMLP(t *testing.T) {
	if testing.Short() {
		t.Skip("it trains networks")
	}
	type named struct {
		name string
		*Data
	}
	tables := []named{
		{"normal", simulated(func(z float64, _ *rand.Rand) float64 { return z })},
		{"log-normal", simulated(func(z float64, _ *rand.Rand) float64 { return math.Exp(1.5 * z) })},
		{"80% zeros", simulated(func(z float64, _ *rand.Rand) float64 { return math.Expm1(3 * max(z-0.84, 0)) })},
		{"0.5% wild", simulated(func(z float64, rng *rand.Rand) float64 { return z * math.Pow10(4*(rng.IntN(200)/199)) })},
	}
	for _, table := range strings.FieldsFunc(*scalingTables, func(r rune) bool { return r == ',' }) {
		path, target, _ := strings.Cut(table, ":")
		d, err := Load(t.Context(), path, Options{Target: target})
		if err != nil || d.Inputs() != len(d.Features) || d.Missing > 0 {
			t.Fatalf("%s must hold only numbers, with none missing: %v", path, err)
		}
		tables = append(tables, named{path, d})
	}
	var means [3]float64
	for _, table := range tables {
		var scores [3]float64
		for i, scale := range []scaling{standardised, realMLP, byEncoder} {
			for seed := range *scalingSeeds {
				scores[i] += scoreWith(table.Data, scale, uint64(seed), 60) / float64(*scalingSeeds)
			}
			means[i] += scores[i] / float64(len(tables))
		}
		t.Logf("standardised %.3f, RealMLP %.3f, Encoder %.3f: %s", scores[0], scores[1], scores[2], table.name)
	}
	if t.Logf("standardised %.3f, RealMLP %.3f, Encoder %.3f: mean", means[0], means[1], means[2]); means[2] < means[1]-0.01 || means[2] < means[0] {
		t.Error("the Encoder's scaling does worse")
	}
}
