package models

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/peer"
	"github.com/ogive-go/ogive/bench/internal/process"
	"github.com/ogive-go/ogive/bench/internal/tensor"
	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/explain/inspect"
	"github.com/ogive-go/ogive/internal/file/npy"
	"github.com/ogive-go/ogive/nn"
)

// jobProgram is ogive's side of the tables of loading and saving.
const jobProgram = "bench/internal/suites/models/job"

// processSuite returns one of the tables that share the name "commands".
func processSuite(title string, cases []measure.Case, columns []measure.Contender, ratios ...measure.Ratio) measure.Suite {
	return measure.Suite{Name: "commands", Title: title, Unit: measure.WholeProcess, Cases: cases, Contenders: columns, Ratios: ratios}
}

// fewRounds limits the rounds of a case, whose peer spends seconds on its imports.
func fewRounds(most int, c measure.Case) measure.Case {
	run := c.Run
	c.Run = func(rounds int) (map[string]measure.Result, error) { return run(min(rounds, most)) }
	return c
}

// ahead returns the ratio of a peer's metric to ogive's, with the target that ogive is not behind.
func ahead(title, rival string, metric func(title string) process.Metric) measure.Ratio {
	return measure.NewRatio(title, measure.Against(metric(rival)), metric("ogive"), measure.EachAtLeast(1))
}

func span(name string) func(title string) process.Metric {
	return func(title string) process.Metric { return process.SpanTime(title, name) }
}

// beside returns two columns for each metric: ogive's and the peer's.
func beside(rival string, metrics ...func(title string) process.Metric) (columns []measure.Contender) {
	for _, metric := range metrics {
		columns = append(columns, metric("ogive"), metric(rival))
	}
	return columns
}

var loaded, toAResult, saved = span("loaded"), span("to a result"), span("saved")

const transformers = "transformers"

func addTransformers(f *process.Folder, args ...string) error {
	python, err := peer.TransformersPython()
	f.AddScript(transformers, python, "peer_model_jobs.py", args...)
	return err
}

func loadSuite() measure.Suite {
	loadCase := func(s shape, label string) measure.Case {
		return fewRounds(1, process.NewCase("hf.Load "+label, func(f *process.Folder) error {
			if f.Tolerance = tensor.ProductTolerance; s.modelType != "bert" {
				f.Tolerance = bfloat16Tolerance
			}
			args := []string{"load", s.folder(), process.OutputFile}
			return errors.Join(f.AddLoader("ogive", jobProgram, args...), addTransformers(f, args...))
		}))
	}
	return processSuite("hf.Load and a text of 16 tokens, against from_pretrained",
		[]measure.Case{loadCase(tiny, "of 0.5 MB"), loadCase(deep, "of 4,005 tensors, 34 MB"), loadCase(miniLM, "of MiniLM's shape"), loadCase(qwen3, "of Qwen3-0.6B's shape")},
		beside(transformers, loaded, toAResult, process.PeakMemory),
		ahead("loaded", transformers, loaded), ahead("to a result", transformers, toAResult))
}

func stateSuite() measure.Suite {
	const torch = "PyTorch"
	stateCase := func(layers, width int) measure.Case {
		return fewRounds(2, process.NewCase(fmt.Sprintf("nn.Load and nn.Save of %d layers of %d", layers, width), func(f *process.Folder) error {
			chain, rng := make([]nn.Layer, layers), rand.New(rand.NewPCG(1, 0))
			for i := range chain {
				weights, bias := make([]float32, width*width), make([]float32, width)
				tensor.Fill(weights, rng.Uint64(), tensor.InitialWeight(width))
				tensor.Fill(bias, rng.Uint64(), (*rand.Rand).NormFloat64)
				chain[i] = nn.LinearFrom(width, width, weights, bias)
			}
			path := temporaryFile("chain.safetensors")
			args := []string{"state", path, strconv.Itoa(layers), strconv.Itoa(width), process.OutputFile}
			f.Tolerance = tensor.ProductTolerance
			err := errors.Join(nn.Save(path, nn.NewSequential(chain...)), f.AddLoader("ogive", jobProgram, args...))
			f.AddPython(torch, args...)
			return err
		}))
	}
	return processSuite("nn.Load and nn.Save of Linear layers, against safetensors for PyTorch",
		[]measure.Case{stateCase(3, 100), stateCase(2000, 40), stateCase(4, 3000)},
		beside(torch, loaded, toAResult, saved),
		ahead("loaded", torch, loaded), ahead("to a result", torch, toAResult), ahead("saved", torch, saved))
}

func temporaryFile(name string) string {
	dir, err := peer.TempDir()
	check(err)
	return filepath.Join(dir, name)
}

func inspectSuite() measure.Suite {
	inspectCase := func(s shape, label string, texts, length int) measure.Case {
		return fewRounds(1, process.NewCase(fmt.Sprintf("inspect %s on %d texts of %d", label, texts, length), func(f *process.Folder) error {
			request, reportPath := inspect.Request{Dir: s.folder(), IDsPath: temporaryFile("ids.npy")}, temporaryFile("report.json")
			writeIDs(request.IDsPath, s, texts, length)
			writeReport(reportPath, request)
			return errors.Join(f.AddOgive("ogive", fmt.Sprintln("inspect", request.Dir, request.IDsPath, "--swap relu")),
				addTransformers(f, "inspect", request.Dir, request.IDsPath, reportPath))
		}))
	}
	shallowQwen3 := qwen3
	shallowQwen3.name, shallowQwen3.layers = "Shallow", 4
	imported := process.SpanTime(transformers, "after imports")
	return processSuite("inspect --swap relu, against hooks in transformers",
		[]measure.Case{inspectCase(tiny, "0.5 MB", 8, 128), inspectCase(miniLM, "MiniLM's shape", 50, 40), inspectCase(shallowQwen3, "4 layers of Qwen3-0.6B", 2, 50)},
		append(beside(transformers, process.WallTime, process.PeakMemory), imported),
		ahead("speed-up", transformers, process.WallTime),
		measure.NewRatio("after imports", measure.Against(imported), process.WallTime("ogive"), measure.EachAtLeast(1)),
		ahead("less memory", transformers, process.PeakMemory))
}

func writeIDs(path string, s shape, texts, length int) {
	var ids []float32
	for _, id := range randomIDs(rand.New(rand.NewPCG(1, 0)), s, texts*length) {
		ids = append(ids, float32(id))
	}
	file, err := os.Create(path)
	check(err)
	array, err := npy.Create(file, npy.Header{ItemSize: 4, Shape: []int64{int64(texts), int64(length)}})
	check(err)
	check(errors.Join(npy.Write(array, ids, 0), array.Close()))
}

// writeReport writes what "inspect --swap relu --json" prints, against which the peer checks its own results.
func writeReport(path string, request inspect.Request) {
	var err error
	request.Swaps, err = explain.ParseAll([]string{"relu"})
	check(err)
	report, err := inspect.Run(context.Background(), request)
	check(err)
	file, err := os.Create(path)
	check(err)
	check(errors.Join(report.WriteJSON(file), file.Close()))
}
