package program

import (
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/spec/expr"
)

// The part of a lowering that handles the catalogue's functions, and derivatives that have kernels.

// rectifiers are the functions of the catalogue that may be steps of the interpreter.
var rectifiers = [...]string{"relu", "relu2", "relu6", "hardtanh", "leaky_relu", "threshold"}

func (l lowering) relu(u *expr.Node) *node { return l.step(kernel.OpAtLeast, l.lower(u), l.number(0)) }

// activation returns a function of the catalogue: steps if it is a rectifier, or else a call.
func (l lowering) activation(n *expr.Node) *node {
	switch u := n.Args[0]; n.Name {
	case "relu":
		return l.relu(u)
	case "relu6":
		return l.step(kernel.OpClamp, l.lower(u), l.number(0), l.number(6))
	case "hardtanh":
		return l.stepOn(kernel.OpClamp, n.Args...)
	case "leaky_relu":
		return l.stepOn(kernel.OpLeakyReLU, n.Args...)
	case "threshold":
		if n.Args[1] == n.Args[2] { // as clamp with only a minimum is
			return l.stepOn(kernel.OpAtLeast, u, n.Args[1])
		}
	}
	forward, _ := l.catalogue(n)
	return l.callCatalogue(forward, n, nil)
}

func (l lowering) callCatalogue(k *kernel.Activation, n *expr.Node, factor *node) *node {
	var params [2]float64
	copy(params[:], n.Params())
	return l.call(call{function: callActivation, activation: k, p: params[0], q: params[1]}, l.lower(n.Args[0]), factor)
}

// isFusibleSlope reports whether n is a derivative that only one product needs. The catalogue's backward kernels multiply by a second input.
func (l lowering) isFusibleSlope(n *expr.Node) bool {
	if n.Op != expr.Slope || l.parts[n].uses > 1 {
		return false
	}
	_, isElementary := functionNamed(n.Name + "'")
	return !isElementary && l.lightSlope(n) == nil
}

// times returns n·factor.
func (l lowering) times(n *expr.Node, factor *node) *node {
	if l.isFusibleSlope(n) {
		return l.slope(n, factor)
	}
	return l.multiply(l.lower(n), factor)
}

// slope returns a Slope node times a factor.
func (l lowering) slope(n *expr.Node, factor *node) *node {
	if light := l.lightSlope(n); light != nil {
		return l.multiply(light, factor)
	}
	if f, isElementary := functionNamed(n.Name + "'"); isElementary {
		return l.multiply(l.call(call{function: f}, l.lower(n.Args[0]), nil), factor)
	}
	_, backward := l.catalogue(n)
	return l.callCatalogue(backward, n, factor)
}

// lightSlope returns the steps for the derivative of a rectifier, or else nil.
func (l lowering) lightSlope(n *expr.Node) *node {
	switch u := n.Args[0]; n.Name {
	case "relu":
		return l.step(kernel.OpThresholdSlope, l.lower(u), l.number(0))
	case "relu2":
		return l.multiply(l.relu(u), l.number(2))
	case "relu6":
		return l.step(kernel.OpHardtanhSlope, l.lower(u), l.number(0), l.number(6))
	case "hardtanh":
		return l.stepOn(kernel.OpHardtanhSlope, n.Args...)
	case "leaky_relu":
		return l.stepOn(kernel.OpLeakyReLUSlope, n.Args...)
	case "threshold":
		return l.stepOn(kernel.OpThresholdSlope, u, n.Args[1])
	}
	return nil
}
