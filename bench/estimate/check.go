package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/ogive-go/ogive/bench/internal/report"
	"github.com/ogive-go/ogive/bench/internal/suites/activations"
	"github.com/ogive-go/ogive/bench/internal/turn"
	"github.com/ogive-go/ogive/internal/engine/isa"
)

// printCheck times each subject on this machine, beside what llvm-mca expects of it. That shows how far to trust the rest.
func printCheck(mca analyser, host string, sets []instructionSet, kernels map[string]string) error {
	table := newTable("cycles for a vector")
	for _, level := range isa.Available() {
		i := slices.IndexFunc(sets, func(s instructionSet) bool { return s.name == level.String() })
		if i < 0 {
			continue
		}
		estimated, err := mca.cycles(sets[i], host, kernels)
		if err != nil {
			return err
		}
		measured := measuredCycles(level, sets[i].lanes)
		table.add(sets[i].title+", measured", formatAll("%.1f", measured))
		table.add("estimated", formatAll("%.1f", estimated))
		table.add("ratio", formatAll("%.2f", ratios(measured, estimated)))
	}
	if len(table[0]) > 1 {
		fmt.Printf("### Measured on %s, beside llvm-mca's estimate for %s\n\n%s\n", report.Machine()[0], host, table)
	}
	return nil
}

// measuredCycles times whole calls on data that fits the L1 cache.
func measuredCycles(level isa.Level, lanes int) []float64 {
	const rows, columns, rounds = 4, 640, 7
	defer isa.Use(level)()
	shape, cycle := []int{rows, columns}, math.Inf(1)
	times := slices.Repeat([]float64{math.Inf(1)}, len(subjects))
	for range rounds {
		cycle = min(cycle, cycleTime())
		for i, s := range subjects {
			c := activations.Forward[float32](s.function, shape)
			if s.backward {
				c = activations.Backward(s.function, shape)
			}
			times[i] = min(times[i], turn.Best(turn.Repeat(c.Build(shape).Run)))
		}
	}
	for i := range times {
		times[i] *= float64(lanes) / (rows * columns) / cycle
	}
	return times
}

// chain keeps the compiler from removing cycleTime's loop.
var chain, addend uint64 = 1, 3

// cycleTime returns the nanoseconds in a cycle, from a chain of integer operations that take one each.
func cycleTime() float64 {
	const operations = 8
	return turn.Best(func(calls int) {
		x, k := chain, addend
		for range calls {
			x = (((x + k) ^ k) + k) ^ k
			x = (((x + k) ^ k) + k) ^ k
		}
		chain = x
	}) / operations
}
