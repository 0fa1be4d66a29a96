package main

import (
	"regexp"
	"slices"
	"strings"
)

// These translate the instructions of the generated loops from Go's assembly syntax to LLVM's.

func (set instructionSet) translate(instruction string) string {
	mnemonic, rest, _ := strings.Cut(instruction, " ")
	if set.triple == "aarch64" {
		return translateARM(mnemonic, rest)
	}
	return translateX86(mnemonic, strings.Split(rest, ", "), set.lanes)
}

func translateARM(mnemonic, rest string) string {
	if _, standard, ok := strings.Cut(rest, " // "); ok {
		return standard // the comment on a WORD
	}
	operands := strings.Split(strings.NewReplacer("$", "#", "R", "x").Replace(rest), ", ")
	slices.Reverse(operands)
	switch {
	case mnemonic == "BGE":
		return "b.ge ."
	case mnemonic != "CMP" && len(operands) == 2:
		operands = slices.Insert(operands, 0, operands[0])
	}
	return strings.ToLower(mnemonic) + " " + strings.Join(operands, ", ")
}

var x86Rewrites = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`^pool<>\+(\d+)\(SB\)$`), "$1(%rip)"},
	{regexp.MustCompile(`^\w+\+(\d+)\(FP\)$`), "$1(%rsp)"},
	{regexp.MustCompile(`\)\((\w+)\*1\)`), ",$1)"},
	{regexp.MustCompile(`\b([ABCD]X|SI|DI)\b`), "%r$1"},
	{regexp.MustCompile(`\b(R\d+|K\d)\b`), "%$1"},
	{regexp.MustCompile(`^([XYZ])(\d+)$`), "%${1}mm$2"},
}

// translateX86 returns AT&T syntax, whose operands are in nearly the same order.
func translateX86(mnemonic string, operands []string, lanes int) string {
	mnemonic, zeroing := strings.CutSuffix(mnemonic, ".Z")
	mnemonic, broadcasts := strings.CutSuffix(mnemonic, ".BCST")
	if mnemonic[0] == 'J' {
		return strings.ToLower(strings.Replace(mnemonic, "JEQ", "JE", 1)) + " ."
	}
	for i := range operands {
		for _, r := range x86Rewrites {
			operands[i] = r.pattern.ReplaceAllString(operands[i], r.with)
		}
		if broadcasts && strings.HasSuffix(operands[i], ")") {
			operands[i] += map[int]string{8: "{1to8}", 16: "{1to16}"}[lanes]
		}
	}
	if mask := len(operands) - 2; mask > 0 && strings.HasPrefix(operands[mask], "%K") {
		operands = append(operands[:mask], operands[mask+1]+" {"+operands[mask]+"}")
		if zeroing {
			operands[mask] += " {z}"
		}
	}
	if strings.HasPrefix(mnemonic, "CMP") {
		slices.Reverse(operands)
	}
	return strings.ToLower(mnemonic + " " + strings.Join(operands, ", "))
}
