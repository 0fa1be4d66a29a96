// Package trial finds out by experiment which activation suits a table, or that none stands out.
//
// Every arm trains on the same splits, from the same random numbers and in the same
// batch order. Within a split, validation rows choose the learning rate and the
// epoch, and the test rows are then scored once.
package trial

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/ogive-go/ogive/internal/engine/parallel"
	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/network"
)

// Progress counts what has been done, for another goroutine to watch.
type Progress struct {
	Runs   atomic.Int64 // each an arm on a split
	Epochs atomic.Int64
}

type experiment struct {
	Config
	data     *dataset.Data
	shape    network.Shape
	progress *Progress
	runs     [][]*run  // by arm and split; nil until it has finished
	guesses  []outcome // by split
}

// Run makes the experiment, with settings that [Config.For] has completed. If ctx ends
// first, the result is marked as interrupted and holds what had finished.
func Run(ctx context.Context, data *dataset.Data, c Config, progress *Progress) *Result {
	start := time.Now()
	e := &experiment{Config: c, data: data, shape: c.shape(data), progress: progress, guesses: make([]outcome, c.Seeds)}
	for range c.Arms {
		e.runs = append(e.runs, make([]*run, c.Seeds))
	}
	jobs := make(chan job)
	go e.offer(ctx, jobs)
	work := func(int) {
		for j := range jobs {
			if r, err := e.runArm(ctx, c.Arms[j.arm], j.split); err == nil {
				e.runs[j.arm][j.split.index] = r
				progress.Runs.Add(1)
			}
		}
	}
	if n := e.workers(); n == 1 {
		work(0)
	} else {
		// Through For, so that the layers know that the cores are taken, and start no threads.
		parallel.For(n, time.Hour, work)
	}
	result := e.summarise()
	result.Seconds = time.Since(start).Seconds()
	return result
}

type job struct {
	arm   int
	split *split
}

// offer goes split by split, so that few are in memory and an interruption leaves whole ones.
func (e *experiment) offer(ctx context.Context, jobs chan<- job) {
	defer close(jobs)
	splitter := newSplitter(e.data, e.Seed)
	for index := 0; index < e.Seeds && ctx.Err() == nil; index++ {
		s := splitter.draw(index)
		e.guesses[index] = e.guess(s)
		for arm := 0; arm < len(e.Arms) && ctx.Err() == nil; arm++ {
			jobs <- job{arm, s}
		}
	}
}

// workers returns how many networks train side by side: one to a core, unless they are huge.
func (e *experiment) workers() int {
	return min(runtime.GOMAXPROCS(0), len(e.Arms)*e.Seeds, int(max(MaxWeights/e.shape.Weights(), 1)))
}
