package main

import (
	"log"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/compute/shapes"
)

// With a parallelism of 0, the backend runs everything on the caller's goroutine.
// With an arena, it would copy each output to the heap.
var backend = sync.OnceValue(func() compute.Backend { return must(gobackend.New("parallelism=0,activation_arena=false")) })

// putBuffer returns a buffer to the backend's pool; Finalize would leave it to the garbage
// collector. It needs reflection, because the method is exported but its types are internal.
var putBuffer = sync.OnceValue(func() reflect.Value { return reflect.ValueOf(backend()).MethodByName("PutBuffer") })

var activations = map[string]compute.ActivationType{
	"gelu":      compute.ActivationGelu,
	"gelu_tanh": compute.ActivationGeluApproximate,
	"tanh":      compute.ActivationTanh,
	"sigmoid":   compute.ActivationSigmoid,
	"silu":      compute.ActivationSilu,
	"selu":      compute.ActivationSelu,
	"softplus":  compute.ActivationSoftplus,
	"hardswish": compute.ActivationHardSwish,
	"relu":      compute.ActivationRelu,
	"relu2":     compute.ActivationRelu2,
}

// A program is a compiled graph, with its inputs already in the backend's buffers.
type program struct {
	name       string
	executable compute.Executable
	inputs     []compute.Buffer
}

// run returns its output buffer to the pool, so that, like every contender, it allocates none.
func (p *program) run() { putBuffer().Call([]reflect.Value{reflect.ValueOf(p.execute())}) }

func (p *program) execute() compute.Buffer { return must(p.executable.Execute(p.inputs, nil, 0))[0] }

func (p *program) output() []float32 {
	p.run() // constant weights are packed by the first call
	result := p.execute()
	data := make([]float32, must(result.Shape()).Size())
	check(result.ToFlatData(data))
	check(result.Finalize())
	return data
}

type graph func(f compute.Function, inputs []compute.Value) (compute.Value, error)

func newProgram(name string, inputs []tensor, g graph) *program {
	p, builder := &program{name: name}, backend().Builder(name)
	f := builder.Main()
	var parameters []compute.Value
	for i, t := range inputs {
		parameters = append(parameters, must(f.Parameter("x"+strconv.Itoa(i), t.shape(), nil)))
		p.inputs = append(p.inputs, must(backend().BufferFromFlatData(0, t.data, t.shape())))
	}
	check(f.Return([]compute.Value{must(g(f, parameters))}, nil))
	p.executable = must(builder.Compile())
	return p
}

// compile returns each way that the backend has to compute a workload.
func compile(w *workload) []*program {
	switch w.Op {
	case "Linear":
		x, weight, bias := w.Inputs[0], w.Inputs[1], w.Inputs[2]
		return []*program{
			dense("FusedDense [out, in]", compute.DenseLayoutOutputsInput, x, weight, bias),
			dense("FusedDense [in, out]", compute.DenseLayoutInputOutputs, x, weight.transposed(), bias),
		}
	case "softmax":
		return []*program{newProgram("FusedSoftmax", w.Inputs, func(f compute.Function, in []compute.Value) (compute.Value, error) {
			return f.FusedSoftmax(in[0], w.Axis)
		})}
	}
	name, isBackward := strings.CutSuffix(w.Op, "_backward")
	kind, ok := activations[name]
	if !ok {
		log.Fatalf("GoMLX has no %s", name)
	}
	config, x := compute.ActivationConfig{Type: kind}, w.Inputs[len(w.Inputs)-1]
	forward := newProgram("FusedActivation", []tensor{x}, func(f compute.Function, in []compute.Value) (compute.Value, error) {
		return f.FusedActivation(in[0], config)
	})
	if isBackward {
		return backward(config, w.Inputs[0], x, tensor{x.Shape, forward.output()})
	}
	return []*program{forward}
}

func backward(config compute.ActivationConfig, dy, x, y tensor) []*program {
	ways := []*program{newProgram("from the input", []tensor{dy, x}, func(f compute.Function, in []compute.Value) (compute.Value, error) {
		return f.FusedActivationVJP(nil, in[1], in[0], config)
	})}
	if config.Type.VJPRequiresInput() {
		return ways
	}
	return append(ways, newProgram("from saved output", []tensor{dy, y}, func(f compute.Function, in []compute.Value) (compute.Value, error) {
		return f.FusedActivationVJP(in[1], nil, in[0], config)
	}))
}

// dense has constant weights, which the backend packs once.
func dense(name string, layout compute.DenseLayout, x, weight, bias tensor) *program {
	return newProgram(name, []tensor{x}, func(f compute.Function, in []compute.Value) (compute.Value, error) {
		w, b := must(f.Constant(weight.data, weight.Shape...)), must(f.Constant(bias.data, bias.Shape...))
		return f.FusedDense(in[0], w, b, compute.DenseConfig{WeightLayout: layout})
	})
}

func (t tensor) shape() shapes.Shape { return shapes.Make(dtypes.Float32, t.Shape...) }

func (t tensor) transposed() tensor {
	rows, columns := t.Shape[0], t.Shape[1]
	data := make([]float32, len(t.data))
	for i, v := range t.data {
		data[i%columns*rows+i/columns] = v
	}
	return tensor{[]int{columns, rows}, data}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
