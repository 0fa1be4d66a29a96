package parallel

import (
	"sync"
	"time"
)

// spares holds values that are not in use. It is not a sync.Pool, which would keep a value near the helper that left it last.
// It is not generic either, since every package that starts a job would compile it again for each type of job.
type spares struct {
	mutex  sync.Mutex
	values []any
}

// get returns a spare value, or nil.
func (s *spares) get() (value any) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if last := len(s.values) - 1; last >= 0 {
		value, s.values = s.values[last], s.values[:last]
	}
	return value
}

func (s *spares) put(value any) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.values = append(s.values, value)
}

// A box is a copy of a job on the heap, where helpers can reach it. Boxes are used again, so that Do need not allocate.
// spareBoxes has the spares for each type of box, by a nil pointer of that type.
var spareBoxes sync.Map

//go:noinline
func boxesLike(nilBox any) *spares {
	found, ok := spareBoxes.Load(nilBox)
	if !ok {
		found, _ = spareBoxes.LoadOrStore(nilBox, new(spares))
	}
	return found.(*spares)
}

// runBoxed is Do where helpers are worthwhile.
func runBoxed[J Job](j *J, n int, work time.Duration) {
	boxes := boxesLike((*J)(nil))
	box, ok := boxes.get().(*J)
	if !ok {
		box = new(J)
	}
	*box = *j
	share(any(box).(Job), n, work)
	*box = *new(J) // or it would keep the job's data alive
	boxes.put(box)
}
