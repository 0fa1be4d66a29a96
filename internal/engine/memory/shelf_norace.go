//go:build !race

package memory

const useShelves = true
