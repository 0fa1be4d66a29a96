package main

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/suites/activations"
	"github.com/ogive-go/ogive/bench/internal/suites/commands"
	"github.com/ogive-go/ogive/bench/internal/suites/formulas"
	"github.com/ogive-go/ogive/bench/internal/suites/gaps"
	"github.com/ogive-go/ogive/bench/internal/suites/gomlx"
	"github.com/ogive-go/ogive/bench/internal/suites/layers"
	"github.com/ogive-go/ogive/bench/internal/suites/models"
	"github.com/ogive-go/ogive/bench/internal/suites/search"
)

// suites returns every suite, in the order in which they run.
func suites() []measure.Suite {
	return slices.Concat(
		activations.Suites(),
		formulas.Suites(),
		layers.Suites(),
		search.Suites(),
		models.Suites(),
		gomlx.Suites(),
		gaps.Suites(),
		commands.Suites(),
	)
}

// choose returns the named suites, with only the cases of the named functions.
// An empty list stands for all.
func choose(all []measure.Suite, names, functions []string) ([]measure.Suite, error) {
	for _, name := range names {
		if !slices.ContainsFunc(all, func(s measure.Suite) bool { return s.Name == name }) {
			return nil, fmt.Errorf("no suite %q: -h lists them, and flags come first", name)
		}
	}
	var chosen []measure.Suite
	found := map[string]bool{}
	for _, s := range all {
		s.Cases = slices.DeleteFunc(slices.Clone(s.Cases), func(c measure.Case) bool { return !selects(functions, c.Function) })
		if !selects(names, s.Name) || len(s.Cases) == 0 {
			continue
		}
		for _, c := range s.Cases {
			found[c.Function] = true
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
func matching(all []measure.Suite, labels *regexp.Regexp) []measure.Suite {
	var chosen []measure.Suite
	for _, s := range all {
		s.Cases = slices.DeleteFunc(s.Cases, func(c measure.Case) bool { return !labels.MatchString(c.Label) })
		if len(s.Cases) > 0 {
			chosen = append(chosen, s)
		}
	}
	return chosen
}

func selects(list []string, name string) bool { return len(list) == 0 || slices.Contains(list, name) }
