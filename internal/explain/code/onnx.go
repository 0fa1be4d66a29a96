package code

import (
	"fmt"
	"strings"

	"github.com/ogive-go/ogive/internal/spec"
)

// recentOperators gives the first opset of each operator that opset 13 lacks.
var recentOperators = map[string]int{"HardSwish": 14, "Mish": 18, "Gelu": 20, "Swish": 24}

// onnxNodes writes a use of an operator in ONNX's text format, which onnx.parser
// reads. Attributes go in angle brackets, and inputs in parentheses.
func onnxNodes(use spec.Use, input, output string) string {
	var lines, attributes []string
	inputs := []string{input}
	for _, arg := range use.Args {
		name, value, _ := strings.Cut(strings.ReplaceAll(arg, "'", `"`), "=")
		if use.Path == "Clip" { // its bounds have been inputs since opset 11
			lines = append(lines, fmt.Sprintf("%s = Constant<value_float = %s>()", name, value))
			inputs = append(inputs, name)
		} else {
			attributes = append(attributes, name+" = "+value)
		}
	}
	if use.Path == "PRelu" {
		inputs = append(inputs, "slope")
	}
	node := output + " = " + use.Path
	if len(attributes) > 0 {
		node += "<" + strings.Join(attributes, ", ") + ">"
	}
	node += "(" + strings.Join(inputs, ", ") + ")"
	if opset, ok := recentOperators[use.Path]; ok {
		node += fmt.Sprintf("  # since opset %d", opset)
	}
	return strings.Join(append(lines, node), "\n")
}
