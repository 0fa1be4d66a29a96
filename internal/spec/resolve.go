package spec

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Resolve finds what a spec that is not a formula means. Without a prefix, ogive's
// own names come before any framework's. The catalogue lists those of them that
// are elementwise, and may be nil for a caller that looks only for the others.
func Resolve(text string, catalogue []Row) (Meaning, error) {
	call, err := ParseCall(text)
	if err != nil {
		return Meaning{}, err
	}
	return resolveCall(call, catalogue)
}

func resolveCall(call Call, catalogue []Row) (Meaning, error) {
	// Most calls spell one of ogive's own names exactly, and need no search.
	if i := slices.IndexFunc(catalogue, func(r Row) bool { return r.Names == call.Name }); i >= 0 && call.Prefix == "" && !catalogue[i].hasForeignArgs(call.Args) {
		return agree([]match{{framework: &Framework{}, row: catalogue[i], path: call.Name}}, call.Args)
	}
	scope, err := frameworksFor(call.Prefix, catalogue)
	if err != nil {
		return Meaning{}, err
	}
	var found []match
	for i := range scope {
		found = append(found, preferExact(scope[i].find(call.Name))...)
	}
	switch {
	case len(found) == 0:
		return Meaning{}, unknownName(call, scope)
	case found[0].framework.Prefix == "" && !found[0].row.hasForeignArgs(call.Args):
		// One of ogive's names with only numbers for arguments keeps ogive's meaning.
		// Trying the frameworks would be a guess: Keras reads relu(6) as a slope.
		found = found[:1]
	case len(scope) == 1 && needsExactSpelling(found):
		return Meaning{}, errors.New("write keras:leaky_relu for the function (slope 0.2) or keras:LeakyReLU for the layer (slope 0.3)")
	}
	return agree(found, call.Args)
}

// frameworksFor lists where a name with this prefix is looked up.
func frameworksFor(prefix string, catalogue []Row) ([]Framework, error) {
	if prefix == "" {
		own := Framework{Rows: slices.Concat(catalogue, notElementwise)}
		return append([]Framework{own}, Frameworks[:]...), nil
	}
	var prefixes []string
	for _, f := range Frameworks {
		if strings.EqualFold(prefix, f.Prefix) {
			return []Framework{f}, nil
		}
		prefixes = append(prefixes, f.Prefix)
	}
	return nil, fmt.Errorf("unknown framework %q: the prefixes are %s", prefix, strings.Join(prefixes, ", "))
}

// A match is a name in a table that a spec may refer to.
type match struct {
	framework *Framework
	row       Row
	path      string // as in source code: torch.nn.GELU
	exact     bool   // even in case and underscores
	meaning   Meaning
}

func (m match) String() string {
	if m.framework.Module == "" && m.framework.Prefix != "" {
		return m.framework.Prefix + ":" + m.path
	}
	return m.path
}

// find returns the names whose paths end in name.
func (f *Framework) find(name string) []match {
	if rest, ok := strings.CutPrefix(name, "F."); ok {
		name = "functional." + rest
	}
	if rest, ok := strings.CutPrefix(name, "tf.keras."); ok {
		name = "keras." + rest
	}
	name = "." + strings.Replace(name, "ops.nn.", "ops.", 1)
	folded := fold(name)
	var found []match
	for _, row := range f.Rows {
		for path := range strings.FieldsSeq(row.Names) {
			// keras.ops.gelu is not the gelu of keras.activations, so it matches only a name that includes ops.
			if strings.HasPrefix(path, "ops.") && !strings.Contains(folded, ".ops.") {
				continue
			}
			if !sameLastLetters(path, folded) {
				continue
			}
			if path = f.Module + path; strings.HasSuffix(fold("."+path), folded) {
				found = append(found, match{framework: f, row: row, path: path, exact: strings.HasSuffix("."+path, name)})
			}
		}
	}
	return found
}

// sameLastLetters reports whether path and the folded name agree after their last
// dots. It rules out most paths without the cost of folding them.
func sameLastLetters(path, folded string) bool {
	i, j := len(path)-1, len(folded)-1
	for ; i >= 0 && path[i] != '.'; i-- {
		if path[i] == '_' {
			continue
		}
		if j < 0 || byte(unicode.ToLower(rune(path[i]))) != folded[j] {
			return false
		}
		j--
	}
	return true
}

// preferExact drops the other spellings if the one written is there.
func preferExact(found []match) []match {
	if !slices.ContainsFunc(found, func(m match) bool { return m.exact }) {
		return found
	}
	return slices.DeleteFunc(found, func(m match) bool { return !m.exact })
}

// needsExactSpelling reports whether a name matches both of Keras's leaky ReLUs, which have different slopes.
func needsExactSpelling(found []match) bool {
	has := func(path string) bool {
		return slices.ContainsFunc(found, func(m match) bool { return m.path == path })
	}
	return has("keras.activations.leaky_relu") && has("keras.layers.LeakyReLU")
}

// hasForeignArgs reports whether args hold a keyword that the row lacks, or a word
// such as True, which none of the library's own parameters takes.
func (r Row) hasForeignArgs(args []Arg) bool {
	params, _ := r.signature()
	return slices.ContainsFunc(args, func(a Arg) bool { return a.Value.Word != "" || a.Key != "" && params.index(a.Key) < 0 })
}

// agree returns the meaning shared by all the matches that accept args.
func agree(found []match, args []Arg) (Meaning, error) {
	var accepted []match
	var valueErr, signatureErr error // the first says more, since the arguments fitted the signature
	for _, m := range found {
		if m.row.Means == "" {
			valueErr = cmp.Or(valueErr, fmt.Errorf("%s has this function, but it is outside the catalogue", m.framework.Title))
			continue
		}
		params, err := m.row.bind(m.String(), args)
		if err != nil {
			signatureErr = cmp.Or(signatureErr, err)
			continue
		}
		if m.meaning, err = m.row.meaning(m.String(), params); err != nil {
			valueErr = cmp.Or(valueErr, err)
			continue
		}
		accepted = append(accepted, m)
	}
	if len(accepted) == 0 {
		return Meaning{}, cmp.Or(valueErr, signatureErr)
	}
	accepted = preferExact(accepted)
	for _, m := range accepted[1:] {
		if !m.meaning.equal(accepted[0].meaning) {
			return Meaning{}, fmt.Errorf("%v and %v differ here: write the one you mean", accepted[0], m)
		}
	}
	return accepted[0].meaning, nil
}
