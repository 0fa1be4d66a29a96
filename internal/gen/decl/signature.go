package decl

import (
	"strings"

	"github.com/ogive-go/ogive/internal/gen/ir"
)

// A Kind is the part that an argument plays. A Body's arguments come in this order.
type Kind int

const (
	Output    Kind = iota // a slice that is written element by element, and perhaps read first
	Input                 // a slice that is read element by element
	PerColumn             // a slice with an element for each column, which every row of a pass reads
	PerLine               // a slice with a number that a pass reads for each line
	Reduced               // a slice with a number that a pass writes for each line, and perhaps reads first
	Offsets               // a slice of offsets in bytes
	Taps                  // a slice of kernel.Tap
	Scalar                // a number that is the same for the whole call
	Int
	Address
	Flag
	Steps  // the first of an Interpreter's steps
	Memory // a pointer to data of any type
)

// IsSlice reports whether an argument of this kind is a slice.
func (k Kind) IsSlice() bool { return k < Scalar }

// An Arg is an argument of a kernel.
type Arg struct {
	Name   string
	Kind   Kind
	Format ir.Format // of a Scalar, or of a slice's elements
	Value  ir.Expr   // what stands for it in expressions, if they read it
	Cached bool      // see Body.Cached
}

func args(kind Kind, format ir.Format, names ...string) Signature {
	var s Signature
	for _, name := range names {
		s = append(s, Arg{Name: name, Kind: kind, Format: format})
	}
	return s
}

// A Signature lists a kernel's arguments. The Go declaration and the assembly's frame both follow from it.
type Signature []Arg

// String returns the Go parameter list.
func (s Signature) String() string {
	return s.Go(func(a Arg) string { return a.Format.GoType() })
}

// Go returns the Go parameter list, with each type of number as spelled by number.
func (s Signature) Go(number func(Arg) string) string {
	goType := func(a Arg) string {
		switch {
		case a.Kind == Offsets:
			return "[]int"
		case a.Kind == Taps:
			return "[]Tap"
		case a.Kind.IsSlice():
			return "[]" + number(a)
		case a.Kind == Scalar:
			return number(a)
		}
		return [...]string{Int: "int", Address: "uintptr", Flag: "bool", Steps: "*Step", Memory: "*byte"}[a.Kind]
	}
	list := make([]string, len(s))
	for i, a := range s {
		list[i] = a.Name
		if i == len(s)-1 || goType(a) != goType(s[i+1]) {
			list[i] += " " + goType(a)
		}
	}
	return strings.Join(list, ", ")
}

// Frame returns the offset of each argument on a 64-bit machine, and the size of them all.
// The words of a slice x are named as in Go's assembly: x_base, x_len and x_cap.
func (s Signature) Frame() (offsets map[string]int, size int) {
	offsets = map[string]int{}
	add := func(name string, bytes int) {
		offsets[name] = (size + bytes - 1) / bytes * bytes
		size = offsets[name] + bytes
	}
	for _, a := range s {
		switch {
		case a.Kind.IsSlice():
			add(a.Name+"_base", 8)
			add(a.Name+"_len", 8)
			add(a.Name+"_cap", 8)
		case a.Kind == Scalar:
			add(a.Name, a.Format.Size())
		case a.Kind == Flag:
			add(a.Name, 1)
		default:
			add(a.Name, 8)
		}
	}
	return offsets, size
}
