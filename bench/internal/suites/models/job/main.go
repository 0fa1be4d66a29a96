// Job is ogive's side of the tables of loading and saving. Its peers are in
// bench/peers/peer_model_jobs.py and peer_commands.py. It prints the milliseconds of its spans as JSON.
//
// Usage:
//
//	job load DIR OUT.npy                load a model, and encode the ids 0 to 15
//	job state FILE LAYERS WIDTH OUT.npy load a chain of Linear layers, run it on a row of ones, and save it
package main

import (
	"encoding/json"
	"errors"
	"log"
	"math/rand/v2"
	"os"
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

func number(arg string) int {
	n, err := strconv.Atoi(arg)
	check(err)
	return n
}

func main() {
	switch args := os.Args[1:]; {
	case len(args) == 3 && args[0] == "load":
		write(args[2], load(args[1]))
	case len(args) == 5 && args[0] == "state":
		write(args[4], loadAndSave(args[1], number(args[2]), number(args[3])))
	default:
		log.Fatal("usage: job load|state ARGUMENTS")
	}
	check(json.NewEncoder(os.Stdout).Encode(map[string]any{"spans": spans}))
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
