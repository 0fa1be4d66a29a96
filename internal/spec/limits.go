package spec

import (
	"math"

	"github.com/ogive-go/ogive/internal/spec/expr"
)

// The limits of a formula. They apply to it as it is typed, and again with its
// definitions and named formulas written out.
const (
	MaxFormulaLen = 2048 // bytes
	MaxDepth      = 64   // operations or parentheses, one inside another
	MaxOperations = 256
	MaxLearned    = 16 // learned parameters
)

const errTooLong = syntaxError("a formula may be at most 2048 bytes long, as typed and with its definitions written out")

// facts are what the parser keeps of a node, to check limits without walking the tree again.
type facts struct {
	operations, depth int
	value             float64 // with each learned parameter at its initial value
	hasValue          bool    // the node uses neither x nor the catalogue
	usesX             bool
}

func (t *tree) factsOf(n *expr.Node) facts {
	switch n.Op {
	case expr.Input:
		return facts{usesX: true}
	case expr.Number:
		return facts{value: n.Value, hasValue: true}
	case expr.Learned:
		return facts{value: t.learned[n.Index].Value, hasValue: true}
	}
	return t.facts[n]
}

// continuesChain reports whether n adds a term to a sum or a factor to a product, which makes that longer but no deeper.
func continuesChain(n *expr.Node) bool {
	isSum := func(n *expr.Node) bool { return n.Op == expr.Add || n.Op == expr.Sub }
	isProduct := func(n *expr.Node) bool { return n.Op == expr.Mul || n.Op == expr.Div }
	return isSum(n) && isSum(n.Args[0]) || isProduct(n) && isProduct(n.Args[0])
}

// checked returns the new operation n, unless it passes a limit or is sure to be infinite or NaN.
func (p *parser) checked(at token, n *expr.Node) *expr.Node {
	f := facts{operations: 1, hasValue: n.Op != expr.Activation}
	var values [3]float64
	for i, arg := range n.Args {
		of := p.factsOf(arg)
		if i > 0 || !continuesChain(n) {
			of.depth++
		}
		f.operations, f.depth = f.operations+of.operations, max(f.depth, of.depth)
		f.hasValue, f.usesX, values[i] = f.hasValue && of.hasValue, f.usesX || of.usesX, of.value
	}
	if f.hasValue {
		f.value = expr.Evaluate(n, values)
	}
	switch {
	case f.depth > MaxDepth:
		p.fail(at, "a formula may be at most %d levels deep", MaxDepth)
	case f.operations > MaxOperations:
		p.fail(at, "a formula may have at most %d operations, with its definitions written out", MaxOperations)
	case n.Op == expr.Div && p.factsOf(n.Args[1]).hasValue && float32(values[1]) == 0:
		p.fail(at, "this divides by %v, which is 0 in float32", values[1])
	case math.IsNaN(f.value) || math.Abs(f.value) > math.MaxFloat32:
		p.fail(at, "%.60s is %v, not a finite float32", n, f.value)
	}
	p.facts[n] = f
	return n
}
