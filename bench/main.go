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
		if err := checkChart(*chartFile, chosen); err != nil {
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
		fmt.Fprintf(os.Stderr, "  %-10s %s\n", s.name, s.title)
	}
	fmt.Fprint(os.Stderr, "\nFlags, before the suites:\n")
	flag.PrintDefaults()
}

// choose returns the named suites, with only the cases of the named functions.
// An empty list stands for all.
func choose(all []suite, names, functions []string) ([]suite, error) {
	for _, name := range names {
		if !slices.ContainsFunc(all, func(s suite) bool { return s.name == name }) {
			return nil, fmt.Errorf("no suite %q: -h lists them, and flags come first", name)
		}
	}
	var chosen []suite
	found := map[string]bool{}
	for _, s := range all {
		s.cases = slices.DeleteFunc(slices.Clone(s.cases), func(c benchCase) bool { return !selects(functions, c.function) })
		if !selects(names, s.name) || len(s.cases) == 0 {
			continue
		}
		for _, c := range s.cases {
			found[c.function] = true
		}
		chosen = append(chosen, s)
	}
	for _, function := range functions {
		if !found[function] {
			return nil, fmt.Errorf("the chosen suites have no function %q", function)
		}
	}
	return chosen, nil
}

// matching returns the suites with only the cases whose label matches.
func matching(all []suite, labels *regexp.Regexp) []suite {
	var chosen []suite
	for _, s := range all {
		s.cases = slices.DeleteFunc(s.cases, func(c benchCase) bool { return !labels.MatchString(c.label) })
		if len(s.cases) > 0 {
			chosen = append(chosen, s)
		}
	}
	return chosen
}

func selects(list []string, name string) bool { return len(list) == 0 || slices.Contains(list, name) }

func run(chosen []suite, rounds, sweeps int, showWays bool, chartFile string) (err error) {
	var headlines []chart.BarGroup
	var peers workers
	var mismatches []error
	defer func() { err = errors.Join(append(mismatches, err, peers.close())...) }()
	for _, s := range chosen {
		if s.skip != "" {
			fmt.Printf("### %s\n\nSkipped: %s.\n\n", s.title, s.skip)
			continue
		}
		var rows []row
		for _, c := range slices.Repeat(s.cases, sweeps) {
			r, err := measure(s, c, &peers, rounds)
			if err == nil {
				rows = keepBest(rows, r)
				continue
			}
			if err = fmt.Errorf("%s: %s: %w", s.name, c.label, err); !errors.Is(err, errMismatch) {
				return err
			}
			mismatches = append(mismatches, err)
		}
		if len(rows) > 0 {
			fmt.Println(report(s, rows, showWays))
			headlines = append(headlines, headlineBars(s, rows)...)
		}
	}
	fmt.Println(strings.Join(append(describeMachine(), peers.versions()...), "; ") + ".")
	if chartFile != "" {
		return saveChart(chartFile, headlines)
	}
	return nil
}
