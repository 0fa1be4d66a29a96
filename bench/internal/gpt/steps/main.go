// Steps trains a decoder on random text, as a process of its own whose peak memory bench reads.
package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/ogive-go/ogive/bench/internal/gpt"
)

func main() {
	layers, dim, steps := flag.Int("layers", 4, "blocks"), flag.Int("dim", 128, "features of a token"), flag.Int("steps", 50, "training steps")
	flag.Parse()
	rng := rand.New(rand.NewPCG(1, 0))
	texts := make([]float32, *steps*gpt.Batch*(gpt.Length+1))
	for i := range texts {
		texts[i] = float32(gpt.RandomID(rng))
	}
	model, start := gpt.New(gpt.Shape{Layers: *layers, Dim: *dim}, rng), time.Now()
	model.Fit(make([]float32, *steps), texts)
	fmt.Printf(`{"spans": {"training": %g}}`+"\n", time.Since(start).Seconds()*1e3)
}
