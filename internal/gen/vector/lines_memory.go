package vector

import "github.com/ogive-go/ogive/internal/gen/decl"

// What a pass over lines does for the sake of the caches. None of it changes a result.

// How many bytes ahead to prefetch.
const rowsAhead, columnsAhead = 8192, 256

// farStride is the bytes between rows from which columns defeat the hardware's prefetcher.
const farStride = 4096

// prefetchRows fetches everything if the data is large. Otherwise only a pass that
// computes does, and only the rows on which the next, lighter passes would wait.
func (w *passWriter) prefetchRows(group []line, s step) {
	m, ok := w.Machine.(Streamer)
	if !ok {
		return
	}
	fetch := func(large bool, how func(Access)) {
		w.skippable(func(end string) {
			m.JumpIf(w.Argument("large"), !large, end)
			for _, l := range group {
				for k := range s.vectors {
					w.cursors.prefetch(how, place{step: s, elements: k * w.Lanes, index: l.origin.index}, rowsAhead, large)
				}
			}
		})
	}
	fetch(true, m.PrefetchFar)
	if !w.light {
		fetch(false, w.Prefetch)
	}
}

func (w *passWriter) prefetchColumns(group []line) {
	m, ok := w.Machine.(Streamer)
	if !ok {
		return
	}
	w.skippable(func(end string) {
		w.JumpIfLess(w.stride, farStride, end)
		for _, l := range group {
			w.cursors.prefetch(m.PrefetchFar, l.origin, columnsAhead, true)
		}
	})
}

// unlessLarge writes body, which may be skipped if the data is large.
func (w *passWriter) unlessLarge(body func()) {
	w.skippable(func(end string) {
		if m, ok := w.Machine.(Streamer); ok {
			m.JumpIf(w.Argument("large"), true, end)
		}
		body()
	})
}

// align takes the start of a long row separately, so that no store of the rest straddles two
// cache lines. A pass with a reduction cannot, since the order of its terms would follow the address.
func (w *passWriter) align(row []line) {
	m, ok := w.Machine.(Streamer)
	if !ok || w.kernel.Layout != decl.LongRows || len(w.kernel.Reductions) > 0 {
		return
	}
	head, size := w.NewReg(), w.kernel.Format.Size()
	m.ElementsToBoundary(head, w.cursors[0].reg, size, w.Lanes)
	w.skippable(func(end string) {
		w.JumpIfLess(head, 1, end)
		w.Comment("The elements before the output's first aligned vector.")
		w.visit(row, step{vectors: 1, mode: Masked, active: active(head)})
		w.Subtract(w.count, head)
		w.ShiftLeft(head, log2(size))
		w.cursors.advanceBy(w.Function, head)
	})
}
