package parallel

import (
	"reflect"
	"sync"
	"time"
)

// A box holds a copy of a job on the heap, where helpers can reach it. Boxes are used again, so that Do need not allocate.
type box[J Job] struct{ job J }

func (b *box[J]) Run(task int) { b.job.Run(task) }

// boxPools has a *sync.Pool for each type of job.
var boxPools sync.Map

// runBoxed is Do where helpers are worthwhile.
func runBoxed[J Job](j *J, n int, work time.Duration) {
	found, ok := boxPools.Load(reflect.TypeFor[J]())
	if !ok {
		found, _ = boxPools.LoadOrStore(reflect.TypeFor[J](), &sync.Pool{New: func() any { return new(box[J]) }})
	}
	pool := found.(*sync.Pool)
	b := pool.Get().(*box[J])
	b.job = *j
	share(b, n, work)
	*b = box[J]{} // or it would keep the job's data alive
	pool.Put(b)
}
