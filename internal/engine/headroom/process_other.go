//go:build !linux

package headroom

func processLimits() []limit { return nil }
