package main

import (
	"os/exec"
	"slices"
	"testing"
)

func TestTranslate(t *testing.T) {
	avx512, neon := instructionSets[1], instructionSets[2]
	for _, c := range []struct {
		set      instructionSet
		in, want string
	}{
		{avx512, "VFMADD213PS.BCST.Z pool<>+8(SB), Z1, K2, Z30", "vfmadd213ps 8(%rip){1to16}, %zmm1, %zmm30 {%k2} {z}"},
		{avx512, "VCMPPS $17, Z1, Z2, K1", "vcmpps $17, %zmm1, %zmm2, %k1"},
		{avx512, "VMOVUPS Y3, 32(DI)(R8*1)", "vmovups %ymm3, 32(%rdi,%r8)"},
		{avx512, "CMPB large+80(FP), $0", "cmpb $0, 80(%rsp)"},
		{avx512, "JEQ skip3", "je ."},
		{neon, "WORD $0x4e21cc40 // fmla v0.4s, v2.4s, v1.4s", "fmla v0.4s, v2.4s, v1.4s"},
		{neon, "ADD $-16, R1", "add x1, x1, #-16"},
		{neon, "CMP $16, R1", "cmp x1, #16"},
	} {
		if got := c.set.translate(c.in); got != c.want {
			t.Errorf("%s: got %q, want %q", c.in, got, c.want)
		}
	}
}

func TestHotLoopIsTheWidestThatStaysInCache(t *testing.T) {
	const kernel = `
loop1:
	VMOVNTPS Y0, 0(BX)
	ADDQ $-64, AX
	CMPQ AX, $64
	JGE loop1
loop2:
	// Rows.
loop3:
	CMPB large+80(FP), $0
	JEQ skip4
	PREFETCHT1 8192(DI)
skip4:
	VMOVUPS Y0, 0(BX)
	ADDQ $-16, AX
	CMPQ AX, $16
	JGE loop3
	ADDQ $-32, DX
	CMPQ DX, $32
	JGE loop2
loop5:
	ADDQ $-8, AX
	CMPQ AX, $8
	JGE loop5
`
	want := []string{"CMPB large+80(FP), $0", "JEQ skip4", "VMOVUPS Y0, 0(BX)", "ADDQ $-16, AX", "CMPQ AX, $16", "JGE loop3"}
	if got := hotLoop(kernel); got.elements != 16 || !slices.Equal(got.instructions, want) {
		t.Errorf("got %+v", got)
	}
}

// A kernel that is renamed must be renamed in subjects too.
func TestEverySubjectHasItsLoops(t *testing.T) {
	if exec.CommandContext(t.Context(), "git", "rev-parse").Run() != nil {
		t.Skip("needs a git checkout")
	}
	kernels, err := readKernels("")
	if err != nil {
		t.Fatal(err)
	}
	for _, set := range instructionSets {
		for _, s := range subjects {
			if _, err := s.loops(set, kernels); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestOnlyMovesOfDeadRegistersAreRenamed(t *testing.T) {
	body := []string{"vmovaps %ymm0, %ymm2", "vfmadd213ps %ymm1, %ymm0, %ymm2", "vmovaps %ymm2, %ymm1"}
	want := []string{body[0], body[1], "nop", "vmovaps %ymm0, %ymm1", "vfmadd213ps %ymm2, %ymm0, %ymm1", "nop"}
	if got := unrolled(body, 2); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
