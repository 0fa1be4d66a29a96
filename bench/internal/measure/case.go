package measure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/bench/internal/tensor"
)

// A Case is a row of a table. Its data exists only while it is timed.
type Case struct {
	Function string // what the -f flag selects
	Label    string // the row's title, which -match selects; unique in its suite
	Shape    []int
	Units    int64 // what the time of a call is divided by, such as the number of elements
	Build    func(shape []int) *Workload

	// OverheadShape is a shape so small that a peer's time on it is all overhead, which is subtracted.
	OverheadShape []int
	// KeepOverhead turns that subtraction off, for a case so small that only noise would be left.
	KeepOverhead bool

	// Run replaces build in a case that measures itself. It returns the results by column title.
	Run func(rounds int) (map[string]Result, error)
}

// NewCase returns a case that is timed per element.
func NewCase(function string, shape []int, build func(shape []int) *Workload) Case {
	// Overhead is timed on 16 elements, because PyTorch has a shortcut for a single one.
	last := len(shape) - 1
	tiny := append(slices.Repeat([]int{1}, last), min(shape[last], 16))
	return Case{Function: function, Label: function, Shape: shape, OverheadShape: tiny, Units: int64(tensor.Elements(shape)), Build: build}
}

// WithShape adds the shape to the label.
func (c Case) WithShape() Case {
	c.Label += ", " + FormatShape(c.Shape)
	return c
}

// FormatShape writes a shape as 64×1024.
func FormatShape(shape []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", "×")
}

// KeepOverheadBelow is the number of elements under which a peer's time is mostly overhead.
const KeepOverheadBelow = 50_000
