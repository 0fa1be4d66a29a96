// Sweep measures the activations against the accuracy contract, and prints
// their worst errors as a Markdown table. It exits with 1 on any breach.
//
// Usage:
//
//	go run ./tools/sweep [flags] [spec ...]
//
// By default it tries all 2³² float32 inputs on the whole catalogue, in both
// directions, on every instruction set that has vector code.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/oracle"
	"github.com/ogive-go/ogive/internal/verify/sweep"
)

var (
	isaNames    = flag.String("isa", "", "instruction `sets`, separated by commas (default all with vector code)")
	stride      = flag.Int("stride", 1, "try every `n`th float32; an odd n covers every pattern of low bits")
	samples     = flag.Int("float64", 0, "try `n` float64 inputs instead of float32")
	within      = flag.Float64("within", 0, "with -float64, draw the inputs evenly from -`r` to r, and not from every binade")
	direction   = flag.String("only", "", "sweep one `direction`: value or derivative")
	peerCommand = flag.String("peer", "", "measure this `command` instead, such as 'python bench/accuracy/torch_peer.py'")
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("sweep: ")
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(specs []string) error {
	switch {
	case *stride < 1 || *samples < 0 || !(*within >= 0):
		return errors.New("-stride, -float64 and -within must be positive")
	case *within > 0 && *samples == 0:
		return errors.New("-within needs -float64")
	case *direction != "" && *direction != oracle.Value.String() && *direction != oracle.Derivative.String():
		return fmt.Errorf("-only is %q, not value or derivative", *direction)
	}
	funcs, err := parseSpecs(specs)
	if err != nil {
		return err
	}
	if command := strings.Fields(*peerCommand); len(command) > 0 {
		p, err := startPeer(command)
		if err != nil {
			return err
		}
		return errors.Join(sweepAll(funcs, []subject{p}), p.close())
	}
	subjects, err := instructionSets(*isaNames)
	if err != nil {
		return err
	}
	return sweepAll(funcs, subjects)
}

// parseSpecs returns the whole catalogue if there are no specs.
func parseSpecs(specs []string) ([]ogive.Func, error) {
	if len(specs) == 0 {
		for _, name := range ogive.Names() {
			if name == "threshold" {
				name += "(1,-2)" // it has no defaults
			}
			specs = append(specs, name)
		}
	}
	funcs := make([]ogive.Func, len(specs))
	for i, spec := range specs {
		var err error
		if funcs[i], err = ogive.Parse(spec); err != nil {
			return nil, err
		}
		if funcs[i].IsFormula() {
			return nil, fmt.Errorf("%s is a formula, and only the activations of the catalogue can be swept", spec)
		}
	}
	return funcs, nil
}

// sweepAll prints the table, a row at a time, and returns the breaches.
func sweepAll(funcs []ogive.Func, subjects []subject) error {
	t := table{out: os.Stdout, format: oracle.Float32}
	if *samples > 0 {
		t.format = oracle.Float64
	}
	if err := t.printHeader(subjects); err != nil {
		return err
	}
	var breaches []error
	for _, f := range funcs {
		for _, d := range oracle.Directions {
			if *direction != "" && *direction != d.String() {
				continue
			}
			curve, err := oracle.New(t.format, d, f.Name(), f.Params()...)
			if err != nil {
				return err
			}
			reports := make([]sweep.Report, len(subjects))
			for i, s := range subjects {
				if reports[i], err = measure(s, curve, f, d); err != nil {
					return err
				}
				if breach := reports[i].Breach; breach != nil {
					breaches = append(breaches, fmt.Errorf("%v on %v: %w", f, s, breach))
				}
			}
			if err := t.printRow(f, d, reports); err != nil {
				return err
			}
		}
	}
	return errors.Join(breaches...)
}

func measure(s subject, curve *oracle.Curve, f ogive.Func, d oracle.Direction) (sweep.Report, error) {
	single, double, done := s.open(f, d)
	var r sweep.Report
	if *samples > 0 {
		r = sweep.Inputs(curve, double, float64Inputs(curve))
	} else {
		r = sweep.Float32(curve, single, *stride)
	}
	return r, done()
}

// float64Inputs returns the edge cases and a seeded sample.
func float64Inputs(curve *oracle.Curve) []float64 {
	random, inputs := rand.New(rand.NewPCG(1, 2)), curve.EdgeCases()
	if *within == 0 {
		return append(inputs, curve.Sample(random, *samples)...)
	}
	for range *samples {
		// The second factor fills the low bits, which a multiple of 2⁻⁵³ leaves at zero.
		inputs = append(inputs, *within*(2*random.Float64()-1)*(1-0x1p-30*random.Float64()))
	}
	return inputs
}
