package spec

import (
	"cmp"
	"slices"
	"strings"
)

// Spellings lists the framework's names, without their modules, for the
// elementwise functions that ogive has.
func (f *Framework) Spellings() []string {
	return f.spellings(func(r Row) bool {
		name, _, _ := strings.Cut(r.Means, "(")
		return !slices.Contains([]string{"", Softmax, LogSoftmax, PReLU, Gated}, name)
	})
}

func (f *Framework) spellings(keep func(Row) bool) []string {
	var names []string
	for _, row := range f.Rows {
		for path := range strings.FieldsSeq(row.Names) {
			if name := lastPart(path); keep(row) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func lastPart(path string) string { return path[strings.LastIndex(path, ".")+1:] }

func unknownName(call Call, scope []Framework) error {
	var known []string
	for i := range scope {
		known = append(known, scope[i].spellings(func(r Row) bool { return r.Means != "" })...)
	}
	unknown := &unknownNameError{name: lastPart(call.Name), known: known}
	if call.Prefix != "" {
		unknown.framework = scope[0].Title
	}
	return unknown
}

// An unknownNameError says that a name matches none of the known ones.
type unknownNameError struct {
	name      string
	known     []string
	framework string // its title, if the name had a prefix
}

func (e *unknownNameError) Error() string {
	near := strings.Join(nearest(e.name, e.known), ", ")
	if e.framework == "" {
		return "unknown activation; the nearest names are " + near
	}
	return e.framework + " has no activation of this name; its nearest are " + near
}

// nearest returns the three known names most like name. Earlier ones win ties.
func nearest(name string, known []string) []string {
	type candidate struct {
		name, folded string
		distance     int
	}
	var candidates []candidate
	name = fold(name)
	for _, k := range known {
		folded := fold(k)
		if slices.ContainsFunc(candidates, func(c candidate) bool { return c.folded == folded }) {
			continue
		}
		d := distance(name, folded)
		if strings.HasPrefix(folded, name) { // "leaky" is an abbreviation, not five mistakes
			d = min(d, 1)
		}
		candidates = append(candidates, candidate{k, folded, d})
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.distance, b.distance) })
	var names []string
	for _, c := range candidates[:min(3, len(candidates))] {
		names = append(names, c.name)
	}
	return names
}

// distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b.
func distance(a, b string) int {
	before, previous, current := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range current {
		current[j] = j
	}
	for i := range len(a) {
		before, previous, current = previous, current, before
		current[0] = i + 1
		for j := range len(b) {
			replace := previous[j]
			if a[i] != b[j] {
				replace++
			}
			current[j+1] = min(replace, previous[j+1]+1, current[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				current[j+1] = min(current[j+1], before[j-1]+1)
			}
		}
	}
	return current[len(b)]
}
