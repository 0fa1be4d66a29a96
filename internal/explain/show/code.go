package show

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/render/console"
	"github.com/ogive-go/ogive/internal/spec"
)

// Code is what to write in one framework. Text is empty if the framework lacks the function.
type Code struct {
	Target string `json:"target"`
	Text   string `json:"code"`
}

const goTarget = "Go"

// A target is a framework, or a part of one, for which a page has code.
type target struct {
	title, prefix string
	has           func(path string) bool // whether a name of the framework belongs to this part
}

var targets = []target{
	{"torch.nn", "torch", isClass},
	{"torch.nn.functional", "torch", func(path string) bool { return strings.Contains(path, ".functional.") }},
	{"Keras", "keras", func(path string) bool { return !strings.Contains(path, ".ops.") }},
	{"JAX", "jax", func(string) bool { return true }},
	{"ONNX", "onnx", func(string) bool { return true }},
	{"Hugging Face config", "hf", func(string) bool { return true }},
}

func (t target) framework() *spec.Framework {
	return &spec.Frameworks[slices.IndexFunc(spec.Frameworks[:], func(f spec.Framework) bool { return f.Prefix == t.prefix })]
}

func lastPart(path string) string { return path[strings.LastIndex(path, ".")+1:] }

func isClass(path string) bool { return lastPart(path)[0] <= 'Z' }

// builtInCode writes a function as each target names it. The meanings are all the same function.
func builtInCode(meanings []spec.Meaning) []Code {
	var lines []Code
	for _, t := range targets {
		line := Code{Target: t.title}
		if use, ok := t.bestUse(meanings); ok {
			line.Text = t.write(use)
		}
		lines = append(lines, line)
	}
	return lines
}

// bestUse prefers the function's own name, and otherwise the call with the fewest arguments.
func (t target) bestUse(meanings []spec.Meaning) (spec.Use, bool) {
	var uses []spec.Use
	for _, m := range meanings {
		uses = append(uses, t.framework().Uses(m)...)
	}
	// For example, Keras's relu can be leaky too, but leaky_relu is clearer.
	ownName := func(u spec.Use) bool { return slices.Contains(t.framework().Namesakes(meanings[0].Name), u.Path) }
	uses = slices.DeleteFunc(uses, func(u spec.Use) bool { return !t.has(u.Path) })
	if len(uses) == 0 {
		return spec.Use{}, false
	}
	if i := slices.IndexFunc(uses, ownName); i >= 0 {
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

func goCall(f ogive.Func, d description) string {
	args := "dst, x"
	switch {
	case d.goTakesParams:
		for _, p := range f.Params() {
			args += fmt.Sprint(", ", p)
		}
	case f.String() != f.Name():
		return fmt.Sprintf("ogive.Forward(ogive.MustParse(%q), dst, x)", f)
	}
	return fmt.Sprintf("ogive.%s(%s)", d.goName, args)
}

// synonyms returns f, followed by the same function under its other names: for silu, swish.
func synonyms(f ogive.Func) []ogive.Func {
	names := []ogive.Func{f}
	for _, g := range append(properties.Catalogue(), ogive.MustParse("swish(1.702)")) {
		if g.Name() != f.Name() && properties.Same(f, g) {
			names = append(names, g)
		}
	}
	return names
}

// meanings lists the forms in which a framework's table may hold funcs: with
// their parameters, and without them if they are the defaults.
func meanings(funcs []ogive.Func) []spec.Meaning {
	var all []spec.Meaning
	for _, f := range funcs {
		all = append(all, spec.Meaning{Name: f.Name(), Params: f.Params()})
		if f.String() == f.Name() {
			all = append(all, spec.Meaning{Name: f.Name()})
		}
	}
	return all
}

// namesakeWarnings finds the frameworks in which f's name, with its default
// arguments, means a different function.
func namesakeWarnings(f ogive.Func) []string {
	usual, err := ogive.New(f.Name())
	if err != nil {
		usual = f
	}
	var others []ogive.Func
	paths := map[ogive.Func][]string{}
	for _, framework := range spec.Frameworks {
		// gelu_tanh goes by plain gelu in some frameworks.
		for _, path := range framework.Namesakes(strings.Replace(f.Name(), "gelu_tanh", "gelu", 1)) {
			g, err := ogive.Parse(framework.Prefix + ":" + path)
			if err != nil || properties.Same(g, f) || properties.Same(g, usual) {
				continue
			}
			if paths[g] == nil {
				others = append(others, g)
			}
			if framework.Module == "" {
				path = framework.Title + "'s " + path
			}
			paths[g] = append(paths[g], path)
		}
	}
	var found []string
	for _, g := range others {
		names, verb := console.List(paths[g]), either(len(paths[g]) == 1, "means", "mean")
		found = append(found, fmt.Sprintf("By default, %s %s %v, not %s.", names, verb, g, withParams(f)))
	}
	return found
}

// withParams returns f's spec with its default parameters written out, so that a warning shows the difference.
func withParams(f ogive.Func) string {
	if len(f.Params()) == 0 {
		return f.Name()
	}
	return f.Name() + strings.NewReplacer("[", "(", " ", ",", "]", ")").Replace(fmt.Sprintf("%.5g", f.Params()))
}
