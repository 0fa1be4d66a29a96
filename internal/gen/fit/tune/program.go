package main

import (
	"fmt"
	"slices"

	"github.com/ogive-go/ogive/internal/gen/ir"
)

// A program evaluates an arithmetic expression at many inputs at once. The
// expression reads its input as ir.Input(0) and coefficient i as ir.Param(i).
type program struct {
	steps            []step
	values, adjoints [][]float64 // by step, then by input
}

type step struct {
	node ir.Node
	args [3]int // earlier steps
}

func compile(root ir.Expr) *program {
	order := ir.Order(root)
	p := &program{values: make([][]float64, len(order)), adjoints: make([][]float64, len(order))}
	for _, e := range order {
		s := step{node: e.Node()}
		for k, arg := range s.node.Operands() {
			s.args[k] = slices.Index(order, arg)
		}
		p.steps = append(p.steps, s)
	}
	return p
}

// ideal returns the results in float64, which for this purpose is exact. They are valid until the next call.
func (p *program) ideal(coefficients, x []float64) []float64 { return p.run(coefficients, x, false) }

// rounded returns the results that a kernel gets, with every step rounded to float32.
// Going through float64 rounds one fused multiply-add in about 2²⁹ the other way.
func (p *program) rounded(coefficients, x []float64) []float64 { return p.run(coefficients, x, true) }

func (p *program) run(coefficients, x []float64, round bool) []float64 {
	for k, s := range p.steps {
		v := resize(&p.values[k], len(x))
		a, b, c := p.values[s.args[0]], p.values[s.args[1]], p.values[s.args[2]]
		switch s.node.Op {
		case ir.OpInput:
			copy(v, x)
		case ir.OpConst:
			fill(v, s.node.Number())
		case ir.OpParam:
			fill(v, coefficients[s.node.N])
		case ir.OpAdd:
			for i := range v {
				v[i] = a[i] + b[i]
			}
		case ir.OpSub:
			for i := range v {
				v[i] = a[i] - b[i]
			}
		case ir.OpMul:
			for i := range v {
				v[i] = a[i] * b[i]
			}
		case ir.OpDiv:
			for i := range v {
				v[i] = a[i] / b[i]
			}
		case ir.OpMulAdd:
			for i := range v {
				v[i] = a[i]*b[i] + c[i] // the product of two float32 numbers is exact
			}
		default:
			panic(fmt.Sprintf("tune: operation %d is not arithmetic", s.node.Op))
		}
		if round {
			for i := range v {
				v[i] = float64(float32(v[i]))
			}
		}
	}
	return p.values[len(p.steps)-1]
}

// gradient returns, for each coefficient, the derivatives of the last call's results by it.
func (p *program) gradient(count int) [][]float64 {
	last := len(p.steps) - 1
	for k := range p.steps {
		clear(resize(&p.adjoints[k], len(p.values[k])))
	}
	fill(p.adjoints[last], 1)
	gradient := make([][]float64, count)
	for k, s := range slices.Backward(p.steps) {
		if s.node.Op == ir.OpParam {
			gradient[s.node.N] = p.adjoints[k]
		}
		a, b := p.values[s.args[0]], p.values[s.args[1]]
		da, db, dc := p.adjoints[s.args[0]], p.adjoints[s.args[1]], p.adjoints[s.args[2]]
		for i, d := range p.adjoints[k] {
			switch s.node.Op {
			case ir.OpAdd:
				da[i] += d
				db[i] += d
			case ir.OpSub:
				da[i] += d
				db[i] -= d
			case ir.OpDiv:
				da[i] += d / b[i]
				db[i] -= d / b[i] * p.values[k][i]
			case ir.OpMulAdd:
				dc[i] += d
				fallthrough
			case ir.OpMul:
				da[i] += d * b[i]
				db[i] += d * a[i]
			}
		}
	}
	return gradient
}

func resize(s *[]float64, n int) []float64 {
	*s = slices.Grow((*s)[:0], n)[:n]
	return *s
}

func fill(s []float64, v float64) {
	for i := range s {
		s[i] = v
	}
}
