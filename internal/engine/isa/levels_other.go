//go:build purego || !(amd64 || arm64)

package isa

// Count is the number of levels in this build.
const Count = 1

var names = [Count]string{Portable: "portable"}

func detect() Level { return Portable }
