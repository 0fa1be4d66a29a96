// Package memory lends scratch space, so that warm calls allocate nothing, allocates
// weights on huge pages, and tells whether slices overlap.
package memory
