package trial

import (
	"cmp"
	"slices"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
)

// An outcome is how well some rows were predicted.
type outcome struct {
	score  float64   // accuracy, or R²
	loss   float64   // the mean
	groups []float64 // the score in equal parts of the rows
}

// A predictor sets the error of each row, as [mlp.Network.Judge] does, and returns the sum of their losses.
type predictor func(errors []float64, table *dataset.Table, rows []int32) (loss float64)

// A scorer scores predictions of some rows. Both scores are 1 − mean error/unit.
type scorer struct {
	table *dataset.Table
	rows  []int32
	unit  float64 // 1 for accuracy, and the variance of the targets for R²
}

func (e *experiment) scorer(s *split, table *dataset.Table, rows []int32) scorer {
	if e.data.Task == dataset.Classification {
		return scorer{table, rows, 1}
	}
	var mean, squares float64
	for i, row := range rows {
		y := float64(s.encoder.Target(table.Y[row]))
		deviation := y - mean
		mean += deviation / float64(i+1)
		squares += deviation * (y - mean)
	}
	// Where these targets are all equal, the variance of the training rows stands in.
	return scorer{table, rows, cmp.Or(squares/float64(len(rows)), 1)}
}

func (s scorer) judge(predict predictor) outcome {
	const mostGroups, batch = 100, 128
	n := len(s.rows)
	groups := min(n, mostGroups)
	o, sizes := outcome{groups: make([]float64, groups)}, make([]float64, groups)
	errors, group, total := make([]float64, batch), 0, 0.0
	for rows := range slices.Chunk(s.rows, batch) {
		o.loss += predict(errors, s.table, rows) / float64(n)
		for _, e := range errors[:len(rows)] {
			total, o.groups[group], sizes[group] = total+e, o.groups[group]+e, sizes[group]+1
			if group++; group == groups {
				group = 0
			}
		}
	}
	for i, sum := range o.groups {
		o.groups[i] = 1 - sum/sizes[i]/s.unit
	}
	o.score = 1 - total/float64(n)/s.unit
	return o
}

// guess scores the test rows by always giving the training rows' commonest class, or their mean.
func (e *experiment) guess(s *split) outcome {
	counts := make([]int, e.shape.Outputs)
	if e.data.Task == dataset.Classification {
		for _, row := range s.train {
			counts[int(e.data.Y[row])]++
		}
	}
	majority := slices.Index(counts, slices.Max(counts))
	return e.scorer(s, s.testTable, s.test).judge(func(errors []float64, table *dataset.Table, rows []int32) float64 {
		for i, row := range rows {
			switch y := float64(s.encoder.Target(table.Y[row])); {
			case e.data.Task == dataset.Regression:
				errors[i] = y * y
			case int(y) == majority:
				errors[i] = 0
			default:
				errors[i] = 1
			}
		}
		return 0
	})
}
