package ir

// Order lists the nodes under the roots, each once and after its operands. A
// mask is listed as late as can be, because registers for masks are few.
func Order(roots ...Expr) []Expr {
	var order []Expr
	seen := make(map[Expr]bool, max(2*len(roots), 32))
	var visit func(Expr)
	visit = func(e Expr) {
		if seen[e] {
			return
		}
		seen[e] = true
		for _, masks := range []bool{false, true} {
			for _, arg := range e.node.Args[:operandCount(&e.node.Args)] {
				if arg.Op().IsComparison() == masks {
					visit(arg)
				}
			}
		}
		order = append(order, e)
	}
	for _, root := range roots {
		visit(root)
	}
	return order
}

// Contains reports whether part occurs under one of the roots.
func Contains(part Expr, roots ...Expr) bool {
	return Any(func(e Expr) bool { return e == part }, roots...)
}

// Any reports whether a node under one of the roots satisfies match.
func Any(match func(Expr) bool, roots ...Expr) bool {
	for _, e := range Order(roots...) {
		if match(e) {
			return true
		}
	}
	return false
}

// Rewrite rebuilds root from the leaves up. It gives replace each original node
// and the same node over rewritten operands, and keeps what replace returns.
func Rewrite(root Expr, replace func(original, rebuilt Expr) Expr) Expr {
	done := map[Expr]Expr{}
	for _, e := range Order(root) {
		n := e.Node()
		for i, arg := range n.Operands() {
			n.Args[i] = done[arg]
		}
		done[e] = replace(e, Make(n))
	}
	return done[root]
}

// Substitute replaces the keys of with by their values.
func Substitute(root Expr, with map[Expr]Expr) Expr {
	if len(with) == 0 {
		return root
	}
	return Rewrite(root, func(original, rebuilt Expr) Expr {
		if e, ok := with[original]; ok {
			return e
		}
		return rebuilt
	})
}

// Invariants lists the largest parts of the roots, other than masks, that depend
// on a parameter and on no input, and so can be computed ahead of a loop.
func Invariants(roots ...Expr) []Expr {
	hasParam, hasInput := map[Expr]bool{}, map[Expr]bool{}
	for _, e := range Order(roots...) {
		hasParam[e], hasInput[e] = e.Op() == OpParam, e.Op() == OpInput
		for _, arg := range e.Node().Operands() {
			hasParam[e], hasInput[e] = hasParam[e] || hasParam[arg], hasInput[e] || hasInput[arg]
		}
	}
	var found []Expr
	seen := map[Expr]bool{}
	var visit func(Expr)
	visit = func(e Expr) {
		if seen[e] || !hasParam[e] {
			return
		}
		seen[e] = true
		if !hasInput[e] && !e.Op().IsComparison() {
			found = append(found, e)
			return
		}
		for _, arg := range e.Node().Operands() {
			visit(arg)
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return found
}
