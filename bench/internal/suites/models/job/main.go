// Job is ogive's side of the model suites that measure whole processes. Its peers are in
// bench/peers/peer_model_jobs.py and peer_commands.py. It prints the milliseconds of its spans as JSON.
//
// Usage:
//
//	job texts DIR THREADS LENGTH...     run a model on texts of these lengths, one at a time
//	job load DIR OUT.npy                load a model, and encode the ids 0 to 15
//	job state FILE LAYERS WIDTH OUT.npy load a chain of Linear layers, run it on a row of ones, and save it
package main

import (
	"encoding/json"
	"errors"
	"log"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/ogive-go/ogive/hf"
	"github.com/ogive-go/ogive/internal/file/npy"
	"github.com/ogive-go/ogive/nn"
)

var spans = map[string]float64{}

func note(span string, start time.Time) { spans[span] = time.Since(start).Seconds() * 1e3 }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func numbers(args []string) (all []int) {
	for _, arg := range args {
		n, err := strconv.Atoi(arg)
		check(err)
		all = append(all, n)
	}
	return all
}

func main() {
	switch args := os.Args[1:]; {
	case len(args) > 3 && args[0] == "texts":
		runtime.GOMAXPROCS(numbers(args[2:3])[0])
		runTexts(args[1], numbers(args[3:]))
	case len(args) == 3 && args[0] == "load":
		write(args[2], load(args[1]))
	case len(args) == 5 && args[0] == "state":
		sizes := numbers(args[2:4])
		write(args[4], loadAndSave(args[1], sizes[0], sizes[1]))
	default:
		log.Fatal("usage: job texts|load|state ARGUMENTS")
	}
	check(json.NewEncoder(os.Stdout).Encode(map[string]any{"spans": spans}))
}

// runTexts encodes each text or, with a decoder, takes it as a prompt.
func runTexts(dir string, lengths []int) {
	model, err := hf.Load(dir)
	check(err)
	ids := make([]int, slices.Max(lengths))
	if !model.CanDecode() {
		hidden := make([]float32, len(ids)*model.Dim())
		for _, length := range lengths {
			check(model.Encode(hidden[:length*model.Dim()], ids[:length]))
		}
		return
	}
	decoder, err := model.NewDecoder()
	check(err)
	logits := make([]float32, model.Vocabulary())
	for _, length := range lengths {
		decoder.Reset()
		check(decoder.Next(logits, ids[:length]...))
	}
}

func load(dir string) []float32 {
	ids := make([]int, 16)
	for i := range ids {
		ids[i] = i
	}
	start := time.Now()
	model, err := hf.Load(dir)
	check(err)
	note("loaded", start)
	hidden := make([]float32, len(ids)*model.Dim())
	check(model.Encode(hidden, ids))
	note("to a result", start)
	return hidden
}

func loadAndSave(path string, layers, width int) []float32 {
	var all []nn.Layer
	for range layers {
		all = append(all, nn.NewLinear(width, width, func([]float32, int, int, *rand.Rand) {}, nil))
	}
	chain, row := nn.NewSequential(all...), slices.Repeat([]float32{1}, width)
	start := time.Now()
	check(nn.Load(path, chain))
	note("loaded", start)
	chain.Forward(row, row)
	note("to a result", start)

	const copyPath = "saved.safetensors"
	start = time.Now()
	check(nn.Save(copyPath, chain))
	note("saved", start)
	check(os.Remove(copyPath))
	return row
}

func write(path string, values []float32) {
	file, err := os.Create(path)
	check(err)
	array, err := npy.Create(file, npy.Header{ItemSize: 4, Shape: []int64{int64(len(values))}})
	check(err)
	check(errors.Join(npy.Write(array, values, 0), array.Close()))
}
