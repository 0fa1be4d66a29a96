// Steps trains a convolutional network on one batch of noise, as a process of its own whose peak memory bench reads.
package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/ogive-go/ogive/bench/internal/cnn"
)

func main() {
	steps := flag.Int("steps", 50, "training steps")
	flag.Parse()
	rng, images := rand.New(rand.NewPCG(1, 0)), make([]float32, cnn.Batch*cnn.Side*cnn.Side)
	for i := range images {
		images[i] = float32(rng.NormFloat64())
	}
	model, start := cnn.New(rng), time.Now()
	model.Fit(make([]float32, *steps), images)
	fmt.Printf(`{"spans": {"training": %g}}`+"\n", time.Since(start).Seconds()*1e3)
}
