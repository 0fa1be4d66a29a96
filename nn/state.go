package nn

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/ogive-go/ogive/internal/file/safetensors"
)

// A Tensor is an entry of a layer's [State].
type Tensor struct {
	Name    string
	Shape   []int
	Learned bool // it is a parameter, and not a running statistic

	// It lies in one of these.
	values  []float32
	matrix  *weightMatrix
	counter *int64

	grad     []float32 // of values, if they are learned
	anyShape bool      // its layer did not give it one
}

// State returns all that a layer's outputs depend on, with the names and shapes of PyTorch's
// state_dict: the parameters, and the running statistics that Parameters leaves out. Tied
// weights stand under each of their names. It copies nothing, and may be called while Forward runs.
func State(layer Layer) []Tensor { return appendState(nil, "", layer) }

func appendState(state []Tensor, prefix string, layer Layer) []Tensor {
	m := moduleOf(layer)
	if m == nil {
		return appendParameters(state, prefix, layer.Parameters())
	}
	for _, t := range m.tensors {
		state = append(state, t.within(prefix))
	}
	for _, c := range m.children {
		state = appendState(state, prefix+c.prefix, c.layer)
	}
	return state
}

// appendParameters appends the state of a layer that has no Module: its parameters, and
// the other tensors of the modules that those come from.
func appendParameters(state []Tensor, prefix string, parameters []Parameter) []Tensor {
	lastOf := map[*Module]int{}
	for i, p := range parameters {
		lastOf[p.owner] = i
	}
	for i, p := range parameters {
		t := Tensor{Name: p.Name, Shape: p.Shape, Learned: true, values: p.Value}
		if p.Shape == nil || t.Len() != len(p.Value) {
			t.Shape, t.anyShape = []int{len(p.Value)}, true
		}
		state = append(state, t.within(prefix))

		if p.owner == nil || i < lastOf[p.owner] {
			continue
		}
		ownerPrefix, ok := strings.CutSuffix(p.Name, p.localName)
		if !ok {
			ownerPrefix = p.Name + "."
		}
		for _, t := range p.owner.tensors {
			if !t.Learned {
				state = append(state, t.within(prefix+ownerPrefix))
			}
		}
	}
	return state
}

// within returns t as its container names it.
func (t Tensor) within(prefix string) Tensor {
	t.Name, t.Shape = prefix+t.Name, slices.Clone(t.Shape)
	return t
}

// CountParameters returns the number of values that a layer learns. Tied weights count once.
func CountParameters(layer Layer) (count int64) {
	seen := map[any]bool{}
	for _, t := range State(layer) {
		if t.Learned && !seen[t.identity()] {
			seen[t.identity()] = true
			count += int64(t.Len())
		}
	}
	return count
}

// identity is equal for tensors that are tied.
func (t Tensor) identity() any {
	type storage struct {
		first   *float32
		length  int
		matrix  *weightMatrix
		counter *int64
	}
	return storage{unsafe.SliceData(t.values), len(t.values), t.matrix, t.counter}
}

// Len returns the number of elements.
func (t Tensor) Len() int {
	n := 1
	for _, size := range t.Shape {
		n *= size
	}
	return n
}

// Read copies the elements to dst, which must have room for exactly [Tensor.Len].
// Packed weights stay as they are. It may be called while Forward runs.
func (t Tensor) Read(dst []float32) {
	t.checkLength(len(dst))
	switch {
	case t.matrix != nil:
		t.matrix.current().readRows(dst, 0, t.matrix.in)
	case t.counter != nil:
		dst[0] = float32(*t.counter)
	default:
		copy(dst, t.values)
	}
}

// Write replaces the elements, in a layer that is frozen or not. No other goroutine may use the layer meanwhile.
func (t Tensor) Write(values []float32) {
	t.checkLength(len(values))
	t.write(values, safetensors.Float32)
}

// write is Write for values that were widened from dtype.
func (t Tensor) write(values []float32, dtype string) {
	switch {
	case t.matrix != nil:
		t.matrix.write(values, dtype)
	case t.counter != nil:
		*t.counter = int64(values[0])
	default:
		copy(t.values, values)
	}
}

func (t Tensor) checkLength(n int) {
	if n != t.Len() {
		panic(fmt.Sprintf("ogive: %s has %d elements, not %d", t.Name, t.Len(), n))
	}
}
