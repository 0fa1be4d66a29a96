package decl

import (
	"cmp"
	"slices"

	"github.com/ogive-go/ogive/internal/gen/ir"
)

// A Body collects a kernel's arguments, and what it computes from them. An argument is declared by its first
// mention. Arguments are ordered by Kind, and within a kind by that mention. To update a slice in place, read
// and store the same name. Every expression sees the values from before any store.
type Body struct {
	Format     ir.Format // of the data; arithmetic, scalars and per-line values are in Format.Lane()
	Stores     []Store
	Reductions []Reduction
	RowValues  []RowValue
	FixedSums  bool // its sums must have the same bits as those of another pass with this set

	args           Signature
	inputs, params int
}

// A Store writes a value to each element of an output.
type Store struct {
	Name   string
	Format ir.Format
	Value  ir.Expr
	Factor ir.Expr // if it exists, an input that multiplies Value
}

// A Reduction combines a term from every element of a line into one number.
type Reduction struct {
	Name string
	Kind ReductionKind
	Term ir.Expr
}

// A RowValue is a reduction that the same pass goes on to use, where Value stands for it.
type RowValue struct {
	Kind        ReductionKind
	Term, Value ir.Expr
}

// Input declares a slice, and returns its element.
func (k *Body) Input(name string) ir.Expr { return k.InputAs(name, k.Format) }

// InputAs is Input for a slice of an elementwise kernel that has a format of its own.
func (k *Body) InputAs(name string, format ir.Format) ir.Expr { return k.read(name, Input, format) }

// PerColumn declares a vector that a pass over rows reads beside each row, such as a layer's weights.
func (k *Body) PerColumn(name string) ir.Expr { return k.read(name, PerColumn, k.Format) }

// PerLine declares a slice with a number for each line of a pass, and returns the current line's.
// What depends only on such numbers and on scalars is computed once a line.
func (k *Body) PerLine(name string) ir.Expr { return k.read(name, PerLine, k.Format.Lane()) }

// Scalar declares a number. What depends only on scalars is computed once a call.
func (k *Body) Scalar(name string) ir.Expr { return k.read(name, Scalar, k.Format.Lane()) }

// Store declares an output, and sets each of its elements to value.
func (k *Body) Store(name string, value ir.Expr) { k.StoreAs(name, k.Format, value) }

// StoreAs is Store for a slice of an elementwise kernel that has a format of its own. Only here
// is a bfloat16 cut off rather than rounded, so that a conversion can take care of NaN itself.
func (k *Body) StoreAs(name string, format ir.Format, value ir.Expr) {
	k.write(name, Output, Input, format)
	k.Stores = append(k.Stores, Store{Name: name, Format: format, Value: value})
}

// StoreProduct stores value·factor, where factor is an input. It gives the bits of storing value and then multiplying,
// even on a target that computes value in a wider format.
func (k *Body) StoreProduct(name string, value, factor ir.Expr) {
	k.Store(name, value)
	k.Stores[len(k.Stores)-1].Factor = factor
}

// Prefetch declares the output of a later pass. This pass only fetches it into the cache, when the data is large.
func (k *Body) Prefetch(name string) { k.write(name, Output, Input, k.Format) }

// Max sets a number for each line to the largest term. It may ignore NaN.
func (k *Body) Max(name string, term ir.Expr) { k.reduce(name, Maximum, term) }

// Sum sets a number for each line to the compensated sum of the terms.
func (k *Body) Sum(name string, term ir.Expr) { k.reduce(name, Sum, term) }

// Count is Sum without compensation, for terms that are small integers or need no more accuracy.
func (k *Body) Count(name string, term ir.Expr) { k.reduce(name, Count, term) }

// RowMax returns the largest term of the row, in a pass over TinyRows.
func (k *Body) RowMax(term ir.Expr) ir.Expr { return k.rowValue(Maximum, term) }

// RowSum returns the sum of the row's terms, added pairwise, in a pass over TinyRows.
func (k *Body) RowSum(term ir.Expr) ir.Expr { return k.rowValue(Sum, term) }

