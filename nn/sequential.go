package nn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"

	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// Sequential runs layers one after another. Their tensors are named as in PyTorch: "0.weight".
type Sequential struct {
	Module
	layers    []Layer
	steps     []Layer     // what it runs: the layers, with some neighbours fused into one
	shapes    []rowShape  // of each step's input, and of the last output
	groupRows int         // the most that Forward takes through the layers at once
	widest    int         // of the rows between the steps
	hidden    [][]float32 // what each step but the last gave in the last Train
}

// A rowShape describes one example. If any width will do, it is 0.
type rowShape struct{ width, positions int }

// NewSequential returns a chain of at least one layer, in which each takes the width that the one
// before it gives. Next to a [Positional] layer, a plain one may instead take the features of
// one token or pixel, and then works on each of them.
//
// A layer that has state can stand in it only once, since it remembers a single Train.
func NewSequential(layers ...Layer) *Sequential {
	if len(layers) == 0 {
		panic("ogive: a Sequential needs a layer")
	}
	checkDistinct(layers, map[Layer]bool{})
	checkImageShapes(layers)
	s := &Sequential{layers: slices.Clone(layers)}
	s.steps, s.shapes = fuse(layers, inferShapes(layers))
	s.hidden = make([][]float32, len(s.steps)-1)
	for i, layer := range layers {
		s.AddLayer(strconv.Itoa(i), layer)
	}
	for i := range s.hidden {
		s.AddTemporaries(&s.hidden[i])
	}
	s.chooseGroupRows()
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
		switch inner := layer.(type) {
		case *Sequential:
			checkDistinct(inner.layers, seen)
		case *Residual:
			checkDistinct(inner.body.layers, seen)
		}
	}
}

// inferShapes returns the shape of each layer's input, and of the last output.
func inferShapes(layers []Layer) []rowShape {
	shapes := []rowShape{{0, 1}}
	plainSoFar := true
	for i, layer := range layers {
		var in, out rowShape
		in.width, out.width = layer.Dims()
		in.positions, out.positions = positionsOf(layer)
		plain := in.positions == 1 && out.positions == 1

		switch given := shapes[i]; {
		case in.width == 0:
			out = given
		case given.width == 0: // the first layer that has a width
			copy(shapes, slices.Repeat([]rowShape{in}, len(shapes)))
		case given == in, given.width == in.width && min(given.positions, in.positions) == 1:
		case plain && given.width == in.width*given.positions: // it works on each position
			out = rowShape{out.width * given.positions, given.positions}
		case plainSoFar && given.width*in.positions == in.width: // so did all the layers before it
			for k := range shapes {
				shapes[k] = rowShape{shapes[k].width * in.positions, in.positions}
			}
		default:
			panic(fmt.Sprintf("ogive: layer %d takes %v, but gets %v", i, in, given))
		}
		shapes, plainSoFar = append(shapes, out), plainSoFar && plain
	}
	return shapes
}

func (s rowShape) String() string {
	if s.positions == 1 {
		return fmt.Sprintf("rows of %d", s.width)
	}
	return fmt.Sprintf("rows of %d positions with %d features each", s.positions, s.width/s.positions)
}

func (s *Sequential) chooseGroupRows() {
	const (
		groupSize      = 1 << 18 // elements
		leastPositions = 256     // rows of a matrix product, for it to pay for reading its weights
	)
	positions := 1
	for i, shape := range s.shapes {
		if positions = max(positions, shape.positions); 0 < i && i < len(s.steps) {
			s.widest = max(s.widest, s.width(i))
		}
	}
	s.groupRows = max(groupSize/max(s.widest, s.width(0)), intmath.CeilDiv(leastPositions, positions))
	if s.shapes[0].width == 0 && !isElementwise(s) {
		s.groupRows = math.MaxInt // nothing says where an example ends, so no cut is safe
	}
}

