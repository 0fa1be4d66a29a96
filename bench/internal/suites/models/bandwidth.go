package models

import (
	"bytes"
	"slices"
	"sync"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/tensor"
	"github.com/ogive-go/ogive/bench/internal/turn"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// plainRead is the machine's limit as a contender: it only reads as many bytes as a case's shape says, from huge pages.
type plainRead struct {
	title   string
	threads int
}

// readBuffer is shared by the contenders on a case.
var readBuffer []byte

func (p plainRead) Name() string { return p.title }

func (p plainRead) Ways(t *measure.LoadedCase) ([]measure.Way, error) {
	if size := t.Shape[0]; len(readBuffer) != size {
		readBuffer = memory.MakeHuge[byte](size)
		readBuffer[0] = 0x3f // as four bytes it is an ordinary float32, and memory that was never written is not really read
		for filled := 1; filled < size; filled *= 2 {
			copy(readBuffer[filled:], readBuffer[:filled])
		}
		t.Cleanup(func() error { readBuffer = nil; return nil })
	}
	way := func(name string, read func([]byte)) measure.Way {
		return measure.Way{Name: name, Time: func() (float64, error) {
			return turn.Best(turn.Repeat(func() {
				var readers sync.WaitGroup
				for part := range slices.Chunk(readBuffer, len(readBuffer)/p.threads) {
					readers.Go(func() { read(part) })
				}
				readers.Wait()
			})), nil
		}}
	}
	return []measure.Way{
		way("bytes.IndexByte", func(part []byte) { _ = bytes.IndexByte(part, 0) }),
		way("sum of squares", func(part []byte) { engine.SumOfSquares(tensor.View[float32](part)) }),
	}, nil
}
