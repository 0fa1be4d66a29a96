package setup

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/metric"
)

// chooseMetric returns the metric that was asked for, if it suits the table, or else one that can tell networks apart on it.
func (e *rowExperiment) chooseMetric() (*metric.Metric, error) {
	m, isClassification := metric.Named(e.Config.Metric), e.data.Task == dataset.Classification
	switch {
	case m == nil && !isClassification:
		return metric.R2, nil
	case m == nil && !isImbalanced(e.data):
		return metric.Accuracy, nil
	case m == nil:
		e.metricReason = "because the classes are uneven, and accuracy would reward ignoring the rare ones"
		if len(e.data.Target.Categories) == 2 && e.checkAUC() == nil {
			return metric.AUC, nil
		}
		return metric.LogLoss, nil
	case m.ForClasses && !isClassification:
		return nil, fmt.Errorf("--metric %s scores classes, but the target is read as a number: use --metric r2 or mae", m.Key)
	case !m.ForClasses && isClassification:
		return nil, fmt.Errorf("--metric %s scores numbers, but the target is read as classes: use --metric accuracy, "+
			"balanced_accuracy, auc or log_loss, or --task regression if the target is a number", m.Key)
	case m == metric.AUC:
		return m, e.checkAUC()
	}
	return m, nil
}

// isImbalanced reports whether the commonest class has over twice the rows of another. A class with
// only a few rows could hardly sway any metric, so it counts only if all but the commonest are that small.
func isImbalanced(d *dataset.Data) bool {
	const few = 10
	counts := make([]int, len(d.Target.Categories))
	for _, class := range d.Y {
		counts[int(class)]++
	}
	slices.Sort(counts)
	rarest, _ := slices.BinarySearch(counts, few)
	return counts[len(counts)-1] > 2*counts[min(rarest, len(counts)-2)]
}

// checkAUC returns an error unless every split's test rows can be given an AUC.
func (e *rowExperiment) checkAUC() error {
	const maxPredictions = 10_000_000 // which an AUC must hold and sort
	if classes := len(e.data.Target.Categories); classes > 2 && int64(classes)*int64(e.sizes.Test) > maxPredictions {
		return fmt.Errorf("--metric auc takes at most %d test rows times classes, and this table has %d times %d: use --metric log_loss",
			maxPredictions, e.sizes.Test, classes)
	}
	for index := range e.Config.Seeds {
		rows := e.drawRows(index).Test
		if slices.Contains(e.classCounts(e.testTable(), rows), len(rows)) {
			return errors.New("the test rows of a split are all of one class, so they have no AUC: use --metric log_loss")
		}
	}
	return nil
}
