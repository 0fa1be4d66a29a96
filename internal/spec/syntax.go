// Package spec reads the text that stands for an activation: a name, such as
// "leaky_relu(0.2)" or "torch:GELU(approximate='tanh')", or a formula, such as
// "x*tanh(softplus(x))". It holds what each framework calls each function.
//
// Its tables are constant strings, so a program that never reads a spec links
// none of them and runs nothing at start-up.
package spec

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ogive-go/ogive/internal/spec/expr"
)

// MaxLen is the length of the longest spec that is not a formula, in bytes.
const MaxLen = 256

// A Call is a spec taken apart: [Prefix:]Name[(Args)].
type Call struct {
	Prefix string
	Name   string
	Args   []Arg
}

// An Arg is one argument of a call. Key is empty if it is positional.
type Arg struct {
	Key   string
	Value Value
}

// A Value is a word in lower case, such as tanh, true or none, or else a number.
type Value struct {
	Word   string
	Number float64

	varying *expr.Node // in a formula, an argument that is not constant; Number is then NaN
}

func (v Value) String() string {
	if v.Word != "" {
		return v.Word
	}
	return strconv.FormatFloat(v.Number, 'g', -1, 64)
}

func (v Value) isBool() bool { return v.Word == "true" || v.Word == "false" }

// Split cuts a list of specs at the commas outside parentheses. A comma between
// two definitions of a formula, as in "a*x + b; learn a=1, b=0", does not cut.
func Split(list string) []string {
	var specs []string
	depth, start, hasDefinitions := 0, 0, false
	for i, c := range list {
		switch {
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ';':
			hasDefinitions = true
		case c == ',' && depth <= 0 && (!hasDefinitions || !startsWithDefinition(list[i+1:])):
			specs = append(specs, list[start:i])
			start, hasDefinitions = i+1, false
		}
	}
	return append(specs, list[start:])
}

func startsWithDefinition(text string) bool {
	l := lexer{text: text}
	first, second := l.next(), l.next()
	return first.kind == nameToken && (second.is("=") || first.text == "learn" && second.kind == nameToken)
}

// ParseCall checks the syntax of a spec, but not its meaning.
func ParseCall(text string) (Call, error) {
	if len(text) > MaxLen {
		return Call{}, fmt.Errorf("a spec may be at most %d bytes long", MaxLen)
	}
	if len(Split(text)) > 1 {
		return Call{}, errors.New("want one activation, not a list")
	}
	head, args, hasArgs := strings.Cut(unquoted(strings.TrimSpace(text)), "(")
	var call Call
	if prefix, name, ok := strings.Cut(head, ":"); ok {
		if call.Prefix, head = strings.TrimSpace(prefix), name; call.Prefix == "" {
			return Call{}, errors.New("the framework before the colon is missing")
		}
	}
	if call.Name = strings.TrimSpace(head); call.Name == "" {
		return Call{}, errors.New("the activation's name is missing")
	}
	if !hasArgs {
		return call, nil
	}
	args, closed := strings.CutSuffix(args, ")")
	if !closed || strings.ContainsAny(args, "()") {
		return Call{}, errors.New("want the parameters at the end, in one pair of parentheses")
	}
	var err error
	call.Args, err = parseArgs(args)
	return call, err
}

func parseArgs(list string) ([]Arg, error) {
	if strings.TrimSpace(list) == "" {
		return nil, nil
	}
	var args []Arg
	for text := range strings.SplitSeq(list, ",") {
		var arg Arg
		if key, value, ok := strings.Cut(text, "="); ok {
			if arg.Key, text = strings.TrimSpace(key), value; arg.Key == "" {
				return nil, errors.New("a parameter's name is missing before =")
			}
		} else if len(args) > 0 && args[len(args)-1].Key != "" {
			return nil, errors.New("after a named parameter, the rest need names too")
		}
		var err error
		if arg.Value, err = parseValue(text); err != nil {
			return nil, err
		}
		args = append(args, arg)
	}
	return args, nil
}

// parseValue takes a word with or without quotes, since a shell removes them.
func parseValue(text string) (Value, error) {
	text = strings.TrimSpace(text)
	// A number too large comes back as ±Inf, which no function accepts.
	if number, err := strconv.ParseFloat(text, 64); err == nil || errors.Is(err, strconv.ErrRange) {
		return Value{Number: number}, nil
	}
	if text = unquoted(text); text == "" {
		return Value{}, errors.New("a parameter's value is missing")
	}
	return Value{Word: strings.ToLower(text)}, nil
}

// unquoted returns the text of a Python string such as 'relu', and any other text as it is.
func unquoted(text string) string {
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '\'' || text[0] == '"') {
		return text[1:last]
	}
	return text
}

// fold removes what does not matter in a name: case, spaces, hyphens and underscores.
func fold(name string) string {
	return strings.Map(func(c rune) rune {
		if c == ' ' || c == '-' || c == '_' {
			return -1
		}
		return c
	}, strings.ToLower(name))
}
