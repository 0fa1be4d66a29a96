// Estimate prints llvm-mca's estimates for the kernels' hot loops, on processors that
// need not be at hand. They guide tuning and are not timings. bench/README.md describes the method.
//
// Usage:
//
//	go run ./bench/estimate [-against commit] [-isa name] [-mca path]
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/peer"
	"github.com/ogive-go/ogive/internal/render/console"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("estimate: ")
	against := flag.String("against", "", "also show the change from the kernels of this `commit`")
	only := flag.String("isa", "", "estimate only this instruction set: avx2, avx512 or neon")
	program := flag.String("mca", "", "the `path` of llvm-mca 19 or later; by default conda-forge's is installed with micromamba")
	check := flag.Bool("check", true, "first time the loops on this machine, beside their estimates")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("unexpected argument %q: -h lists the flags", flag.Arg(0))
	}
	if err := run(*against, *only, *program, *check); err != nil {
		log.Fatal(err)
	}
}

func run(against, only, program string, check bool) (err error) {
	sets := slices.DeleteFunc(slices.Clone(instructionSets), func(s instructionSet) bool { return only != "" && s.name != only })
	if len(sets) == 0 {
		return fmt.Errorf("no instruction set %q: choose avx2, avx512 or neon", only)
	}
	current, errCurrent := readKernels("")
	earlier, errEarlier := map[string]string(nil), error(nil)
	if against != "" {
		earlier, errEarlier = readKernels(against)
	}
	if err := errors.Join(errCurrent, errEarlier); err != nil {
		return err
	}
	if program == "" {
		if program, err = peer.LLVMMCA(); err != nil {
			return err
		}
	}
	mca := analyser(program)
	version, host, err := mca.describe()
	if err != nil {
		return err
	}
	if check {
		if err := printCheck(mca, host, sets, current); err != nil {
			return err
		}
	}
	for _, set := range sets {
		if err := printEstimates(mca, set, current, earlier, against); err != nil {
			return err
		}
	}
	fmt.Printf("Estimated by llvm-mca %s. Estimates are not timings.\n", version)
	return nil
}

// printEstimates prints a table with a column for each processor. earlier is nil without a commit to compare with.
func printEstimates(mca analyser, set instructionSet, current, earlier map[string]string, commit string) error {
	table := newTable("estimate")
	for _, p := range set.processors {
		now, err := mca.cycles(set, p.model, current)
		if err != nil {
			return err
		}
		cells := formatAll("%.1f", now)
		if earlier != nil {
			before, err := mca.cycles(set, p.model, earlier)
			if err != nil {
				return fmt.Errorf("%s: %w", commit, err)
			}
			for i, ratio := range withMeans(ratios(now, before)) {
				cells[i] += fmt.Sprintf(" (%+.0f%%)", 100*(ratio-1))
			}
		}
		table.add(p.title, cells)
	}
	title := fmt.Sprintf("### Estimated cycles for a vector of %d float32, %s", set.lanes, set.title)
	if earlier != nil {
		title += ", and the change from " + commit
	}
	fmt.Printf("%s\n\n%s\n", title, table)
	return nil
}

// A table has a heading, a row for each subject, and two rows of means.
type table [][]string

func newTable(corner string) table {
	t := table{{corner}}
	for _, s := range subjects {
		t = append(t, []string{s.label()})
	}
	return append(t, []string{"geometric mean, forward"}, []string{"geometric mean, backward"})
}

func (t table) add(title string, cells []string) {
	for i, cell := range append([]string{title}, cells...) {
		t[i] = append(t[i], cell)
	}
}

func (t table) String() string { return console.Markdown("l"+strings.Repeat("r", len(t[0])-1), t) }

// withMeans appends, to a value for each subject, the means of the forward and the backward ones.
func withMeans(values []float64) []float64 {
	forward := slices.IndexFunc(subjects, func(s subject) bool { return s.backward })
	return append(slices.Clip(values), measure.GeometricMean(values[:forward]), measure.GeometricMean(values[forward:]))
}

// formatAll returns the cells of a column, with its means.
func formatAll(format string, values []float64) []string {
	var cells []string
	for _, v := range withMeans(values) {
		cells = append(cells, fmt.Sprintf(format, v))
	}
	return cells
}

func ratios(numerators, denominators []float64) []float64 {
	quotients := make([]float64, len(numerators))
	for i := range quotients {
		quotients[i] = numerators[i] / denominators[i]
	}
	return quotients
}
