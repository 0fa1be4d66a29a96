package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// readKernels returns the assembly of every kernel, by name, in a commit or else in the working tree.
func readKernels(commit string) (map[string]string, error) {
	args := []string{"grep", "-h", "--no-line-number", "--no-column", "--no-color", "-e", ""}
	if strings.HasPrefix(commit, "-") {
		return nil, fmt.Errorf("%q is not a commit", commit)
	}
	if commit != "" {
		args = append(args, commit)
	}
	text, err := output(exec.Command("git", append(args, "--", ":/*/kernel/*.s")...))
	if err != nil {
		return nil, fmt.Errorf("reading the kernels, which needs ogive's git checkout: %w", err)
	}
	kernels := map[string]string{}
	for _, function := range strings.Split(text, "\nTEXT ·")[1:] {
		name, body, _ := strings.Cut(function, "(SB)")
		kernels[name] = body
	}
	return kernels, nil
}

// output runs a command, and puts what it complained of into the error.
func output(cmd *exec.Cmd) (string, error) {
	var complaints strings.Builder
	cmd.Stderr = &complaints
	text, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %.500s", cmd.Args[0], err, strings.TrimSpace(complaints.String()))
	}
	return string(text), nil
}

// A loop is the instructions of one iteration, in Go's syntax.
type loop struct {
	instructions []string
	elements     int
}

// loops returns the hot loop of each kernel that computes s.
func (s subject) loops(set instructionSet, kernels map[string]string) ([]loop, error) {
	for _, way := range s.kernels {
		var loops []loop
		for name := range strings.SplitSeq(way, "+") {
			loops = append(loops, hotLoop(kernels[set.name+name+"F32"]))
		}
		if !slices.ContainsFunc(loops, func(l loop) bool { return l.elements == 0 }) {
			return loops, nil
		}
	}
	return nil, fmt.Errorf("found no %s loop for %s", set.title, s.label())
}

// loopEnd matches the end of a generated loop: the step of its count, a comparison, and the jump back.
var loopEnd = regexp.MustCompile(`\tADDQ? \$-(\d+), \w+\n\tCMP.*\n\t[JB]GE (loop\d+)\n`)

// hotLoop returns the loop that takes the most elements at a time, other than one that stores past the caches.
// Where a loop asks whether the data is large, it takes the branch for data in the cache.
func hotLoop(kernel string) (hot loop) {
	for _, m := range loopEnd.FindAllStringSubmatchIndex(kernel, -1) {
		elements, _ := strconv.Atoi(kernel[m[2]:m[3]])
		_, body, _ := strings.Cut(kernel[:m[1]], "\n"+kernel[m[4]:m[5]]+":\n")
		if elements <= hot.elements || strings.Contains(body, "VMOVNT") || strings.Contains(body, "\nloop") {
			continue
		}
		hot = loop{elements: elements}
		skipTo := ""
		for line := range strings.Lines(body) {
			line = strings.TrimSpace(line)
			if line == skipTo {
				skipTo = ""
			}
			if skipTo != "" || strings.HasPrefix(line, "//") || strings.HasSuffix(line, ":") {
				continue
			}
			if label, ok := strings.CutPrefix(line, "JEQ "); ok {
				skipTo = label + ":"
			}
			hot.instructions = append(hot.instructions, line)
		}
	}
	return hot
}
