package contract

import (
	"math"
	"strings"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/verify/fixtures"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

// The fixtures come from fixtures/formulas.py, which computes in float64.
func TestFormulasMatchPyTorchsAutograd(t *testing.T) {
	tensors := fixtures.Read(t, "testdata/formulas.safetensors")
	x, dy := tensors["x"], tensors["dy"]
	testkit.ForEachISA(t, func(t *testing.T) {
		formulas := 0
		for name := range tensors {
			text, ok := strings.CutSuffix(name, " | y")
			if !ok {
				continue
			}
			formulas++
			check := func(what string, got []float32) {
				for i, want := range tensors[text+" | "+what] {
					if !(math.Abs(float64(got[i]-want)) <= 4e-6*(1+math.Abs(float64(want)))) {
						t.Errorf("%s: %s[%d] is %v, want %v", text, what, i, got[i], want)
					}
				}
			}
			f, y, dx := ogive.MustParse(text), make([]float32, len(x)), make([]float32, len(x))
			ogive.Forward(f, y, x)
			ogive.Backward(f, dx, dy, x)
			check("y", y)
			check("dx", dx)

			if strings.Contains(text, "; learn") {
				learned, gradients := f.Learned(), make([]float32, 2)
				values := [][]float32{{float32(learned[0].Value)}, {float32(learned[1].Value)}}
				engine.ForwardLearned(engine.Func(f), y, x, values)
				engine.BackwardLearned(engine.Func(f), dx, dy, x, values, [][]float32{gradients[:1], gradients[1:]})
				check("y", y)
				check("dx", dx)
				check("gradients", gradients)
			}
		}
		if formulas < 40 {
			t.Errorf("the file has only %d formulas", formulas)
		}
	})
}
