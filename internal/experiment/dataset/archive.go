package dataset

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ogive-go/ogive/internal/file/npy"
)

// An archive is a .npz file with the arrays x and y. The columns of x are named x0, x1 and so on.
type archive struct {
	file  *io.SectionReader
	x, y  *zip.File
	rows  int
	width int
}

func (a *archive) survey(ctx context.Context, opt Options) (columns []*column, rows int, err error) {
	if err := a.findArrays(cmp.Or(opt.Target, "y")); err != nil {
		return nil, 0, err
	}
	opt.Target = strings.TrimSuffix(a.y.Name, ".npy")
	if err := a.measure(); err != nil {
		return nil, 0, err
	}
	names := make([]string, a.width, a.width+1)
	for i := range names {
		names[i] = "x" + strconv.Itoa(i)
	}
	columns = newColumns(append(names, opt.Target), opt)
	for _, c := range columns {
		c.inRows, c.mark = true, '.'
	}
	err = a.eachTarget(ctx, func(cell string, line int) error {
		if columns[a.width].add(cell, line); !isMissing(cell) {
			rows++
		}
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	return columns, rows, a.eachFeature(ctx, func(row, column int, value float64) error {
		if !math.IsNaN(value) {
			columns[column].addNumber(value, row+1)
		}
		return nil
	})
}

func (a *archive) findArrays(target string) error {
	files, err := zip.NewReader(a.file, a.file.Size())
	if err != nil {
		return fmt.Errorf("the archive is damaged or cut short: %w", err)
	}
	var arrays []string
	for _, f := range files.File {
		name, isArray := strings.CutSuffix(f.Name, ".npy")
		switch {
		case !isArray:
			continue
		case fold(name) == "x":
			a.x = f
		case fold(name) == fold(target):
			a.y = f
		}
		arrays = append(arrays, name)
	}
	switch {
	case arrays == nil:
		return errors.New("this is a workbook or a zip archive, not .npz: save the table as CSV")
	case a.x == nil || a.y == nil:
		return fmt.Errorf("want the arrays x and %.40s, but it holds %s", target, List(arrays))
	}
	return nil
}

// withArray opens an array for use, and names it in an error of its own.
func withArray(f *zip.File, use func(*npy.Reader) error) error {
	if f.UncompressedSize64 > MaxFileBytes {
		return errTooManyBytes
	}
	file, err := f.Open()
	if err != nil {
		return fmt.Errorf("%.40s: %w", f.Name, err)
	}
	array, err := npy.NewReader(file, int64(f.UncompressedSize64))
	if err != nil {
		return errors.Join(fmt.Errorf("%.40s: %w", f.Name, err), file.Close())
	}
	return cmp.Or(use(array), file.Close())
}

func (a *archive) measure() error {
	return withArray(a.x, func(x *npy.Reader) error {
		switch {
		case x.HoldsText():
			return errors.New("x holds strings, not numbers: save a table with text as CSV")
		case len(x.Shape) == 0 || x.Len() == 0:
			return fmt.Errorf("x has shape %v, and so no rows of numbers", x.Shape)
		}
		if err := checkSize(x.Shape[0], x.Len()/x.Shape[0]); err != nil {
			return err
		}
		a.rows, a.width = int(x.Shape[0]), int(x.Len()/x.Shape[0])
		return withArray(a.y, func(y *npy.Reader) error {
			if len(y.Shape) == 0 || y.Shape[0] != x.Shape[0] || y.Len() != x.Shape[0] {
				return fmt.Errorf("x has shape %v and the target %v: want one label or number for each row", x.Shape, y.Shape)
			}
			return nil
		})
	})
}

// eachTarget calls use with each target as a cell, so that it is read as in any other table.
func (a *archive) eachTarget(ctx context.Context, use func(cell string, line int) error) error {
	return withArray(a.y, func(y *npy.Reader) (err error) {
		var number [1]float64
		for row := range a.rows {
			var cell string
			if y.HoldsText() {
				cell, err = y.Text()
			} else {
				err = y.Numbers(number[:])
				cell = strconv.FormatFloat(number[0], 'g', -1, 64)
			}
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			if err := use(tidy(cell), row+1); err != nil {
				return err
			}
		}
		return y.End()
	})
}

// eachFeature calls use with each element of x, in the file's order. Further axes are flattened in C order.
func (a *archive) eachFeature(ctx context.Context, use func(row, column int, value float64) error) error {
	return withArray(a.x, func(x *npy.Reader) error {
		buffer, run := make([]float64, 4096), a.width
		var order []int
		if x.Fortran {
			run, order = a.rows, fortranOrder(x.Shape[1:])
		}
		outer, inner := 0, 0
		for left := a.rows * a.width; left > 0; left -= len(buffer) {
			buffer = buffer[:min(left, len(buffer))]
			if err := cmp.Or(x.Numbers(buffer), ctx.Err()); err != nil {
				return err
			}
			for _, value := range buffer {
				row, column := outer, inner
				if x.Fortran {
					row, column = inner, order[outer]
				}
				if err := use(row, column, value); err != nil {
					return err
				}
				if inner++; inner == run {
					outer, inner = outer+1, 0
				}
			}
		}
		return x.End()
	})
}

// fortranOrder lists the C-order index of each element of an array in Fortran order.
func fortranOrder(shape []int64) []int {
	order := []int{0}
	for _, dim := range shape {
		inner := order
		order = nil
		for i := range int(dim) {
			for _, index := range inner {
				order = append(order, index*int(dim)+i)
			}
		}
	}
	return order
}

func (a *archive) fill(ctx context.Context, t *Table, target *column, features []*column) error {
	rowPlaces := slices.Repeat([]int32{-1}, a.rows)
	err := a.eachTarget(ctx, func(cell string, line int) error {
		kept, err := t.addTarget(target, cell, line)
		if kept {
			rowPlaces[line-1] = int32(t.Rows() - 1)
		}
		return err
	})
	if err != nil {
		return err
	}
	places := slices.Repeat([]int{-1}, a.width)
	for i, c := range features {
		places[c.index] = i
	}
	size := t.Rows() * len(features)
	t.X = slices.Grow(t.X, size)[:size]
	return a.eachFeature(ctx, func(row, column int, value float64) (err error) {
		if rowPlaces[row] < 0 || places[column] < 0 {
			return nil
		}
		c, x := features[places[column]], &t.X[int(rowPlaces[row])*len(features)+places[column]]
		if c.codes == nil {
			*x = c.encodeNumber(value)
		} else {
			*x, err = c.encodeCategory(strconv.FormatFloat(value, 'g', -1, 64), row+1)
		}
		return err
	})
}
