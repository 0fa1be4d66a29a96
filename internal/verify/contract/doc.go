// Package contract tests what the root package promises of its results, on every
// instruction set: their accuracy, and that their bits depend on neither position,
// alignment, size nor threads.
//
// It exports a description of every entry point as an [Operation], which the root
// package's tests of its checks use too.
package contract
