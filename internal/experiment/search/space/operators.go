// Package space holds the formulas that a search may try: it enumerates them, breeds them,
// merges those that are the same function, and drops those that could not work.
//
// The space is that of Ramachandran, Zoph and Le (2017). A core unit is binary(unary(·), unary(·)),
// and each of its two inputs is x or an earlier unit.
package space

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/spec"
	"github.com/ogive-go/ogive/internal/spec/expr"
)

// A Definition gives an operator as a function of x, and of y if it is binary. b is learned, starting from start.
type Definition struct {
	Name, Body string
	start      float64
}

var unaryDefinitions = []Definition{
	{"x", "x", 0}, {"neg", "-x", 0}, {"abs", "abs(x)", 0}, {"square", "x^2", 0}, {"cube", "x^3", 0}, {"sqrt", "sqrt(x)", 0},
	{"scale", "b*x", 1}, {"shift", "x + b", 1}, {"log", "log(abs(x) + 0.01)", 0}, {"exp", "exp(x)", 0},
	{"sin", "sin(x)", 0}, {"cos", "cos(x)", 0}, {"sinh", "sinh(x)", 0}, {"cosh", "cosh(x)", 0}, {"tanh", "tanh(x)", 0},
	{"asinh", "asinh(x)", 0}, {"atan", "atan(x)", 0}, {"sinc", "sinc(x)", 0}, {"relu", "relu(x)", 0}, {"min0", "min(x, 0)", 0},
	{"sigmoid", "sigmoid(x)", 0}, {"softplus", "softplus(x)", 0}, {"gauss", "exp(-x^2)", 0}, {"erf", "erf(x)", 0}, {"const", "b", 1},
}

var binaryDefinitions = []Definition{
	{"add", "x + y", 0}, {"mul", "x*y", 0}, {"sub", "x - y", 0}, {"div", "x/(y + 0.01)", 0},
	{"max", "max(x, y)", 0}, {"min", "min(x, y)", 0}, {"gate", "sigmoid(x)*y", 0},
	{"rbf", "exp(-b*(x - y)^2)", 1}, {"laplace", "exp(-b*abs(x - y))", 1}, {"mix", "b*x + (1 - b)*y", 0.5},
}

// Operators returns the definitions of all the operators.
func Operators() (unary, binary []Definition) {
	return slices.Clone(unaryDefinitions), slices.Clone(binaryDefinitions)
}

// Names returns the names of some operators.
func Names(definitions []Definition) (names []string) {
	for _, d := range definitions {
		names = append(names, d.Name)
	}
	return names
}

// An operator is a function of one or two inputs. A whole activation that a search starts from is a unary one.
type operator struct {
	name   string
	body   *expr.Node
	starts map[string]float64 // of its learned parameters, by name
	// second names the learned parameter that stands for the second input of a binary operator.
	second string
	cost   int
}

func (d Definition) parse(second string) *operator {
	// The language wants an x in every formula, and has no second variable.
	text := "x + (" + d.Body + ")"
	if second != "" {
		text += "; learn " + second + "=1"
	}
	if d.start != 0 {
		text += fmt.Sprintf("; learn b=%g", d.start)
	}
	f, err := spec.ParseFormula(text)
	if err != nil {
		panic(err)
	}
	return newOperator(d.Name, f.Root.Args[1], f.Learned, second)
}

func newOperator(name string, body *expr.Node, learned []expr.Param, second string) *operator {
	o := &operator{name: name, body: body, starts: map[string]float64{}, second: second, cost: complexity(body)}
	for _, p := range learned {
		if p.Name == second {
			o.cost-- // an input is free
		} else {
			o.starts[p.Name] = p.Value
		}
	}
	return o
}

// complexity is 1 for each learned parameter and cheap operation, and 2 for each other function.
func complexity(root *expr.Node) (total int) {
	cheap := []string{"abs", "min", "max", "relu"}
	for _, n := range root.Nodes() {
		switch {
		case n.Op == expr.Input || n.Op == expr.Number:
		case (n.Op == expr.Call || n.Op == expr.Activation) && !slices.Contains(cheap, n.Name):
			total += 2
		default:
			total++
		}
	}
	return total
}

// A Space is a choice of operators.
type Space struct {
	unary, binary []*operator // unary[0] is x itself
}

// New returns the space of the named operators. If no unary operator is named it has them all, and likewise
// for the binary ones. It always has x.
func New(names []string) (*Space, error) {
	unary, binary := Names(unaryDefinitions), Names(binaryDefinitions)
	for _, name := range names {
		if !slices.Contains(unary, name) && !slices.Contains(binary, name) {
			return nil, fmt.Errorf("there is no operator %.40q; the unary ones are %s, and the binary ones %s",
				name, strings.Join(unary, ", "), strings.Join(binary, ", "))
		}
	}
	choose := func(definitions []Definition, second string) (chosen []*operator) {
		isNamed := func(d Definition) bool { return slices.Contains(names, d.Name) }
		for _, d := range definitions {
			if d.Name == "x" || isNamed(d) || !slices.ContainsFunc(definitions, isNamed) {
				chosen = append(chosen, d.parse(second))
			}
		}
		return chosen
	}
	return &Space{choose(unaryDefinitions, ""), choose(binaryDefinitions, "y")}, nil
}
