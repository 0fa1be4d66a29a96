package nn

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"

	"github.com/ogive-go/ogive/internal/engine/memory"
)

// Sequential runs layers one after another.
type Sequential struct {
	layers []Layer
	widths []int       // of each layer's input, and of the last output; all 0 if any will do
	hidden [][]float32 // the outputs of the last Train, but for the last layer's
	spare  [2][]float32
}

// NewSequential returns a chain of at least one layer, whose widths must meet. A layer
// that has state can stand in it only once, since it remembers a single Train.
func NewSequential(layers ...Layer) *Sequential {
	if len(layers) == 0 {
		panic("ogive: a Sequential needs a layer")
	}
	checkDistinct(layers, map[Layer]bool{})
	s := &Sequential{layers: slices.Clone(layers), widths: make([]int, len(layers)+1), hidden: make([][]float32, len(layers)-1)}
	for i, layer := range layers {
		in, out := layer.Dims()
		switch before := s.widths[i]; {
		case in == 0:
			out = before
		case before == 0:
			copy(s.widths, slices.Repeat([]int{in}, i+1))
		case before != in:
			panic(fmt.Sprintf("ogive: layer %d takes rows of %d, but gets rows of %d", i, in, before))
		}
		s.widths[i+1] = out
	}
	return s
}

func checkDistinct(layers []Layer, seen map[Layer]bool) {
	for _, layer := range layers {
		if reflect.ValueOf(layer).Kind() != reflect.Pointer {
			continue
		}
		if seen[layer] {
			panic(fmt.Sprintf("ogive: the same %T stands twice in a Sequential", layer))
		}
		seen[layer] = true
		if inner, ok := layer.(*Sequential); ok {
			checkDistinct(inner.layers, seen)
		}
	}
}

// Layers returns the layers, in order.
func (s *Sequential) Layers() []Layer { return slices.Clone(s.layers) }

// Dims returns the widths of the input and the output.
func (s *Sequential) Dims() (in, out int) { return s.widths[0], s.widths[len(s.layers)] }

// width returns the width of layer i's input. Where any will do, an element is a row.
func (s *Sequential) width(i int) int { return max(s.widths[i], 1) }

// Forward runs each layer's Forward, on a bounded number of rows at a time.
func (s *Sequential) Forward(dst, x []float32) {
	const (
		groupSize = 1 << 18 // elements
		leastRows = 256     // for a product to pay for reading its weights
	)
	in, out, widest := s.width(0), s.width(len(s.layers)), max(slices.Max(s.widths), 1)
	rows := rowsOf(dst, x, in, out)
	group := min(max(groupSize/widest, leastRows), rows)
	buffer := memory.Borrow()
	spare := [2][]float32{memory.Take[float32](buffer, group*widest), memory.Take[float32](buffer, group*widest)}
	for first := 0; first < rows; first += group {
		n := min(group, rows-first)
		from := x[first*in:][:n*in]
		for i, layer := range s.layers {
			to := spare[i%2][:n*s.width(i+1)]
			if i == len(s.layers)-1 {
				to = dst[first*out:][:n*out]
			}
			layer.Forward(to, from)
			from = to
		}
	}
	buffer.Release()
}

// Train runs each layer's Train, and keeps every layer's input but x.
func (s *Sequential) Train(dst, x []float32, rng *rand.Rand) {
	last := len(s.hidden)
	rows := rowsOf(dst, x, s.width(0), s.width(last+1))
	for i, layer := range s.layers[:last] {
		s.hidden[i] = resized(s.hidden[i], rows*s.width(i+1))
		layer.Train(s.hidden[i], x, rng)
		x = s.hidden[i]
	}
	s.layers[last].Train(dst, x, rng)
}

// Backward runs each layer's Backward, from the last to the first.
func (s *Sequential) Backward(dx, dy, x []float32) {
	rows := rowsOf(dy, x, s.width(0), s.width(len(s.layers)))
	if dx != nil {
		sameRows(dx, x, s.width(0))
	}
	for i, input := range slices.Backward(s.hidden) {
		checkTrained(rows*s.width(i+1), len(input))
		s.spare[i%2] = resized(s.spare[i%2], len(input))
		s.layers[i+1].Backward(s.spare[i%2], dy, input)
		dy = s.spare[i%2]
	}
	s.layers[0].Backward(dx, dy, x)
}

// Parameters returns those of every layer, named as in PyTorch: "0.weight".
// It thaws each [Linear].
func (s *Sequential) Parameters() []Parameter {
	var all []Parameter
	for i, layer := range s.layers {
		for _, p := range layer.Parameters() {
			p.Name = strconv.Itoa(i) + "." + p.Name
			all = append(all, p)
		}
	}
	return all
}

// Freeze calls Freeze on the layers that have it, and lets go of what Train kept.
func (s *Sequential) Freeze() {
	clear(s.hidden)
	clear(s.spare[:])
	for _, layer := range s.layers {
		if l, ok := layer.(interface{ Freeze() }); ok {
			l.Freeze()
		}
	}
}
