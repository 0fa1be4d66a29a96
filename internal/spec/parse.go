package spec

import (
	"errors"
	"strconv"
	"strings"
	"sync"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/spec/expr"
)

// ParseFormula returns the tree of any elementwise spec, as it was written. That
// of a catalogue name is the one node that applies it to x.
func ParseFormula(text string) (*expr.Formula, error) {
	if len(text) <= MaxFormulaLen && !IsFormula(text) {
		return parseName(text)
	}
	f, err := parseFormula(text)
	if err != nil {
		return nil, err
	}
	// Leave room for the longest values of the learned parameters, so that String always parses back.
	const longestNumber = len("-1.2345678901234567e-308")
	if len(f.WithLearned(make([]float64, len(f.Learned))).Text())+longestNumber*len(f.Learned) > MaxFormulaLen {
		return nil, errTooLong
	}
	return f, nil
}

// parseName reads a spec that is a name with its parameters.
func parseName(text string) (*expr.Formula, error) {
	meaning, err := Resolve(text, ownRows())
	if err != nil {
		return nil, withFormulaAdvice(text, err)
	}
	if err := checkElementwise(meaning.Name); err != nil {
		return nil, err
	}
	t := newTree()
	root, err := t.apply(meaning, &expr.Node{Op: expr.Input})
	if err != nil {
		return nil, err
	}
	f := &expr.Formula{Root: root, Learned: t.learned}
	f.Name, f.Params = nameOf(meaning)
	return f, nil
}

// nameOf returns the name and all the parameters of m, if it is a named formula.
func nameOf(m Meaning) (name string, params []expr.Param) {
	named := namedFormula(m.Name)
	if named == nil || m.varying != [maxParams]*expr.Node{} {
		return "", nil
	}
	params = named.Params()
	for i, v := range m.Params {
		params[i].Value = v
	}
	return m.Name, params
}

// withFormulaAdvice replaces the error of a spec that looks like a formula with no x.
func withFormulaAdvice(text string, err error) error {
	head, _, _ := strings.Cut(strings.TrimSpace(text), "(")
	switch name := mathName(head); {
	case signatureOf(name) == "input":
		return errors.New("a formula's variable is x: write " + name + "(x)")
	case signatureOf(name) != "" || strings.ContainsAny(text, "*/^+;·×²³"):
		return errors.New("a formula's variable is x, as in x*sigmoid(x), and this has none")
	}
	return err
}

func checkElementwise(name string) error {
	switch name {
	case Softmax:
		return errors.New("softmax works along an axis, not on each value alone")
	case LogSoftmax:
		return errors.New("log_softmax works along an axis, not on each value alone")
	case PReLU:
		return errors.New("prelu learns its slopes: write leaky_relu(slope) for a fixed one, or leaky_relu(x, a); learn a=0.25")
	case Gated:
		return errors.New("a gated unit has two inputs, gate and up, so it is not a function of one value")
	}
	return nil
}

// own holds the result of ownRows. A sync.OnceValue would be made at start-up, which would link the catalogue into every program.
var own struct {
	once sync.Once
	rows []Row
}

// ownRows describes the catalogue and the named formulas in the form of a framework's table.
func ownRows() []Row {
	own.once.Do(func() {
		for _, a := range engine.Catalogue() {
			own.rows = append(own.rows, ownRow(a.Name, a.Params))
		}
		for i := range NamedFormulas {
			var params []engine.Param
			for _, p := range NamedFormulas[i].Params() {
				params = append(params, engine.Param{Name: p.Name, Default: p.Default})
			}
			own.rows = append(own.rows, ownRow(NamedFormulas[i].Name, params))
		}
	})
	return own.rows
}

func ownRow(name string, params []engine.Param) Row {
	if len(params) == 0 {
		return Row{Names: name, Means: name}
	}
	var names, signature []string
	for _, p := range params {
		declared := p.Name
		if !p.Required {
			declared += "=" + strconv.FormatFloat(p.Default, 'g', -1, 64)
		}
		names, signature = append(names, p.Name), append(signature, declared)
	}
	return Row{Names: name, Params: strings.Join(signature, ", "), Means: name + "(" + strings.Join(names, ", ") + ")"}
}
