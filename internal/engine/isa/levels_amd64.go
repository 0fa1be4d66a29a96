//go:build !purego

package isa

import "golang.org/x/sys/cpu"

const (
	avx2 Level = iota + 1
	avx512

	// Count is the number of levels in this build.
	Count = iota + 1
)

var names = [Count]string{Portable: "portable", avx2: "avx2", avx512: "avx512"}

func detect() Level {
	x := &cpu.X86
	switch {
	case !x.HasAVX2 || !x.HasFMA || !x.HasF16C:
		return Portable
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512BW && x.HasAVX512VL && x.HasBMI2:
		return avx512
	}
	return avx2
}
