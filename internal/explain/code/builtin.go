// Package code writes an activation as code for Go, PyTorch, Keras, JAX, ONNX and Hugging Face.
package code

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/spec"
)

// A Snippet is the code to write for one target. Text is empty if the target lacks the function.
type Snippet struct {
	Target string `json:"target"`
	Text   string `json:"code"`
}

// Two of the targets.
const (
	Go          = "Go" // code that calls this library
	HuggingFace = "Hugging Face config"
)

// A target is a framework, or a part of one, with its own names for functions.
type target struct {
	title, prefix string
	has           func(path string) bool // whether a name of the framework belongs to this part
}

var (
	torchFunctions = target{"torch.nn.functional", "torch", func(path string) bool { return strings.Contains(path, ".functional.") }}
	kerasFunctions = target{"Keras", "keras", func(path string) bool { return strings.Contains(path, ".activations.") }}
	jaxFunctions   = target{"JAX", "jax", func(string) bool { return true }}

	targets = []target{
		{"torch.nn", "torch", isClass},
		torchFunctions,
		{"Keras", "keras", func(path string) bool { return !strings.Contains(path, ".ops.") }},
		jaxFunctions,
		{"ONNX", "onnx", func(string) bool { return true }},
		{HuggingFace, "hf", func(string) bool { return true }},
	}
)

func (t target) framework() *spec.Framework {
	return &spec.Frameworks[slices.IndexFunc(spec.Frameworks[:], func(f spec.Framework) bool { return f.Prefix == t.prefix })]
}

// isClass reports whether the last part of a path, such as torch.nn.GELU, starts with a capital.
func isClass(path string) bool { return path[strings.LastIndex(path, ".")+1] <= 'Z' }

// BuiltIn returns each framework's own name for f.
func BuiltIn(f ogive.Func) []Snippet { return eachTarget(meanings(f), target.write) }

// Named is [BuiltIn] for softmax, log_softmax and prelu.
func Named(m spec.Meaning) []Snippet { return eachTarget([]spec.Meaning{m}, target.write) }

// Gated returns f(gate)·up in each framework.
func Gated(f ogive.Func) []Snippet { return eachTarget(meanings(f), target.writeGated) }

func eachTarget(meanings []spec.Meaning, write func(target, spec.Use) string) []Snippet {
	var snippets []Snippet
	for _, t := range targets {
		snippet := Snippet{Target: t.title}
		if use, ok := t.bestUse(meanings); ok {
			snippet.Text = write(t, use)
		}
		snippets = append(snippets, snippet)
	}
	return snippets
}

// bestUse finds how the target writes a function, given all its meanings. It prefers
// the function's own name, and otherwise the call with the fewest arguments.
func (t target) bestUse(meanings []spec.Meaning) (spec.Use, bool) {
	var uses []spec.Use
	for _, m := range meanings {
		uses = append(uses, t.framework().Uses(m)...)
	}
	uses = slices.DeleteFunc(uses, func(u spec.Use) bool { return !t.has(u.Path) })
	if len(uses) == 0 {
		return spec.Use{}, false
	}
	// For example, Keras's relu can be leaky too, but leaky_relu is clearer.
	ownNames := t.framework().Namesakes(meanings[0].Name)
	if i := slices.IndexFunc(uses, func(u spec.Use) bool { return slices.Contains(ownNames, u.Path) }); i >= 0 {
		return uses[i], true
	}
	return slices.MinFunc(uses, func(a, b spec.Use) int { return len(a.Args) - len(b.Args) }), true
}

func (t target) write(use spec.Use) string {
	args := use.Args
	switch {
	case t.prefix == "hf":
		return fmt.Sprintf(`"hidden_act": %q`, use.Path)
	case t.prefix == "onnx":
		return onnxNodes(use, "x", "y")
	case use.Path == "torch.nn.functional.prelu":
		args = []string{"x", "weight"}
	case !isClass(use.Path):
		args = append([]string{"x"}, args...)
	}
	return use.Path + "(" + strings.Join(args, ", ") + ")"
}

// writeGated writes f(gate)·up, given how the target writes f.
func (t target) writeGated(use spec.Use) string {
	switch {
	case t.prefix == "hf":
		return t.write(use)
	case t.prefix == "onnx":
		return onnxNodes(use, "gate", "activated") + "\ny = Mul(activated, up)"
	case isClass(use.Path):
		return t.write(use) + "(gate) * up"
	}
	return strings.Replace(t.write(use), "(x", "(gate", 1) + " * up"
}

// Synonyms returns the catalogue's other names for f: for silu, swish.
func Synonyms(f ogive.Func) []ogive.Func {
	var synonyms []ogive.Func
	for _, g := range append(properties.Catalogue(), ogive.MustParse("swish(1.702)")) {
		if g.Name() != f.Name() && properties.Same(f, g) {
			synonyms = append(synonyms, g)
		}
	}
	return synonyms
}

// meanings lists the forms in which a framework's table may hold f: under each of
// its names, with its parameters, and without them if they are the defaults.
func meanings(f ogive.Func) []spec.Meaning {
	names := []ogive.Func{f}
	if !f.IsFormula() { // a formula may differ from its synonym in the derivative at a corner
		names = append(names, Synonyms(f)...)
	}
	var all []spec.Meaning
	for _, g := range names {
		all = append(all, spec.Meaning{Name: g.Name(), Params: g.Params()})
		if g.String() == g.Name() {
			all = append(all, spec.Meaning{Name: g.Name()})
		}
	}
	return all
}
