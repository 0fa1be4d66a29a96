package reference

import (
	"testing"

	"github.com/ogive-go/ogive"
)

func TestEveryActivationHasAWrittenFormula(t *testing.T) {
	for _, name := range ogive.Names() {
		if f := FormulaOf(name); f.Value == "" || f.Derivative == "" {
			t.Errorf("%s has no written formula", name)
		}
	}
}
