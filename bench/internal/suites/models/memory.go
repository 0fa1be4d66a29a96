package models

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/process"
)

// The columns of memorySuite.
var (
	peakMemory    = process.PeakMemory("peak")
	weightsMemory = process.PeakMemory("weights")
	cacheMemory   = process.PeakMemory("keys and values")
	restOfPeak    = process.PeakMemory("peak less those")
)

func memorySuite() measure.Suite {
	s := measure.Suite{
		Name: "model-memory", Title: "The peak memory of a process that runs a model on texts of 8 to 512 tokens", Unit: measure.WholeProcess,
		Contenders: []measure.Contender{weightsMemory, peakMemory, cacheMemory, restOfPeak},
		Ratios:     []measure.Ratio{measure.NewRatio("over the weights", measure.Against(restOfPeak), weightsMemory, measure.EachUnder(1.15))},
	}
	for _, model := range []struct {
		shape
		texts int
	}{{miniLM, 64}, {bertBase, 16}, {qwen3, 6}} {
		for threads := range len(lineups()) {
			s.Cases = append(s.Cases, memoryCase(model.shape, model.texts, threads+1, "rising"), memoryCase(model.shape, model.texts, threads+1, "random"))
		}
	}
	return s
}

func memoryCase(s shape, texts, threads int, order string) measure.Case {
	const shortest, longest = 8, 512
	lengths := make([]string, texts)
	for i := range lengths {
		lengths[i] = fmt.Sprint(math.Round(shortest * math.Pow(longest/shortest, float64(i)/float64(texts-1))))
	}
	if order == "random" {
		rand.New(rand.NewPCG(1, 0)).Shuffle(texts, func(i, j int) { lengths[i], lengths[j] = lengths[j], lengths[i] })
	}
	label := fmt.Sprintf("%s on %d lengths in %s order, %s", s.name, texts, order, []string{"one thread", "two threads"}[threads-1])
	c := process.NewCase(label, func(f *process.Folder) error {
		return f.AddTimer("peak", "bench/internal/suites/models/texts", append([]string{s.folder(), strconv.Itoa(threads)}, lengths...)...)
	})
	run := c.Run
	c.Run = func(int) (map[string]measure.Result, error) {
		results, err := run(1) // the lowest of several peaks would flatter it
		if err != nil {
			return nil, err
		}
		file, err := os.Stat(filepath.Join(s.folder(), "model.safetensors"))
		check(err)
		cache := 0.0
		if s.modelType != "bert" {
			cache = float64(s.keysAndValues(longest)) / 1e6
		}
		results[weightsMemory.Name()] = measure.Result{Cost: float64(file.Size()) / 1e6}
		results[cacheMemory.Name()] = measure.Result{Cost: cache}
		results[restOfPeak.Name()] = measure.Result{Cost: results[peakMemory.Name()].Cost - cache}
		return results, nil
	}
	return c
}
