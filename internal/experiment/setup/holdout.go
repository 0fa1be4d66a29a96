package setup

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io"
	"slices"
	"sync"

	"github.com/ogive-go/ogive/internal/experiment/trial"
)

// HoldOut makes every seed use the first split, so that no training ever sees its test examples.
func (e *Experiment) HoldOut() {
	p, draw := e.Problem, e.Problem.Split
	first := sync.OnceValue(func() *trial.Split { return draw(0) })
	p.Split = func(int) *trial.Split { return first() }
	p.Design.SharedTest, e.heldOut = true, true
}

// Digest returns a hash of the data as it was read, and of its first split. The folders of searches hold it, so it must not change.
func (e *Experiment) Digest() string {
	hash, s := sha256.New(), e.Problem.Split(0)
	for _, values := range append(e.content(), s.Train.IDs, s.Validation.IDs, s.Test.IDs) {
		switch values := values.(type) {
		case []float32:
			writeValues(hash, values)
		case []int32:
			writeValues(hash, values)
		case []uint8:
			writeValues(hash, values)
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// writeValues writes a count and then the values to a hash, which never fails.
func writeValues[T float32 | int32 | uint8](hash io.Writer, values []T) {
	_ = binary.Write(hash, binary.LittleEndian, int64(len(values)))
	for chunk := range slices.Chunk(values, 1<<16) { // since Write copies them
		_ = binary.Write(hash, binary.LittleEndian, chunk)
	}
}