// isElementwise reports whether a layer that takes any width is known to treat each element alone.
func isElementwise(layer Layer) bool {
	if !isBuiltIn(layer) {
		return false
	}
	m := moduleOf(layer)
	return m == nil || !slices.ContainsFunc(m.children, func(c child) bool { return !isElementwise(c.layer) })
}

// Layers returns the layers, in order.
func (s *Sequential) Layers() []Layer { return slices.Clone(s.layers) }

// Dims returns the widths of a whole example of input and of output.
func (s *Sequential) Dims() (in, out int) { return s.shapes[0].width, s.shapes[len(s.steps)].width }

// Positions returns the number of tokens or pixels in an example of input and of output.
func (s *Sequential) Positions() (in, out int) {
	return s.shapes[0].positions, s.shapes[len(s.steps)].positions
}

// width returns the width of step i's input. Where any will do, an element is a row.
func (s *Sequential) width(i int) int { return max(s.shapes[i].width, 1) }

// Forward runs each layer's Forward, on a bounded number of whole examples at a time.
func (s *Sequential) Forward(dst, x []float32) {
	in, out := s.width(0), s.width(len(s.steps))
	rows := rowsOf(dst, x, in, out)
	group := min(s.groupRows, rows)
	scratch := memory.Borrow()
	buffers := [2][]float32{memory.Take[float32](scratch, group*s.widest), memory.Take[float32](scratch, group*s.widest)}
	for first := 0; first < rows; first += group {
		n := min(group, rows-first)
		from := x[first*in:][:n*in]
		for i, layer := range s.steps {
			to := dst[first*out:][:n*out]
			if i < len(s.steps)-1 {
				to = buffers[i%2][:n*s.width(i+1)]
			}
			layer.Forward(to, from)
			from = to
		}
	}
	scratch.Release()
}

// Train runs each layer's Train, and keeps every layer's input but x.
func (s *Sequential) Train(dst, x []float32, rng *rand.Rand) {
	last := len(s.hidden)
	rows := rowsOf(dst, x, s.width(0), s.width(last+1))
	x = s.BeginTrain(dst, x)
	for i, layer := range s.steps[:last] {
		size := rows * s.width(i+1)
		if cap(s.hidden[i]) < size {
			s.hidden[i] = memory.MakeHuge[float32](size) // every step of training goes through them all
		}
		s.hidden[i] = s.hidden[i][:size]
		trainOnKeptInput(layer, s.hidden[i], x, rng)
		x = s.hidden[i]
	}
	trainOnKeptInput(s.steps[last], dst, x, rng)
}

// trainOnKeptInput is layer.Train for an x that Backward will get intact, so that no norm needs a copy.
func trainOnKeptInput(layer Layer, dst, x []float32, rng *rand.Rand) {
	switch l := layer.(type) {
	case *LayerNorm:
		l.train(dst, x, false)
	case *BatchNorm:
		l.train(dst, x, false)
	default:
		l.Train(dst, x, rng)
	}
}

// Backward runs each layer's Backward, from the last to the first.
func (s *Sequential) Backward(dx, dy, x []float32) {
	rows := checkGradients(dx, dy, x, s.width(0), s.width(len(s.steps)))
	x = s.BeginBackward(x)
	scratch := memory.Borrow()
	buffers := [2][]float32{memory.Take[float32](scratch, rows*s.widest), memory.Take[float32](scratch, rows*s.widest)}
	for i, input := range slices.Backward(s.hidden) {
		// buffers[0] holds dy, unless that is the caller's. Working in place there saves a trip to memory.
		if _, fused := s.steps[i+1].(*normBlock); !fused || len(dy) != len(input) || i == len(s.hidden)-1 {
			buffers[0], buffers[1] = buffers[1], buffers[0]
		}
		dinput := buffers[0][:len(input)]
		s.steps[i+1].Backward(dinput, dy, input)
		dy = dinput
	}
	s.steps[0].Backward(dx, dy, x)
	scratch.Release()
}
