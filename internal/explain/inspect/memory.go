package inspect

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/ogive-go/ogive/hf"
	"github.com/ogive-go/ogive/internal/engine/headroom"
)

// load is hf.Load, for a model that fits in memory.
func load(dir string) (*hf.Model, error) {
	size, err := hf.Size(dir)
	if err != nil {
		return nil, err
	}
	if err := headroom.Check("the model", float64(size)); err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return hf.Load(dir)
}

// checkMemory returns an error unless there is the memory to measure the model on the texts.
func checkMemory(model *hf.Model, texts [][]int) error {
	const (
		floatSize    = 4
		bytesPerUnit = 64 // in a meter
		bytesPerID   = 32 // for the next ids and the likeliest ones
	)
	longest := len(slices.MaxFunc(texts, func(a, b []int) int { return len(a) - len(b) }))
	meters := float64(model.Layers()) * (float64(unsafe.Sizeof(distribution{})) + bytesPerUnit*float64(model.FeedForward(0).Hidden()))
	outputs := float64(max(longest, batchTokens))*(2*floatSize*float64(model.Dim())+bytesPerID) + floatSize*float64(logitRows(model)*model.Vocabulary())
	job := fmt.Sprintf("measuring %s on a text of %s", counted(model.Layers(), "layer"), counted(longest, "token"))
	return headroom.Check(job, meters+outputs+float64(model.WorkingSize(longest)))
}
