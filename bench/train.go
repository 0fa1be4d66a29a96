package main

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/network"
)

// fashionFolder is where Debian's dataset-fashion-mnist puts its files.
const fashionFolder = "/usr/share/datasets/fashion-mnist"

// A lesson is one of the trainings that "ogive compare" makes.
type lesson struct {
	title        string
	load         func() (*dataset.Data, error)
	hidden       []int
	batch, steps int
	target       float64
}

var (
	digitsLesson = lesson{
		"digits", func() (*dataset.Data, error) { return dataset.Digits(context.Background(), dataset.Options{}) },
		[]int{128, 128}, 64, 360, 3,
	}
	fashionLesson = lesson{"Fashion-MNIST", sync.OnceValues(loadFashion), []int{256, 128, 64}, 128, 430, 2}
)

func trainSuite() suite {
	s := suite{name: "train", title: "Training a perceptron with Adam, float32", unit: "row", halfRounds: true}
	lessons := []lesson{digitsLesson}
	if _, err := os.Stat(fashionFolder); err == nil {
		lessons = append(lessons, fashionLesson)
	} else {
		s.title += " (without Fashion-MNIST, which needs Debian's dataset-fashion-mnist)"
	}
	var targets []target
	for _, l := range lessons {
		s.cases = append(s.cases, l.with("relu"), l.with("gelu"))
		targets = append(targets, eachAtLeast(l.target).only(l.title, func(c benchCase) bool { return c.shape[1] == l.batch }))
	}
	var rivals []contender // a second thread can slow PyTorch down, so it need not use it
	for _, t := range teams() {
		rival := trainer{t.torch.(peer)}
		rival.script = "peer_train.py"
		rivals = append(rivals, rival)
		s.contenders = append(s.contenders, t.ogive, rival)
		s.ratios = append(s.ratios, ratio{"over PyTorch" + t.suffix, slices.Clone(rivals), t.ogive, targets})
	}
	return s
}

// A trainer is a peer from whose time nothing is subtracted: a step's overhead is part of training.
type trainer struct{ peer }

func (p trainer) enter(t *trial) ([]entry, error) {
	entries, err := p.peer.enter(t)
	for i := range entries {
		entries[i].overhead = nil
	}
	return entries, err
}

// checkedSteps is how many losses must agree. After that, rounding sends two trainings apart.
const checkedSteps = 20

func (l lesson) with(function string) benchCase {
	return benchCase{
		function: function, label: l.title + ", " + function,
		shape: []int{l.steps, l.batch}, tiny: []int{checkedSteps, l.batch}, units: int64(l.steps * l.batch),
		build: func(shape []int) *workload { return l.workload(function, shape[0]) },
	}
}

// workload trains from the same weights in every call. Its inputs are the standardised
// rows, their classes, the rows of each batch and the parameters; its output is the first losses.
func (l lesson) workload(function string, steps int) *workload {
	const rate = 1e-3
	data, err := l.load()
	if err != nil {
		log.Fatal(err)
	}
	w, random := &workload{Op: function}, rand.New(rand.NewPCG(1, 0))
	input := func(shape ...int) []float32 {
		t, values := newTensor[float32](shape)
		w.Inputs = append(w.Inputs, t)
		return values
	}
	all := make([]int32, min(data.Rows(), steps*l.batch))
	for i := range all {
		all[i] = int32(i)
	}
	encoder := data.Fit(all)
	encoder.Encode(input(len(all), data.Inputs()), input(len(all)), &data.Table, all)
	var order []int32
	for len(order) < steps*l.batch {
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		order = append(order, all...)
	}
	batches := input(steps, l.batch)
	for i := range batches {
		batches[i] = float32(order[i])
	}
	shape := network.Shape{Inputs: data.Inputs(), Hidden: l.hidden, Outputs: len(data.Target.Categories)}
	model := network.New(shape, network.Fixed(activation(function)), random)
	for _, p := range model.Parameters() {
		copy(input(len(p.Value)), p.Value)
	}
	model.Save()

	var losses []float32
	w.Output, losses = newTensor[float32]([]int{checkedSteps})
	w.Output.agrees = func(want []byte) error { return compare(losses, view[float32](want), 1e-3) }
	x, y := make([]float32, l.batch*data.Inputs()), make([]float32, l.batch)
	w.run = func() {
		model.Restore()
		optimizer := network.NewOptimizer(model, "adam", rate, 0)
		for step := range steps {
			encoder.Encode(x, y, &data.Table, order[step*l.batch:][:l.batch])
			if loss := model.Learn(x, y, random); step < checkedSteps {
				losses[step] = float32(loss)
			}
			optimizer.Step()
		}
	}
	return w
}

func loadFashion() (*dataset.Data, error) {
	images, imagesErr := readIDX("train-images-idx3-ubyte.gz", 16)
	labels, labelsErr := readIDX("train-labels-idx1-ubyte.gz", 8)
	return &dataset.Data{
		Task: dataset.Classification, Target: dataset.Column{Categories: make([]string, 10)},
		Features: make([]dataset.Column, 28*28), Table: dataset.Table{X: images, Y: labels},
	}, errors.Join(imagesErr, labelsErr)
}

// readIDX returns the bytes that follow a file's header.
func readIDX(name string, header int) (values []float32, err error) {
	file, err := os.Open(filepath.Join(fashionFolder, name))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(unzipped)
	values = make([]float32, max(len(content)-header, 0))
	for i := range values {
		values[i] = float32(content[header+i])
	}
	return values, err
}
