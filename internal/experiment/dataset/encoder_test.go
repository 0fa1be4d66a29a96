package dataset

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func near(got, want []float32) bool {
	return slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 })
}

func TestEncoderLearnsFromTrainingRowsOnly(t *testing.T) {
	one := float32(clipLimit * math.Tanh(1.0/clipLimit)) // one deviation, after the clip
	data := &Data{
		Task: Regression, Features: []Column{{}, {Categories: []string{"a", "b"}}, {}},
		Table: Table{X: []float32{1, 0, 7, 3, 0, 7, nan, 0, 7, 100, 1, 9}, Y: []float32{10, 30, 20, 1000}, Missing: 1},
	}
	x, y := make([]float32, 12), make([]float32, 3)
	encoder := data.Fit([]int32{0, 1})
	encoder.Encode(x, y, &data.Table, []int32{0, 2, 3})
	if !near(x, []float32{-one, 1, 0, 0, 0, 1, 0, 0, clipLimit, 0, 0, 0}) || !near(y, []float32{-1, 0, 98}) || encoder.TargetScale() != 10 {
		t.Errorf("got %v and %v", x, y)
	}
	data.Features[1], data.Missing = Column{}, 0
	if data.Fit([]int32{0, 1}).Encode(x, y, &data.Table, []int32{1, 3}); !near(x[:6], []float32{one, 0, 0, clipLimit, 0, 0}) {
		t.Errorf("with numbers alone, got %v", x[:6])
	}
}

func TestOftenMissingNumbersGetAFlag(t *testing.T) {
	data := &Data{Features: []Column{{Missing: 5}}, Table: Table{X: []float32{2, nan}, Y: []float32{0, 1}, Missing: 5}}
	x, y := make([]float32, 4), make([]float32, 2)
	if data.Fit([]int32{0, 1}).Encode(x, y, &data.Table, []int32{0, 1}); !near(x, []float32{0, 0, 0, 1}) {
		t.Errorf("got %v", x)
	}
}

func TestFarValuesDoNotSetTheScale(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	data := &Data{Features: make([]Column, 1), Table: Table{Y: make([]float32, 1000)}}
	for row := range data.Y {
		if data.X = append(data.X, float32(rng.NormFloat64())); row%100 == 0 {
			data.X[row] = float32(math.Pow10(row / 100 * 3))
		}
	}
	x, y := make([]float32, 1000), make([]float32, 1000)
	data.Fit(everyRow(&data.Table)).Encode(x, y, &data.Table, everyRow(&data.Table))
	if slices.Sort(x); x[840]-x[160] < 1.6 || x[999] > clipLimit {
		t.Errorf("two deviations became %v, and the largest value %v", x[840]-x[160], x[999])
	}
}
