package metric

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func logs(probabilities ...float64) []float32 {
	output := make([]float32, len(probabilities))
	for i, p := range probabilities {
		output[i] = float32(math.Log(p))
	}
	return output
}

func score(m *Metric, t Targets, outputs [][]float32, y []float32) Outcome {
	s := m.NewScorer(t, len(y))
	for i, output := range outputs {
		s.Add(output, y[i], i)
	}
	return s.Outcome()
}

func TestKnownScores(t *testing.T) {
	two, twoY := [][]float32{logs(0.9, 0.1), logs(0.7, 0.3), logs(0.85, 0.15), logs(0.7, 0.3), logs(0.4, 0.6)}, []float32{0, 0, 0, 1, 1}
	three := [][]float32{logs(0.6, 0.3, 0.1), logs(0.5, 0.2, 0.3), logs(0.1, 0.7, 0.2)}
	numbers, numbersY := [][]float32{{1}, {2}, {5}}, []float32{1, 3, 3}
	skewed, regression := ClassTargets([]int{800, 200}), Targets{Variance: 10, Scale: 6}
	for _, c := range []struct {
		name string
		got  Outcome
		want float64
	}{
		{"accuracy", score(Accuracy, skewed, two, twoY), 4.0 / 5},
		{"balanced accuracy, which calls 0.3 the class that has 0.2", score(BalancedAccuracy, skewed, two, twoY), (2.0/3 + 1) / 2},
		{"AUC with a tie", score(AUC, skewed, two, twoY), 5.5 / 6},
		{"AUC of one class", score(AUC, skewed, two[:3], twoY[:3]), 0.5},
		{"AUC of three classes", score(AUC, ClassTargets([]int{1, 1, 1}), three, []float32{0, 1, 2}), (1 + 0 + 0.5) / 3},
		{"log loss", score(LogLoss, skewed, two, twoY), -math.Log(0.9*0.7*0.85*0.3*0.6) / 5},
		{"R²", score(R2, regression, numbers, numbersY), 1 - 5.0/3/10},
		{"MAE", score(MAE, regression, numbers, numbersY), 6},
	} {
		if !(math.Abs(c.got.Score-c.want) < 1e-6 && math.Abs(stat.Mean(c.got.Parts, nil)-c.want) < 1e-6) {
			t.Errorf("%s: got %+v, want %g", c.name, c.got, c.want)
		}
	}
}

func TestPartsEstimateTheVarianceOfTheScore(t *testing.T) {
	const samples, rows, parts = 400, 300, 20
	for _, m := range []*Metric{Accuracy, BalancedAccuracy, AUC, LogLoss} {
		rng := rand.New(rand.NewPCG(1, 1))
		scores, estimated := make([]float64, samples), 0.0
		for i := range scores {
			s := m.NewScorer(ClassTargets([]int{85, 15}), parts)
			for row := range rows {
				class := oneIf(rng.Float64() < 0.15)
				p := 1 / (1 + math.Exp(2-class-rng.NormFloat64()))
				s.Add(logs(1-p, p), float32(class), row%parts)
			}
			o := s.Outcome()
			scores[i], estimated = o.Score, estimated+stat.Variance(o.Parts, nil)/parts/samples
		}
		if ratio := estimated / stat.Variance(scores, nil); !(ratio > 0.8 && ratio < 1.25) {
			t.Errorf("%s: the estimated variance is %.2f times the real one", m.Name, ratio)
		}
	}
}

func TestNamed(t *testing.T) {
	for name, want := range map[string]*Metric{
		"AUC": AUC, "log-loss": LogLoss, "logloss": LogLoss, "balanced accuracy": BalancedAccuracy, "R²": R2, "mae": MAE, "f1": nil, "": nil,
	} {
		if got := Named(name); got != want {
			t.Errorf("%q names %v, want %v", name, got, want)
		}
	}
}
