package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/oracle"
	"github.com/ogive-go/ogive/internal/verify/sweep"
)

// A table prints Markdown, with rows for each curve and a column per subject.
type table struct {
	out    io.Writer
	format oracle.Format
}

func (t table) printHeader(subjects []subject) error {
	cells := []string{"Function", "Curve", "Error"}
	for _, s := range subjects {
		cells = append(cells, s.String())
	}
	if err := t.print(cells); err != nil {
		return err
	}
	return t.print(slices.Repeat([]string{"---"}, len(cells)))
}

// printRow prints a curve's errors in ULP, and under them those of its dip.
func (t table) printRow(f ogive.Func, d oracle.Direction, reports []sweep.Report) error {
	labels := [...]string{oracle.ULP: "ULP", oracle.Absolute: "dip, absolute", oracle.Tail: "tail, share of bound"}
	for m, label := range labels {
		inULP := oracle.Measure(m) == oracle.ULP
		if !inULP && !slices.ContainsFunc(reports, func(r sweep.Report) bool { return r.Worst[m] > 0 }) {
			continue
		}
		cells := []string{"", "", label}
		if inULP {
			cells[0], cells[1] = "`"+f.String()+"`", d.String()
		}
		for _, r := range reports {
			cell := "0"
			if r.Worst[m] > 0 {
				cell = fmt.Sprintf("%.3g at %s", r.Worst[m], t.format.Text(r.At[m]))
			}
			if inULP && r.Breach != nil {
				cell += " **breach**"
			}
			cells = append(cells, cell)
		}
		if err := t.print(cells); err != nil {
			return err
		}
	}
	return nil
}

func (t table) print(cells []string) error {
	_, err := fmt.Fprintf(t.out, "| %s |\n", strings.Join(cells, " | "))
	return err
}
