package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

// An analyser is the path of llvm-mca.
type analyser string

// describe returns llvm-mca's version, and its name for this machine's processor.
func (a analyser) describe() (version, host string, err error) {
	text, err := output(exec.Command(string(a), "--version"))
	if err != nil {
		return "", "", err
	}
	m := regexp.MustCompile(`(?s)LLVM version ((\d+)\S*).*Host CPU: (\S+)`).FindStringSubmatch(text)
	if m == nil {
		return "", "", fmt.Errorf("%s is not llvm-mca", a)
	}
	if major, _ := strconv.Atoi(m[2]); major < 19 {
		return "", "", fmt.Errorf("llvm-mca %s has no model of Zen 5: version 19 or later is needed", m[1])
	}
	return m[1], m[3], nil
}

var totalCycles = regexp.MustCompile(`Total Cycles: +(\d+)`)

// cycles returns the estimated cycles for one vector of each subject.
func (a analyser) cycles(set instructionSet, model string, kernels map[string]string) ([]float64, error) {
	// Every loop covers this many vectors, or a few more, so that starting and ending weigh the same in each.
	const vectors = 240
	type region struct{ subject, vectors int }
	var regions []region
	var source strings.Builder
	for i, s := range subjects {
		loops, err := s.loops(set, kernels)
		if err != nil {
			return nil, err
		}
		for _, l := range loops {
			var body []string
			for _, instruction := range l.instructions {
				body = append(body, set.translate(instruction))
			}
			iterations := (vectors*set.lanes + l.elements - 1) / l.elements
			fmt.Fprintf(&source, "# LLVM-MCA-BEGIN\n%s\n# LLVM-MCA-END\n", strings.Join(unrolled(body, iterations), "\n"))
			regions = append(regions, region{i, iterations * l.elements / set.lanes})
		}
	}

	cmd := exec.Command(string(a), "-mtriple="+set.triple, "-mcpu="+model, "-iterations=1", "-instruction-info=false", "-resource-pressure=false")
	cmd.Stdin = strings.NewReader(source.String())
	report, err := output(cmd)
	if err != nil {
		return nil, err
	}
	totals := totalCycles.FindAllStringSubmatch(report, -1)
	if len(totals) != len(regions) {
		return nil, fmt.Errorf("llvm-mca reported on %d of %d loops", len(totals), len(regions))
	}
	cycles := make([]float64, len(subjects))
	for i, r := range regions {
		total, _ := strconv.Atoi(totals[i][1])
		cycles[r.subject] += float64(total) / float64(r.vectors)
	}
	return cycles, nil
}
