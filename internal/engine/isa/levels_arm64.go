//go:build !purego

package isa

const neon Level = 1

// Count is the number of levels in this build.
const Count = 2

var names = [Count]string{Portable: "portable", neon: "neon"}

// Every arm64 CPU that Go runs on has NEON.
func detect() Level { return neon }
