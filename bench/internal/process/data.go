package process

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/ogive-go/ogive/internal/file/npy"
)

// WriteTable writes a CSV file of standard normal columns, and a class y, 0 or 1, that depends on the first and the last.
func (s *Folder) WriteTable(name string, rows, columns int) error {
	var text []byte
	values, random := make([]float64, columns), rand.New(rand.NewPCG(0, 0))
	for column := range values {
		text = fmt.Appendf(text, "x%d,", column)
	}
	text = append(text, "y\n"...)
	for range rows {
		for column := range values {
			values[column] = random.NormFloat64()
			text = fmt.Appendf(text, "%.4f,", values[column])
		}
		text = fmt.Appendln(text, math.Float64bits(values[0]*values[columns-1])>>63)
	}
	return s.writeFile(name, text)
}

// WriteImages writes a .npz file of grey 28×28 images of noise, in ten classes that differ in which row is bright.
func (s *Folder) WriteImages(name string, count int) error {
	const side, classes = 28, 10
	x, y, random := make([]float32, count*side*side), make([]float32, count), rand.New(rand.NewPCG(0, 0))
	for i := range x {
		if x[i] = float32(random.NormFloat64()); i/side%side == i/(side*side)%classes {
			x[i]++
		}
	}
	for i := range y {
		y[i] = float32(i % classes)
	}
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	add := func(name string, values []float32, shape ...int64) error {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		if err == nil {
			_, err = w.Write(npy.Header{ItemSize: 4, Shape: shape}.Bytes())
		}
		if err != nil {
			return err
		}
		return binary.Write(w, binary.LittleEndian, values)
	}
	return errors.Join(add("x.npy", x, int64(count), side, side), add("y.npy", y, int64(count)), archive.Close(), s.writeFile(name, content.Bytes()))
}

// WriteText writes a file of random sums.
func (s *Folder) WriteText(name string, size int) error {
	var text []byte
	for random := rand.New(rand.NewPCG(0, 0)); len(text) < size; {
		a, b := random.IntN(1000), random.IntN(1000)
		text = fmt.Appendf(text, "The sum of %d and %d is %d.\n", a, b, a+b)
	}
	return s.writeFile(name, text[:size])
}
