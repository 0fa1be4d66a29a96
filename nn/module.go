package nn

import (
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
)

// A Module keeps the tensors and the inner layers of a layer, as torch.nn.Module does.
// A struct that embeds one, and adds its parts in its constructor, gets Parameters and
// Freeze, and works with [Save], [Load] and [State]. It has to write only Dims, Forward,
// Train and Backward. The zero Module is empty.
type Module struct {
	tensors     []Tensor
	children    []child
	temporaries []*[]float32
	last        lastTrain
	draws       []*int // of each random layer in it, the count of its Trains
}

type child struct {
	prefix string // of the names of its tensors
	layer  Layer
}

// AddLayer adds an inner layer. Its tensors get name and a dot before their names, unless name is empty.
func (m *Module) AddLayer(name string, layer Layer) {
	if name != "" {
		name += "."
	}
	m.children = append(m.children, child{name, layer})
	if inner := moduleOf(layer); inner != nil {
		m.draws = append(m.draws, inner.draws...)
	}
}

// AddParameter adds a learned tensor, which starts at 0.
func (m *Module) AddParameter(name string, shape ...int) Parameter {
	t := newTensor(name, shape)
	t.Learned, t.grad = true, make([]float32, len(t.values))
	m.tensors = append(m.tensors, t)
	return m.parameter(t)
}

// AddBuffer adds a tensor that is saved but not learned, such as a running average. It starts at 0.
func (m *Module) AddBuffer(name string, shape ...int) []float32 {
	t := newTensor(name, shape)
	m.tensors = append(m.tensors, t)
	return t.values
}

// AddTemporaries names slices in which Train keeps values for Backward. Freeze sets them to nil.
func (m *Module) AddTemporaries(temporaries ...*[]float32) {
	m.temporaries = append(m.temporaries, temporaries...)
}

// addPerFeature adds a learned vector whose elements all start at initial.
func (m *Module) addPerFeature(name string, features int, initial float32) Parameter {
	checkRange("number of features", float64(features), 1, math.MaxInt32)
	p := m.AddParameter(name, features)
	for i := range p.Value {
		p.Value[i] = initial
	}
	return p
}

// addWeights adds a learned matrix. Layers with tied weights add the same one.
func (m *Module) addWeights(name string, w *weightMatrix, shape ...int) {
	m.tensors = append(m.tensors, Tensor{Name: name, Shape: shape, Learned: true, matrix: w})
}

// addCounter adds a whole number that is saved but not learned.
func (m *Module) addCounter(name string, counter *int64) {
	m.tensors = append(m.tensors, Tensor{Name: name, Shape: []int{}, counter: counter})
}

func (m *Module) replaceLayer(name string, layer Layer) {
	m.children[slices.IndexFunc(m.children, func(c child) bool { return c.prefix == name+"." })].layer = layer
}

func (m *Module) remove(name string) {
	m.tensors = slices.DeleteFunc(m.tensors, func(t Tensor) bool { return t.Name == name })
}

func newTensor(name string, shape []int) Tensor {
	if slices.ContainsFunc(shape, func(n int) bool { return n < 0 }) {
		panic(fmt.Sprintf("ogive: %s cannot have the shape %v", name, shape))
	}
	t := Tensor{Name: name, Shape: append([]int{}, shape...)}
	t.values = make([]float32, t.Len())
	return t
}

func (m *Module) parameter(t Tensor) Parameter {
	if t.matrix != nil {
		t.values, t.grad = t.matrix.lend()
	}
	return Parameter{Name: t.Name, Value: t.values, Grad: t.grad, Shape: slices.Clone(t.Shape), owner: m, localName: t.Name}
}

// Parameters returns what the layer and its inner layers learn, named as in PyTorch:
// "0.up.weight". Tied weights stand once. It may be called while Forward runs.
//
// It makes a float32 copy of packed weights, which lives as long as the caller keeps the
// slices. To count, read or save weights without that, use [CountParameters], [State] or [Save].
func (m *Module) Parameters() []Parameter {
	var all []Parameter
	for _, t := range m.tensors {
		if t.Learned {
			all = append(all, m.parameter(t))
		}
	}
	seen := map[*float32]bool{}
	for _, c := range m.children {
		for _, p := range c.layer.Parameters() {
			p.Name = c.prefix + p.Name
			all = append(all, p)
		}
	}
	return slices.DeleteFunc(all, func(p Parameter) (repeated bool) {
		if len(p.Value) > 0 {
			repeated, seen[&p.Value[0]] = seen[&p.Value[0]], true
		}
		return repeated
	})
}

// Freeze readies the layer and its inner layers for inference. It packs the weights, and
// lets go of their gradients and of all that Train kept. It may be called while Forward runs.
//
// Slices from Parameters stay valid. As long as the caller keeps one, its memory stays, and each
// Forward reads it to see if it has changed. To learn at once which of them the caller has
// dropped, the first Freeze after Parameters runs the garbage collector.
func (m *Module) Freeze() {
	// All matrices go first, so that one collection serves them all.
	var lent []*weightMatrix
	m.eachMatrix(func(w *weightMatrix) {
		if w.freeze() {
			lent = append(lent, w)
		}
	})
	if len(lent) > 0 {
		runtime.GC()
		for _, w := range lent {
			w.awaitReturn()
		}
	}

	// A layer that has not trained is only read here, so several goroutines may freeze it at once.
	if m.last.done {
		m.last.forget()
	}
	for _, temporary := range m.temporaries {
		if *temporary != nil {
			*temporary = nil
		}
	}
	for _, c := range m.children {
		if layer, ok := c.layer.(interface{ Freeze() }); ok {
			layer.Freeze()
		}
	}
}

func (m *Module) eachMatrix(visit func(*weightMatrix)) {
	m.eachModule(func(inner *Module) {
		for _, t := range inner.tensors {
			if t.matrix != nil {
				visit(t.matrix)
			}
		}
	})
}

// eachModule visits m and the modules of its inner layers, at any depth.
func (m *Module) eachModule(visit func(*Module)) {
	visit(m)
	for _, c := range m.children {
		if inner := moduleOf(c.layer); inner != nil {
			inner.eachModule(visit)
		}
	}
}

func (m *Module) module() *Module { return m }

// moduleOf returns the Module that describes layer, or nil. A type that has one only
// through a layer that it embeds may have more parameters than that Module knows.
func moduleOf(layer Layer) *Module {
	owner, ok := layer.(interface{ module() *Module })
	if !ok {
		return nil
	}
	if field, _ := structOf(layer).FieldByName("Module"); field.Anonymous && len(field.Index) == 1 || isBuiltIn(layer) {
		return owner.module()
	}
	return nil
}

// isBuiltIn reports whether layer's type is one of this package's own.
func isBuiltIn(layer Layer) bool {
	return structOf(layer).PkgPath() == reflect.TypeFor[Module]().PkgPath()
}

func structOf(layer Layer) reflect.Type {
	t := reflect.TypeOf(layer)
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}
