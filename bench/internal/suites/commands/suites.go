// Package commands has the suites that run ogive's commands as whole processes.
package commands

import (
	"errors"
	"fmt"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/process"
	"github.com/ogive-go/ogive/bench/internal/suites/layers"
	"github.com/ogive-go/ogive/bench/internal/tensor"
)

// Suites returns the tables of the suite "commands".
func Suites() []measure.Suite {
	return []measure.Suite{defaultsSuite(), applySuite(), compareSuite(), searchSuite(), growthSuite(), loadSuite()}
}

// commandSuite returns one of the tables that share the name "commands".
func commandSuite(title string, cases []measure.Case, columns []measure.Contender, ratios ...measure.Ratio) measure.Suite {
	return measure.Suite{Name: "commands", Title: title, Unit: measure.WholeProcess, HalfRounds: true, Cases: cases, Contenders: columns, Ratios: ratios}
}

// defaultsSuite has the commands that need no file.
func defaultsSuite() measure.Suite {
	var cases []measure.Case
	for _, arguments := range []string{
		"version", "eval gelu -2 -1 0 1 2", "list", "show gelu", "show gelu gelu_tanh", "plot -o out.svg", "plot -o out.png",
		"plot -o out.pdf", "advise --arch transformer-decoder", "depth", "compare",
	} {
		cases = append(cases, process.NewCase(arguments, func(s *process.Folder) error { return s.AddOgive("ogive", arguments) }))
	}
	return commandSuite("The commands with their defaults", cases, []measure.Contender{process.WallTime("ogive"), process.PeakMemory("ogive")})
}

// applySuite times apply beside the same job in Python.
func applySuite() measure.Suite {
	c := process.NewCase("apply gelu", func(s *process.Folder) error {
		_, s.Tolerance = tensor.DescribeType[float32]()
		err := errors.Join(s.WriteArray("in.npy", 250_000, 1000), s.AddOgive("ogive", "apply gelu in.npy "+process.OutputFile))
		s.AddPython("Python", "apply", "in.npy", process.OutputFile)
		s.AddPython("Python", "apply", "in.npy", process.OutputFile, "sync") // under one title, so the best of both counts
		return err
	})
	time, memory := process.WallTime("ogive"), process.PeakMemory("ogive")
	whole, imported, synced := process.WallTime("Python"), process.SpanTime("Python", "after imports"), process.SpanTime("Python", "with sync")
	ahead := []measure.Target{measure.EachAtLeast(1)}
	return commandSuite("apply on 1 GB of float32, against NumPy and PyTorch", []measure.Case{c},
		[]measure.Contender{time, whole, imported, synced, memory, process.PeakMemory("Python")},
		measure.NewRatio("speed-up", measure.Against(whole), time, ahead...),
		measure.NewRatio("after imports", measure.Against(imported), time),
		measure.NewRatio("with sync", measure.Against(synced), time, ahead...),
		measure.NewRatio("less memory", measure.Against(process.PeakMemory("Python")), memory, ahead...))
}

// growthCase returns a case that runs a command on a size, and on ten times that. prepare
// writes what files it needs for a size, and returns the arguments.
func growthCase(label string, size int, prepare func(s *process.Folder, size int) (string, error)) measure.Case {
	return process.NewCase(fmt.Sprintf(label, size), func(s *process.Folder) (err error) {
		for _, times := range []int{1, 10} {
			arguments, prepareErr := prepare(s, times*size)
			err = errors.Join(err, prepareErr, s.AddOgive(fmt.Sprint(times, "×"), arguments))
		}
		return err
	})
}

