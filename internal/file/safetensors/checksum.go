package safetensors

import (
	"errors"
	"fmt"
	"hash/crc32"
	"strings"
	"sync"
)

// Write puts a tensor's checksum in the metadata, under checksumPrefix and its name.
const checksumPrefix = "ogive.crc32:"

// formatChecksum includes the type, so that the checksum lapses if a tool converts the tensor.
func formatChecksum(dtype string, checksum uint32) string {
	return fmt.Sprintf("%s:%08x", dtype, checksum)
}

// Summing returns t as a tensor that sums what is read from it, in any order and on any goroutines.
// Once each byte has been read exactly once, check compares the sum with the file's, if that has one.
func (t Tensor) Summing() (summing Tensor, check func() error) {
	if !strings.HasPrefix(t.checksum, t.DType+":") {
		return t, func() error { return nil }
	}
	t.sum = new(partialSum)
	return t, func() error {
		if t.checksum != formatChecksum(t.DType, t.sum.crc) {
			return errors.New("its bytes do not match their checksum: the file is damaged, or a tool changed it and kept the old metadata")
		}
		return nil
	}
}

// A partialSum is a CRC-32 that takes its parts in any order. A CRC is a polynomial over GF(2), and
// that of the whole is the sum of the parts', each multiplied by x once for every bit that follows it.
type partialSum struct {
	sync.Mutex
	crc uint32
}

func (s *partialSum) add(part []byte, bytesAfter int64) {
	crc := crc32.ChecksumIEEE(part)
	for bit := 0; bytesAfter>>bit > 0; bit++ {
		if bytesAfter>>bit&1 == 1 {
			crc = multiply(crc, byteShifts()[bit])
		}
	}
	s.Lock()
	s.crc ^= crc
	s.Unlock()
}

// byteShifts returns x to the power 8·2ⁱ, for each i.
var byteShifts = sync.OnceValue(func() []uint32 {
	powers := []uint32{1 << (31 - 8)}
	for i := range 62 {
		powers = append(powers, multiply(powers[i], powers[i]))
	}
	return powers
})

// multiply multiplies two polynomials modulo the CRC's. The top bit of each is the coefficient of x⁰.
func multiply(a, b uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		product ^= b & -(a >> 31)
		b = b>>1 ^ crc32.IEEE&-(b&1)
	}
	return product
}
