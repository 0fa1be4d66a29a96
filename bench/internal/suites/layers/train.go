package layers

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

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/peer"
	"github.com/ogive-go/ogive/bench/internal/suites/activations"
	"github.com/ogive-go/ogive/bench/internal/tensor"
	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/optim"
)

// fashionFolder is where Debian's dataset-fashion-mnist puts its files.
const fashionFolder = "/usr/share/datasets/fashion-mnist"

// A trainingTask is a data set with the network and schedule that "ogive compare" trains on it.
type trainingTask struct {
	title        string
	load         func() (*dataset.Data, error)
	hidden       []int
	batch, steps int
	target       float64 // the least speed-up over PyTorch
}

var (
	digitsTask = trainingTask{
		"digits", func() (*dataset.Data, error) { return dataset.Digits(context.Background(), dataset.Options{}) },
		[]int{128, 128}, 64, 360, 3,
	}
	fashionTask = trainingTask{"Fashion-MNIST", sync.OnceValues(loadFashion), []int{256, 128, 64}, 128, 430, 2}
)

func trainSuite() measure.Suite {
	s := measure.Suite{Name: "train", Title: "Training a perceptron with Adam, float32", Unit: "row", HalfRounds: true}
	tasks := []trainingTask{digitsTask}
	if _, err := os.Stat(fashionFolder); err == nil {
		tasks = append(tasks, fashionTask)
	} else {
		s.Title += " (without Fashion-MNIST, which needs Debian's dataset-fashion-mnist)"
	}
	var targets []measure.Target
	for _, l := range tasks {
		s.Cases = append(s.Cases, l.with("relu"), l.with("gelu"))
		targets = append(targets, measure.EachAtLeast(l.target).Only(l.title, func(c measure.Case) bool { return c.Shape[1] == l.batch }))
	}
	var rivals []measure.Contender // PyTorch counts with its faster setting, since a second thread can slow it down
	for _, t := range lineups() {
		rival := trainer{t.torch.WithScript("peer_train.py")}
		rivals = append(rivals, rival)
		s.Contenders = append(s.Contenders, t.ogive, rival)
		s.Ratios = append(s.Ratios, measure.NewRatio("over PyTorch"+t.suffix, slices.Clone(rivals), t.ogive, targets...))
	}
	return s
}

// A trainer is a peer from whose time nothing is subtracted: a step's overhead is part of training.
type trainer struct{ peer.Peer }

func (p trainer) Ways(t *measure.LoadedCase) ([]measure.Way, error) {
	ways, err := p.Peer.Ways(t)
	for i := range ways {
		ways[i].Overhead = nil
	}
	return ways, err
}

// checkedSteps is how many losses must agree. After that, rounding errors make two training runs diverge.
const checkedSteps = 20

func (l trainingTask) with(function string) measure.Case {
	return measure.Case{
		Function: function, Label: l.title + ", " + function,
		Shape: []int{l.steps, l.batch}, OverheadShape: []int{checkedSteps, l.batch}, Units: int64(l.steps * l.batch),
		Build: func(shape []int) *measure.Workload { return l.workload(function, shape[0]) },
	}
}

// workload trains from the same weights in every call. Its inputs are the standardised
// rows, their classes, the rows of each batch and the parameters; its output is the first losses.
func (l trainingTask) workload(function string, steps int) *measure.Workload {
	const rate = 1e-3
	data, err := l.load()
	if err != nil {
		log.Fatal(err)
	}
	w, random := &measure.Workload{Op: function}, rand.New(rand.NewPCG(1, 0))
	input := func(shape ...int) []float32 {
		t, values := tensor.New[float32](shape)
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
	model := network.New(shape, network.NewActivation(activations.Func(function)), random)
	for _, p := range model.Parameters() {
		copy(input(len(p.Value)), p.Value)
	}
	model.Save()

	var losses []float32
	w.Output, losses = tensor.New[float32]([]int{checkedSteps})
	w.Output.Check = func(want []byte) error { return tensor.Compare(losses, tensor.View[float32](want), 1e-3) }
	x, y := make([]float32, l.batch*data.Inputs()), make([]float32, l.batch)
	w.Run = func() {
		model.Restore()
		optimizer := optim.NewAdam(model.Parameters(), rate)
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
