// Package trial finds out by experiment which activation suits a [Problem], or that none stands out.
// It knows nothing of the kind of data or of network.
//
// Each activation is an arm of the experiment. Every arm trains on the same splits, from the
// same random numbers and in the same batch order. Within a split, validation examples choose
// the learning rate, when to stop and which epoch to keep. The test examples are then scored once.
package trial

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ogive-go/ogive/internal/engine/parallel"
	"github.com/ogive-go/ogive/internal/experiment/metric"
)

// Progress counts what has been done, for another goroutine to watch.
type Progress struct {
	Runs   atomic.Int64 // a run is one arm on one split, at every learning rate that is tried
	Epochs atomic.Int64
	Steps  atomic.Int64 // counted in place of epochs, if the budget is in steps
}

type experiment struct {
	Config
	problem  *Problem
	progress *Progress
	// contenders is how many of the first arms may be the baseline, if it is the best of them on the test examples. Otherwise it is 0.
	contenders int

	unfinished sync.WaitGroup // jobs that have been sent

	mu      sync.Mutex       // guards what follows
	runs    [][]*run         // by arm and split; nil until it has finished
	guesses []metric.Outcome // by split
}

// Run makes the experiment, with settings that [Config.For] has completed.
//
// If ctx ends first, Run returns at once, with a result that is marked as interrupted and holds
// what had finished. Trainings that are under way stop by themselves after their current step.
func Run(ctx context.Context, p *Problem, c Config, progress *Progress) *Result {
	start := time.Now()
	e := &experiment{Config: c, problem: p, progress: progress, guesses: make([]metric.Outcome, c.Seeds)}
	for range c.Arms {
		e.runs = append(e.runs, make([]*run, c.Seeds))
	}
	jobs, done := make(chan job), make(chan struct{})
	go e.sendJobs(ctx, jobs)
	go func() {
		defer close(done)
		if workers := min(parallel.Threads(), len(c.Arms)*c.Seeds, p.MaxWorkers); workers <= 1 {
			e.work(ctx, jobs)
		} else {
			// Using For tells the layers that the cores are taken, so that they start no threads of their own.
			parallel.For(workers, time.Hour, func(int) { e.work(ctx, jobs) })
		}
	}()
	select {
	case <-done:
	case <-ctx.Done():
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	result := e.summarise()
	result.Seconds = time.Since(start).Seconds()
	return result
}

func (e *experiment) work(ctx context.Context, jobs <-chan job) {
	for j := range jobs {
		if r, err := e.runArm(ctx, e.Arms[j.arm], j.split); err == nil {
			e.mu.Lock()
			e.runs[j.arm][j.split.index], e.guesses[j.split.index] = r, j.split.guess
			e.mu.Unlock()
			e.progress.Runs.Add(1)
		}
		e.unfinished.Done()
	}
}

type job struct {
	arm   int
	split *drawnSplit
}

// A drawnSplit is a split, with how guessing does on it.
type drawnSplit struct {
	*Split
	index     int
	guess     metric.Outcome // on the test examples
	guessLoss float64        // on the validation examples
	recorded  []Batch        // all the batches of a training, or nil to encode each as it is needed
}

// sendJobs goes split by split, so that few splits are in memory and an interruption leaves whole ones.
func (e *experiment) sendJobs(ctx context.Context, jobs chan<- job) {
	defer close(jobs)
	for index := 0; index < e.Seeds && ctx.Err() == nil; index++ {
		s := e.problem.Split(index)
		drawn := &drawnSplit{Split: s, index: index, guess: e.guess(ctx, s, s.Test, s.TestParts), guessLoss: e.guess(ctx, s, s.Validation, nil).Loss}
		for arm := 0; arm < len(e.Arms) && ctx.Err() == nil; arm++ {
			e.unfinished.Add(1)
			jobs <- job{arm, drawn}
		}
		if e.problem.LargeSplits {
			e.unfinished.Wait()
			runtime.GC() // so that the next split reuses this one's memory
		}
	}
}
