//go:build race

package memory

// The race detector cannot see that a processor's shelf has one user at a time.
const useShelves = false