func (k *Body) rowValue(kind ReductionKind, term ir.Expr) ir.Expr {
	value := ir.Param(k.params)
	k.RowValues, k.params = append(k.RowValues, RowValue{kind, term, value}), k.params+1
	return value
}

// Cached says that earlier work has brought these slices into the cache, so that a pass need not prefetch them.
func (k *Body) Cached(names ...string) {
	for i, a := range k.args {
		k.args[i].Cached = a.Cached || slices.Contains(names, a.Name)
	}
}

func (k *Body) reduce(name string, kind ReductionKind, term ir.Expr) {
	k.write(name, Reduced, PerLine, k.Format.Lane())
	k.Reductions = append(k.Reductions, Reduction{name, kind, term})
}

// declare returns the argument with this name, which it adds if it is new.
func (k *Body) declare(name string, kind Kind, format ir.Format) *Arg {
	i := slices.IndexFunc(k.args, func(a Arg) bool { return a.Name == name })
	if i < 0 {
		i, k.args = len(k.args), append(k.args, Arg{Name: name, Kind: kind, Format: format})
	}
	return &k.args[i]
}

func (k *Body) read(name string, kind Kind, format ir.Format) ir.Expr {
	a := k.declare(name, kind, format)
	if written := a.Kind == Output && kind == Input || a.Kind == Reduced && kind == PerLine; a.Kind != kind && !written {
		panic("decl: " + name + " is declared as two kinds of argument")
	}
	switch {
	case a.Value.Exists():
	case kind == PerLine || kind == Scalar:
		a.Value, k.params = ir.Param(k.params), k.params+1
	default:
		a.Value, k.inputs = ir.Input(k.inputs), k.inputs+1
	}
	return a.Value
}

// write declares an argument that is written. It may already have been read, as the kind readAs.
func (k *Body) write(name string, kind, readAs Kind, format ir.Format) {
	a := k.declare(name, readAs, format)
	if a.Kind != readAs {
		panic("decl: " + name + " is written twice, or declared as two kinds of argument")
	}
	a.Kind = kind
}

func (k *Body) arguments() Signature {
	return slices.SortedStableFunc(slices.Values(k.args), func(a, b Arg) int { return cmp.Compare(a.Kind, b.Kind) })
}

// Args lists the arguments of the given kinds, in the order of the signature.
func (k *Body) Args(kinds ...Kind) Signature {
	return slices.DeleteFunc(k.arguments(), func(a Arg) bool { return !slices.Contains(kinds, a.Kind) })
}

// Roots lists the stored values, each times its Factor, and then the terms of the reductions.
func (k *Body) Roots() []ir.Expr {
	var roots []ir.Expr
	for _, s := range k.Stores {
		if s.Factor.Exists() {
			s.Value = ir.Mul(s.Value, s.Factor)
		}
		roots = append(roots, s.Value)
	}
	for _, r := range k.Reductions {
		roots = append(roots, r.Term)
	}
	return roots
}

// ActivationDoc is the doc comment of the function type that an Activation has in package kernel.
const ActivationDoc = `An ActivationFunc applies an activation with up to two parameters to x. A backward pass and a gated
unit multiply the result by factor, which the other forms do not read. An input may be dst itself. It computes in R,
and S is the same type or holds the bits of a 16-bit one.`

// Activation declares a kernel of an activation. All of these have one signature, so that a table can hold them.
// f gives the value or the derivative; timesFactor makes that a gated unit or a backward pass.
func Activation(f func(x, param0, param1 ir.Expr) ir.Expr, timesFactor bool) Kernel {
	return Kernel{Streams: true, Define: func(k *Body) {
		x, factor := k.Input("x"), k.Input("factor")
		if !timesFactor {
			factor = ir.Expr{}
		}
		k.StoreProduct("dst", f(x, k.Scalar("param0"), k.Scalar("param1")), factor)
	}}
}
