package parallel

import (
	"reflect"
	"sync"
	"time"
)

// A box holds a copy of a job on the heap, where helpers can reach it. Boxes are used again, so that Do need not allocate.
type box[J Job] struct{ job J }

func (b *box[J]) Run(task int) { b.job.Run(task) }

// spares holds values that are not in use. It is not a sync.Pool, which allocates after every
// garbage collection, and would keep a value near the helper that left it last.
type spares[T any] struct {
	sync.Mutex
	values []*T
}

// get returns a spare value, or a new one.
func (s *spares[T]) get() (value *T) {
	s.Lock()
	if last := len(s.values) - 1; last >= 0 {
		value, s.values = s.values[last], s.values[:last]
	} else {
		value = new(T)
	}
	s.Unlock()
	return value
}

func (s *spares[T]) put(value *T) {
	s.Lock()
	s.values = append(s.values, value)
	s.Unlock()
}

// spareBoxes has the spares for each type of job.
var spareBoxes sync.Map

func boxesFor[J Job]() *spares[box[J]] {
	found, ok := spareBoxes.Load(reflect.TypeFor[J]())
	if !ok {
		found, _ = spareBoxes.LoadOrStore(reflect.TypeFor[J](), new(spares[box[J]]))
	}
	return found.(*spares[box[J]])
}

// runBoxed is Do where helpers are worthwhile.
func runBoxed[J Job](j *J, n int, work time.Duration) {
	boxes := boxesFor[J]()
	b := boxes.get()
	b.job = *j
	share(b, n, work)
	*b = box[J]{} // or it would keep the job's data alive
	boxes.put(b)
}
