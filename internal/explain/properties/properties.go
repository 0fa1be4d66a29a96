// Package properties works out what an activation is like by evaluating it, so
// its answers hold for any parameters and for any formula.
package properties

import (
	"math"
	"slices"
	"sync"

	"github.com/ogive-go/ogive"
)

// A Profile holds all the properties of a function.
type Profile struct {
	Name string // the spec to print
	Func ogive.Func
	Shape
	Propagation
	Cost float64 // see [Cost]
}

// Of returns the profile of f.
func Of(f ogive.Func) Profile { return Profile{f.String(), f, Describe(f), Propagate(f), Cost(f)} }

// Values returns f at each x.
func Values(f ogive.Func, x []float64) []float64 {
	y := make([]float64, len(x))
	ogive.Forward(f, y, x)
	return y
}

// Derivatives returns f′ at each x. It is NaN wherever f is, although the rule
// for log(x), say, gives 1/x for a negative x too.
func Derivatives(f ogive.Func, x []float64) []float64 {
	d := slices.Repeat([]float64{1}, len(x))
	ogive.Backward(f, d, d, x)
	if f.IsFormula() {
		for i, y := range Values(f, x) {
			if math.IsNaN(y) {
				d[i] = y
			}
		}
	}
	return d
}

// Catalogue returns every activation of the catalogue with its default
// parameters. threshold has no defaults, and gets 1 and 0.
func Catalogue() []ogive.Func {
	var funcs []ogive.Func
	for _, name := range ogive.Names() {
		f, err := ogive.New(name)
		if err != nil {
			f = ogive.MustParse(name + "(1,0)")
		}
		funcs = append(funcs, f)
	}
	return funcs
}

// Same reports whether f and g are one function under two names.
func Same(f, g ogive.Func) bool {
	agree := func(x []float64) bool {
		return slices.EqualFunc(Values(f, x), Values(g, x), func(a, b float64) bool {
			return a == b || math.Abs(a-b) <= 1e-12*min(math.Abs(a), math.Abs(b))+negligible
		})
	}
	// Two points are enough to tell most pairs apart.
	return f == g || agree([]float64{-0.7, 1.3}) && agree(newGraph(f).x) && agree(newGraph(g).x)
}

// A cache remembers a result for each recent function, because training asks for
// the same ones again and again. It is emptied when it is full.
type cache[T any] struct {
	mu      sync.Mutex
	results map[ogive.Func]T
}

const cacheSize = 256

func (c *cache[T]) get(f ogive.Func, compute func(ogive.Func) T) T {
	c.mu.Lock()
	result, ok := c.results[f]
	c.mu.Unlock()
	if ok {
		return result
	}
	result = compute(f)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.results == nil || len(c.results) == cacheSize {
		c.results = map[ogive.Func]T{}
	}
	c.results[f] = result
	return result
}
