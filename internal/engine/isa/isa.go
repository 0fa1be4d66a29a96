// Package isa chooses the instruction set that the kernels run on.
package isa

import (
	"os"
	"strings"
)

// A Level is an instruction set of this architecture. Higher levels are
// faster, and a CPU that has one has all those below it.
type Level uint8

// Portable is plain Go, which runs everywhere.
const Portable Level = 0

var (
	best    = detect()
	current = limit(os.Getenv("OGIVE_ISA"), best)
)

// limit returns the level that name asks for if it is below best, or else best.
func limit(name string, best Level) Level {
	for l := range best {
		if strings.EqualFold(name, l.String()) {
			return l
		}
	}
	return best
}

func (l Level) String() string { return names[l] }

// Current returns the level in use.
func Current() Level { return current }

// Available lists the levels that this CPU has, lowest first.
func Available() []Level {
	var levels []Level
	for l := range best + 1 {
		levels = append(levels, l)
	}
	return levels
}

// Use switches to an available level until restore is called. It is for tests
// and benchmarks: no kernel may be running.
func Use(l Level) (restore func()) {
	previous := current
	current = l
	return func() { current = previous }
}
