//go:build !linux

package memory

func useHugePages([]byte) {}

func returnToSystem([]cacheLine) {}
