package search

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/ogive-go/ogive/internal/engine/parallel"
	"github.com/ogive-go/ogive/internal/experiment/search/folder"
)

// ErrShardDone means that a shard has trained all that it can without results that other shards have yet to give.
var ErrShardDone = errors.New("the shard has trained its share")

// A round is some trainings that do not depend on each other's results, most wanted first.
type round[T any] struct {
	name  string   // unique within a search
	keys  []string // of the trainings in the folder
	train func(i int) T
	// isValid tells a stored result from a damaged one.
	isValid func(i int, result T) bool
	// observe is told of each result, by one goroutine at a time. It may be nil.
	observe func(i int, result T)

	// With a budget, no training but the first essential ones starts after the share endsAt of it.
	endsAt    float64
	essential int
	unshared  bool // every shard needs the whole round, so none waits for another
}

// run returns the results of the round, from the folder or else by training. A budget may leave out the last ones.
// Where it did so is kept in the folder too, so that a search which resumes goes the same way.
func (r round[T]) run(ctx context.Context, s *Search) ([]T, error) {
	if err := s.folder.Refresh(); err != nil {
		return nil, err
	}
	count, wasCut := folder.Get(s.folder, "cut "+r.name, func(count int) bool { return s.Budget > 0 && count >= 0 })
	if !wasCut {
		count = len(r.keys)
	}
	results := make([]T, min(max(count, r.essential), len(r.keys)))
	load := func(i int) (ok bool) {
		results[i], ok = folder.Get(s.folder, r.keys[i], func(result T) bool { return r.isValid(i, result) })
		return ok
	}
	s.Progress.begin(r.name, len(results))
	var mine, others []int
	for i := range results {
		switch {
		case load(i):
			r.finished(s, i, results[i])
		case r.unshared || s.Shard.has(i):
			mine = append(mine, i)
		default:
			others = append(others, i)
		}
	}

	isLate := func(i int) bool {
		return s.Budget > 0 && !wasCut && i >= r.essential && s.folder.Clock() > time.Duration(r.endsAt*float64(s.Budget))
	}
	left, err := r.trainEach(ctx, s, mine, results, isLate)
	switch {
	case err != nil:
		return nil, err
	case len(left) > 0:
		return results[:left[0]], s.folder.Put("cut "+r.name, left[0])
	case len(others) > 0:
		if err := s.folder.Refresh(); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(others, func(i int) bool { return !load(i) }) {
			return nil, ErrShardDone
		}
	}
	return results, nil
}

func (r round[T]) finished(s *Search, i int, result T) {
	if s.Progress.advance(); r.observe != nil {
		r.observe(i, result)
	}
}

// trainEach starts the trainings of a queue in order, on every core, and returns those that it was too late for.
func (r round[T]) trainEach(ctx context.Context, s *Search, queue []int, results []T, isLate func(i int) bool) (left []int, err error) {
	var mu sync.Mutex // guards queue and err
	next := func() (i int, ok bool) {
		mu.Lock()
		defer mu.Unlock()
		if ok = len(queue) > 0 && err == nil && ctx.Err() == nil && !isLate(queue[0]); ok {
			i, queue = queue[0], queue[1:]
		}
		return i, ok
	}
	work := func(int) {
		for i, ok := next(); ok; i, ok = next() {
			result := r.train(i)
			if ctx.Err() != nil { // so it was not finished
				return
			}
			mu.Lock()
			if results[i] = result; err == nil {
				err = s.folder.Put(r.keys[i], result)
			}
			s.Progress.Trained.Add(1)
			r.finished(s, i, result)
			mu.Unlock()
		}
	}
	if workers := min(parallel.Threads(), len(queue), s.problem.MaxWorkers); workers <= 1 {
		work(0)
	} else {
		parallel.For(workers, time.Hour, work) // which tells the layers that the cores are taken
	}
	if err == nil {
		err = ctx.Err()
	}
	return queue, err
}
