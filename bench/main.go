// Bench times ogive beside PyTorch, oneDNN, ONNX Runtime and GoMLX, and prints
// Markdown tables. README.md in this folder describes the method.
//
// Usage:
//
//	go run ./bench [flags] [suite...]
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/peer"
	"github.com/ogive-go/ogive/bench/internal/report"
	"github.com/ogive-go/ogive/bench/internal/tensor"
	"github.com/ogive-go/ogive/internal/render/chart"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	functions := flag.String("f", "", "time only these `functions`, separated by commas")
	labels := regexp.MustCompile("")
	flag.TextVar(labels, "match", labels, "time only the cases whose label matches this `regexp`")
	rounds := flag.Int("rounds", 7, "turns that each contender gets on a case")
	sweeps := flag.Int("sweeps", 1, "times to go through a suite, keeping each contender's best on each case")
	showWays := flag.Bool("ways", false, "name the fastest operator of each peer beside its time")
	chartFile := flag.String("chart", "", "also draw the speed-ups over the fastest peer to this .svg or .png `file`")
	flag.Usage = usage
	flag.Parse()
	if *rounds < 1 || *sweeps < 1 {
		log.Fatal("-rounds and -sweeps must be at least 1")
	}
	chosen, err := choose(suites(), flag.Args(), strings.FieldsFunc(*functions, func(r rune) bool { return r == ',' }))
	if err != nil {
		log.Fatal(err)
	}
	if chosen = matching(chosen, labels); len(chosen) == 0 {
		log.Fatalf("no case of the chosen suites matches %q", labels)
	}
	if *chartFile != "" {
		if err := report.CheckChart(*chartFile, chosen); err != nil {
			log.Fatal(err)
		}
	}
	if err := run(chosen, *rounds, *sweeps, *showWays, *chartFile); err != nil {
		log.Fatal(err)
	}
}

func usage() {
	fmt.Fprint(os.Stderr, "usage: go run ./bench [flags] [suite...]\n\nSuites (all by default):\n")
	for _, s := range suites() {
		fmt.Fprintf(os.Stderr, "  %-14s %s\n", s.Name, s.Title)
	}
	fmt.Fprint(os.Stderr, "\nFlags, before the suites:\n")
	flag.PrintDefaults()
}

func run(chosen []measure.Suite, rounds, sweeps int, showWays bool, chartFile string) (err error) {
	var headlines []chart.BarGroup
	var mismatches []error
	defer func() { err = errors.Join(append(mismatches, err, peer.Close())...) }()
	for _, s := range chosen {
		if s.Skip != "" {
			fmt.Printf("### %s\n\nSkipped: %s.\n\n", s.Title, s.Skip)
			continue
		}
		var rows []measure.Row
		for _, c := range slices.Repeat(s.Cases, sweeps) {
			r, err := measure.Run(s, c, rounds)
			if err == nil {
				rows = measure.KeepBest(rows, r)
				continue
			}
			if err = fmt.Errorf("%s: %s: %w", s.Name, c.Label, err); !errors.Is(err, tensor.ErrMismatch) {
				return err
			}
			mismatches = append(mismatches, err)
		}
		if len(rows) > 0 {
			fmt.Println(report.Markdown(s, rows, showWays))
			headlines = append(headlines, report.Bars(s, rows)...)
		}
	}
	fmt.Println(strings.Join(append(report.Machine(), peer.Versions()...), "; ") + ".")
	if chartFile != "" {
		return report.SaveChart(chartFile, headlines)
	}
	return nil
}
