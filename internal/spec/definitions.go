package spec

import (
	"slices"
	"strconv"

	"github.com/ogive-go/ogive/internal/spec/expr"
)

// A definition gives a name to a constant, a learned parameter or a part of the formula.
type definition struct {
	name    token
	learned bool
	start   int        // the index of its value's first token
	node    *expr.Node // nil until it is first used
	parsing bool       // its value is being parsed, so to use it now would be circular
}

// findStatements records the definitions, and returns the index of the first token of the formula proper.
func (p *parser) findStatements() (body int) {
	body = -1
	for learned, inList := false, false; p.peek().kind != endToken; {
		if p.accept(";") {
			learned, inList = false, false
			continue
		}
		if first := p.peek(); first.kind == nameToken && first.text == "learn" {
			p.at++
			learned, inList = true, true
		}
		switch name := p.peek(); {
		case name.kind == nameToken && p.tokens[p.at+1].is("="):
			p.define(name, learned)
			inList = true
		case inList || body >= 0:
			p.fail(name, "want a definition with its value here, such as c=30 or learn a=1")
		default:
			body = p.at
		}
		for depth := 0; p.peek().kind != endToken && !p.peek().is(";"); {
			t := p.take()
			if t.is("(") {
				depth++
			} else if t.is(")") {
				depth--
			} else if t.is(",") && depth == 0 && inList {
				break
			}
		}
	}
	if body < 0 {
		p.fail(p.tokens[0], "there are only definitions: write the formula with no name and = before it")
	}
	return body
}

func (p *parser) define(name token, learned bool) {
	switch {
	case slices.Contains([]string{"x", "e", "pi", "learn"}, name.text):
		p.fail(name, "%s already has a meaning: choose another name", name.text)
	case p.definitionOf(name.text) != nil:
		p.fail(name, "%s is defined twice", name.text)
	}
	p.definitions = append(p.definitions, &definition{name: name, learned: learned, start: p.at + 2})
}

func (p *parser) definitionOf(name string) *definition {
	for _, d := range p.definitions {
		if d.name.text == name {
			return d
		}
	}
	return nil
}

// valueOf parses the right side of d, the first time that it is needed.
func (p *parser) valueOf(d *definition, use token) *expr.Node {
	if d.node == nil {
		if d.learned && use != d.name {
			p.fail(use, "the initial value of a learned parameter must be a number")
		}
		if d.parsing {
			p.fail(use, "%s is defined in terms of itself", d.name.text)
		}
		resume := p.at
		p.at, d.parsing = d.start, true
		d.node = p.sum()
		if !p.peek().is(",") {
			p.endStatement()
		}
		p.at = resume
	}
	return d.node
}

func (p *parser) initialValue(d *definition) float64 {
	value, ok := expr.Constant(p.valueOf(d, d.name))
	if !ok {
		p.fail(p.tokens[d.start], "the initial value of a learned parameter must be a number")
	}
	return value
}

// learn adds a learned parameter. If a named formula brings a name that is taken, it is numbered.
func (p *parser) learn(name token, initial float64) *expr.Node {
	if len(p.learned) == MaxLearned {
		p.fail(name, "a formula may have at most %d learned parameters", MaxLearned)
	}
	unique := name.text
	for n := 2; slices.ContainsFunc(p.learned, func(other expr.Param) bool { return other.Name == unique }); n++ {
		unique = name.text + strconv.Itoa(n)
	}
	p.learned = append(p.learned, expr.Param{Name: unique, Value: initial})
	return &expr.Node{Op: expr.Learned, Name: unique, Index: len(p.learned) - 1}
}
