package activations

import (
	"math"
	"slices"
	"testing"

	"github.com/ogive-go/ogive/bench/internal/tensor"
)

func TestCheckRejectsWrongOutput(t *testing.T) {
	outputOf := func(function string) tensor.Tensor {
		w := Forward[float32](function, InL2).Build(InL2)
		w.Run()
		return w.Output
	}
	gelu := outputOf("gelu")
	want := slices.Clone(gelu.Bytes)
	if err := gelu.Check(want); err != nil {
		t.Errorf("equal outputs: %v", err)
	}
	if outputOf("gelu_tanh").Check(want) == nil {
		t.Error("gelu_tanh passed for gelu")
	}
	tensor.View[float32](gelu.Bytes)[tensor.Elements(InL2)-1] = float32(math.NaN())
	if gelu.Check(want) == nil {
		t.Error("a NaN in the last element passed")
	}
}
