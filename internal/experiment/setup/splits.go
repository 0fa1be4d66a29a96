package setup

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/metric"
	"github.com/ogive-go/ogive/internal/experiment/split"
	"github.com/ogive-go/ogive/internal/experiment/trial"
)

// timePieces is how many stretches of a time series count as independent.
const timePieces = 10

// needsTimeSplit reports whether random splits would put near copies of the test rows among the training rows.
// Groups that the user named, such as patients, usually span the same period, so they come before time.
func needsTimeSplit(d *dataset.Data) bool {
	return d.Time != nil && d.Time.Series && (d.Groups == nil || d.Groups.Column == "")
}

// planSplits chooses how to split the table, and returns what the statistics must know of that.
func (e *rowExperiment) planSplits() trial.Design {
	d := e.data
	plan := split.Plan{Rows: d.Rows(), NoTest: d.Test != nil}
	if d.Groups != nil {
		plan.Groups = d.Groups.Of
	}
	if needsTimeSplit(d) {
		e.Config.Split = cmp.Or(e.Config.Split, Time)
	}
	switch e.Config.Split = cmp.Or(e.Config.Split, Random); {
	case e.Config.Split == Time && d.Time != nil:
		plan.TimeOrder = d.Time.Order
	case e.Config.Split == Time:
		plan.TimeOrder = allRows(&d.Table)
	default:
		plan.Strata = strata(d)
	}
	if d.Time != nil && d.Rows() <= dataset.LargeTable {
		plan.TimeOrder = slices.Clone(plan.TimeOrder)
	} else if d.Time != nil {
		d.Time.Order = nil // the splitter takes it over, or does not need it
	}
	e.splitter = split.New(plan)
	first := e.drawRows(0)
	e.sizes = Sizes{len(first.Train), len(first.Validation), len(first.Test)}

	design := trial.Design{
		TestRatio: 1.0 / (split.Folds - 1), TestSize: max(e.splitter.Groups()/split.Folds, 1),
		Pieces: e.splitter.Groups(), DependentParts: e.Config.Split == Time,
	}
	if e.Config.Split == Time {
		design.Pieces = min(design.Pieces, timePieces)
	}
	if d.Test != nil {
		design.SharedTest, design.TestSize = true, d.Test.Rows()
	}
	return design
}

func strata(d *dataset.Data) []uint16 {
	if d.Task == dataset.Regression {
		return split.Ranges(d.Y)
	}
	classes := make([]uint16, d.Rows())
	for row, y := range d.Y {
		classes[row] = uint16(y)
	}
	return classes
}

func allRows(t *dataset.Table) []int32 {
	rows := make([]int32, t.Rows())
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// testTable returns the table that test rows come from.
func (e *rowExperiment) testTable() *dataset.Table { return cmp.Or(e.data.Test, &e.data.Table) }

func (e *rowExperiment) drawRows(index int) split.Rows {
	rows := e.splitter.Draw(e.Config.Seed, index)
	if e.data.Test != nil {
		rows.Test = allRows(e.data.Test)
	}
	return rows
}

// drawSplit returns a split whose rows are scaled and encoded by what its training rows show.
func (e *rowExperiment) drawSplit(index int) *trial.Split {
	rows := e.drawRows(index)
	encoder := e.data.Fit(rows.Train)
	examples := func(table *dataset.Table, rows []int32) trial.Examples {
		return trial.Examples{IDs: rows, Encode: func(b *trial.Batch, rows []int32) {
			b.Resize(len(rows)*e.Config.Inputs, len(rows))
			encoder.Encode(b.X, b.Y, table, rows)
		}}
	}
	return &trial.Split{
		Train: examples(&e.data.Table, rows.Train), Validation: examples(&e.data.Table, rows.Validation),
		Test: examples(e.testTable(), rows.Test), TestParts: e.testParts(rows.Test), Targets: e.targets(encoder, rows.Train),
	}
}

// testParts divides test rows into parts that are as independent as can be arranged.
func (e *rowExperiment) testParts(rows []int32) []uint8 {
	const maxParts = 100
	parts := make([]uint8, len(rows))
	if e.data.Test != nil && e.data.Image != nil {
		// Images are often stored class by class, so each part takes some from everywhere.
		for i := range parts {
			parts[i] = uint8(i % maxParts)
		}
		return parts
	}
	if e.data.Test != nil {
		// Neighbours in a file are the likeliest to depend on each other, so each part is a run of rows.
		count := min(len(rows), maxParts)
		if e.Config.Split == Time {
			count = min(count, timePieces)
		}
		for i := range parts {
			parts[i] = uint8(int64(i) * int64(count) / int64(len(rows)))
		}
		return parts
	}
	if e.Config.Split == Time {
		const stretches = 5 // more would be too short to count as independent
		return e.splitter.Stretches(rows, stretches)
	}
	partOfGroup, seen := make([]uint8, e.splitter.Groups()), 0 // 1 + the part, or 0 before the group is seen
	for i, row := range rows {
		part := &partOfGroup[e.splitter.Group(row)]
		if *part == 0 {
			*part, seen = uint8(seen%maxParts)+1, seen+1
		}
		parts[i] = *part - 1
	}
	return parts
}

func (e *rowExperiment) targets(encoder *dataset.Encoder, train []int32) metric.Targets {
	if e.data.Task == dataset.Classification {
		return metric.ClassTargets(e.classCounts(&e.data.Table, train))
	}
	// A sample serves as well as millions of rows, in far less memory.
	const maxSample = 1 << 18
	var y []float64
	for i := 0; i < len(train); i += len(train)/maxSample + 1 {
		y = append(y, float64(encoder.Target(e.data.Y[train[i]])))
	}
	slices.Sort(y)
	t := metric.Targets{Mean: float32(stat.Mean(y, nil)), Median: float32(y[len(y)/2]), Scale: encoder.TargetScale()}
	var mean, squares float64 // by Welford's method, which gives exactly 0 for a constant
	for i, value := range e.testTable().Y {
		standardised := float64(encoder.Target(value))
		deviation := standardised - mean
		mean += deviation / float64(i+1)
		squares += deviation * (standardised - mean)
	}
	// If the test targets are all equal, the training rows' variance, which is 1, stands in.
	t.Variance = cmp.Or(squares/float64(e.testTable().Rows()), 1)
	return t
}

func (e *rowExperiment) classCounts(table *dataset.Table, rows []int32) []int {
	counts := make([]int, len(e.data.Target.Categories))
	for _, row := range rows {
		counts[int(table.Y[row])]++
	}
	return counts
}
