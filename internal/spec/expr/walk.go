package expr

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
