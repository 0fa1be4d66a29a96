package main

import (
	"regexp"
	"slices"
	"strings"
)

// x86 processors carry out a move between vector registers by renaming them. llvm-mca's models of Intel's give it a port,
// and its models of AMD's see a dependence from one iteration to the next where a register is moved in and out.
// So moves whose source is not read again are renamed away here, and leave a nop to take their place in the front end.

var (
	vectorRegister = regexp.MustCompile(`%([xyz])mm(\d+)`)
	registerMove   = regexp.MustCompile(`^vmovaps %[yz]mm(\d+), %[yz]mm(\d+)$`)
)

// unrolled repeats the body of a loop, in LLVM's syntax, with such moves renamed away.
func unrolled(body []string, iterations int) []string {
	moves := make([][]string, len(body))
	for i, instruction := range body {
		if m := registerMove.FindStringSubmatch(instruction); m != nil && !isRead(m[1], slices.Concat(body[i+1:], body)) {
			moves[i] = m[1:]
		}
	}
	names := map[string]string{}
	name := func(number string) string {
		if renamed, ok := names[number]; ok {
			return renamed
		}
		return number
	}
	var all []string
	for range iterations {
		for i, instruction := range body {
			if m := moves[i]; m != nil {
				names[m[0]], names[m[1]], instruction = name(m[1]), name(m[0]), "nop"
			}
			all = append(all, vectorRegister.ReplaceAllStringFunc(instruction, func(r string) string {
				const prefix = len("%ymm")
				return r[:prefix] + name(r[prefix:])
			}))
		}
	}
	return all
}

// isRead reports whether the instructions read a vector register before they overwrite it.
func isRead(number string, instructions []string) bool {
	for _, instruction := range instructions {
		registers := vectorRegister.FindAllStringSubmatch(instruction, -1)
		first := slices.IndexFunc(registers, func(r []string) bool { return r[2] == number })
		if first < 0 {
			continue
		}
		// The destination comes last. Some instructions read it too, and so does one that merges under a mask.
		isDestination := first == len(registers)-1 && strings.HasSuffix(instruction, registers[first][0])
		return !isDestination || strings.HasPrefix(instruction, "vf") || strings.HasPrefix(instruction, "vpermi2")
	}
	return false
}