// growthSuite checks that time and memory grow no faster than the input.
func growthSuite() measure.Suite {
	numbered := func(format string) func(*process.Folder, int) (string, error) {
		return func(_ *process.Folder, n int) (string, error) { return fmt.Sprintf(format, n), nil }
	}
	onSpecs := func(command string) func(*process.Folder, int) (string, error) {
		return func(_ *process.Folder, n int) (string, error) {
			line := command
			for i := range n {
				line += fmt.Sprintf(" elu(%d)", i+1)
			}
			return line, nil
		}
	}
	onRows := func(command string, columns int) func(*process.Folder, int) (string, error) {
		return func(s *process.Folder, rows int) (string, error) {
			in := fmt.Sprint(rows, ".npy")
			return fmt.Sprintln(command, in, process.OutputFile), s.WriteArray(in, rows, columns)
		}
	}
	const fewestRows = 1000
	cases := []measure.Case{
		growthCase("eval on %d points", 10_000, numbered("eval gelu --range -4:4:%d")),
		growthCase("eval --json on %d points", 10_000, numbered("eval gelu --json --range -4:4:%d")),
		growthCase("apply gelu on %d×1000", 5000, onRows("apply gelu", 1000)),
		// Beyond 32 MiB it makes three passes over the file, not one. The first case crosses that size.
		growthCase("apply softmax --axis 0 on %d×1000", 5000, onRows("apply softmax --axis 0", 1000)),
		growthCase("apply softmax --axis 0 on %d×1000", 10_000, onRows("apply softmax --axis 0", 1000)),
		growthCase("ffn 768→3072 gated on %d rows", fewestRows, func(s *process.Folder, rows int) (string, error) {
			arguments, err := onRows("ffn . --layer 0", layers.BERTBlock.Dim)(s, rows)
			if rows > fewestRows { // both sizes use one model
				return arguments, err
			}
			return arguments, errors.Join(err, process.WriteModel[ogive.BFloat16](s, layers.BERTBlock.Dim, layers.BERTBlock.Hidden))
		}),
		growthCase("list of %d", 6, onSpecs("list")),
		growthCase("show of %d", 6, onSpecs("show")),
		growthCase("plot of %d", 1, onSpecs("plot -o out.png")),
		growthCase("depth --depth %d", 30, numbered("depth gelu --depth %d")),
		growthCase("depth --rows %d", 256, numbered("depth gelu --rows %d")),
		growthCase("compare on %d rows", 5000, func(s *process.Folder, rows int) (string, error) {
			// The defaults of these flags fall as a table grows, which would hide its cost.
			const fixed = " --target y --activations relu,gelu --epochs 3 --batch 128 --seeds 5 --lr 0.001"
			in := fmt.Sprint(rows, ".csv")
			return "compare " + in + fixed, s.WriteTable(in, rows, 20)
		}),
	}
	cases = append(cases, experimentGrowthCases()...)
	aboutTen := []measure.Target{measure.EachUnder(11)}
	return commandSuite("Ten times the input", cases,
		[]measure.Contender{process.WallTime("1×"), process.WallTime("10×"), process.PeakMemory("1×"), process.PeakMemory("10×")},
		measure.NewRatio("time", measure.Against(process.WallTime("10×")), process.WallTime("1×"), aboutTen...),
		measure.NewRatio("memory", measure.Against(process.PeakMemory("10×")), process.PeakMemory("1×"), aboutTen...))
}

func loadCase[T float32 | ogive.BFloat16]() measure.Case {
	name, tolerance := tensor.DescribeType[T]()
	return process.NewCase("load "+name, func(s *process.Folder) error {
		s.Tolerance = max(2*tolerance, tensor.ProductTolerance) // PyTorch rounds each step to the weights' type
		err := errors.Join(process.WriteModel[T](s, layers.LlamaBlock.Dim, layers.LlamaBlock.Hidden), s.WriteArray("in.npy", 1, layers.LlamaBlock.Dim),
			s.AddLoader("ogive", "bench/internal/load", ".", "in.npy", process.OutputFile))
		for _, way := range []string{"mapped", "copied"} {
			s.AddPython(way, "load", "model.safetensors", "in.npy", process.OutputFile, way)
		}
		return err
	})
}

// loadSuite times the loading of a feed-forward block.
func loadSuite() measure.Suite {
	loaded := func(title string) process.Metric { return process.SpanTime(title, "loaded") }
	used := func(title string) process.Metric { return process.SpanTime(title, "to a row") }
	ahead := []measure.Target{measure.EachAtLeast(1)}
	return commandSuite(fmt.Sprintf("hf.LoadFeedForward of %v, against safetensors for PyTorch", layers.LlamaBlock),
		[]measure.Case{loadCase[ogive.BFloat16](), loadCase[float32]()},
		[]measure.Contender{loaded("ogive"), loaded("copied"), loaded("mapped"), used("ogive"), used("mapped"), process.PeakMemory("ogive"), process.PeakMemory("mapped")},
		measure.NewRatio("over copied", measure.Against(loaded("copied")), loaded("ogive"), ahead...),
		measure.NewRatio("to a row", measure.Against(used("mapped"), used("copied")), used("ogive"), ahead...))
}
