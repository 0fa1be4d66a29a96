package expr

import "slices"

// Nodes lists n and every node below it, breadth first. A shared node is listed once.
func (n *Node) Nodes() []*Node {
	list, seen := []*Node{n}, map[*Node]bool{}
	for i := 0; i < len(list); i++ {
		for _, arg := range list[i].Args {
			if !seen[arg] {
				list, seen[arg] = append(list, arg), true
			}
		}
	}
	return list
}

// MaxPrinted is the most nodes that are worth printing.
const MaxPrinted = 1000

// IsPrintable reports whether the text of n has at most MaxPrinted nodes. Printing repeats each
// shared node, so the text of a simplified tree or of a derivative can grow exponentially with its depth.
func (n *Node) IsPrintable() bool {
	budget := MaxPrinted
	var isTooLong func(n *Node) bool
	isTooLong = func(n *Node) bool {
		budget--
		return budget < 0 || slices.ContainsFunc(n.Args, isTooLong)
	}
	return !isTooLong(n)
}
