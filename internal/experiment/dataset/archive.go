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

	"github.com/ogive-go/ogive/internal/experiment/dataset/cell"
	"github.com/ogive-go/ogive/internal/experiment/dataset/delimited"
	"github.com/ogive-go/ogive/internal/file/npy"
)

// An archive is a .npz file with the arrays x and y, or with x_train, y_train, x_test and y_test
// as Keras has them. The columns of x are named x0, x1 and so on.
type archive struct {
	file          *io.SectionReader
	forTest       bool // x_test is wanted, rather than x_train
	ofImages      bool // each row of x is an image, whose number stands in for it as the only column
	hasTestArrays bool
	x, y          *zip.File
	groups        *zip.File // nil unless an array holds the groups
	shape         []int64   // of x
	rows, width   int
}

func arrayName(f *zip.File) string { return strings.TrimSuffix(f.Name, ".npy") }

func (a *archive) survey(ctx context.Context, opt Options) (columns []*column, rows int, err error) {
	if err := a.findArrays(cmp.Or(opt.Target, "y"), opt.Group); err != nil {
		return nil, 0, err
	}
	if err := a.measure(); err != nil {
		return nil, 0, err
	}
	names := make([]string, a.width, a.width+2)
	for i := range names {
		names[i] = "x" + strconv.Itoa(i)
	}
	if names = append(names, arrayName(a.y)); a.groups != nil {
		names = append(names, arrayName(a.groups))
	}
	opt.Target = arrayName(a.y)
	if a.ofImages {
		opt.Numeric = names[:1]
	}
	if columns, err = newColumns(names, opt); err != nil {
		return nil, 0, err
	}
	for _, c := range columns {
		c.inArray, c.mark = true, '.'
	}
	target := columns[a.width]
	if target.labelsImages = a.ofImages; target.role != targetRole {
		return nil, 0, fmt.Errorf("the target %.40q has the name of a column of x: rename the array", target.name)
	}
	err = a.eachLabel(ctx, a.y, func(text string, row int) error {
		if target.admits(text, row+1) {
			target.observe(text, row+1)
			rows++
		}
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	chooseDateOrders(columns, opt.Dates)
	return columns, rows, a.eachFeature(ctx, func(r run) error {
		for i, value := range r.values {
			if row, column := r.place(i); !math.IsNaN(value) {
				columns[column].addNumber(value, row+1)
			}
		}
		return nil
	})
}

func (a *archive) remark(*Data) {}

func (a *archive) findArrays(target, groups string) error {
	files, err := zip.NewReader(a.file, a.file.Size())
	if err != nil {
		return fmt.Errorf("the archive is damaged or cut short: %w", err)
	}
	var arrays []*zip.File
	var names []string
	for _, f := range files.File {
		if strings.HasSuffix(f.Name, ".npy") {
			arrays, names = append(arrays, f), append(names, arrayName(f))
		}
	}
	if arrays == nil {
		return errors.New("this is a workbook or a zip archive, not .npz: save the table as CSV, or unzip it")
	}
	// array returns the array with the first of these names that one has. An exact name wins over another case.
	array := func(wanted ...string) *zip.File {
		for _, name := range wanted {
			at := slices.Index(names, name)
			if at < 0 {
				at = slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
			}
			if at >= 0 {
				return arrays[at]
			}
		}
		return nil
	}
	stem := strings.TrimSuffix(target, "_train")
	switch xTest, yTest := array("x_test"), array(stem+"_test"); {
	case a.forTest && array("x") == nil && xTest != nil:
		a.x, a.y = xTest, yTest
	case array("x") != nil:
		a.x, a.y = array("x"), array(target, stem)
	default:
		a.x, a.y = array("x_train"), array(stem+"_train", target)
		a.hasTestArrays = xTest != nil && yTest != nil
	}
	if a.x == nil || a.y == nil || a.x == a.y {
		return fmt.Errorf("want the arrays x and %.40s, or x_train and %.40[1]s_train, but it holds %s", stem, quotedList(names))
	}
	if a.groups = array(groups); groups == "" || a.groups == a.y {
		a.groups = nil
	}
	return nil
}

// withArray calls use with a reader of an array. If the array cannot be opened, the error names it.
func withArray(f *zip.File, use func(*npy.Reader) error) error {
	if f.UncompressedSize64 > delimited.MaxFileBytes {
		return delimited.ErrTooLarge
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

// measure sets the number of rows and columns, and checks that the arrays agree on them.
func (a *archive) measure() error {
	return withArray(a.x, func(x *npy.Reader) error {
		switch {
		case x.HoldsText():
			return errors.New("x holds strings, not numbers: save a table with text as CSV")
		case len(x.Shape) == 0 || x.Len() == 0:
			return fmt.Errorf("x has shape %v, and so no rows of numbers", x.Shape)
		}
		check, width := checkSize, x.Len()/x.Shape[0]
		if a.ofImages {
			check, width = checkImageSize, 1
		}
		if err := check(x.Shape[0], x.Len()/x.Shape[0]); err != nil {
			return err
		}
		a.shape, a.rows, a.width = x.Shape, int(x.Shape[0]), int(width)
		checkLength := func(f *zip.File) error {
			return withArray(f, func(y *npy.Reader) error {
				if len(y.Shape) == 0 || y.Shape[0] != x.Shape[0] || y.Len() != x.Shape[0] {
					return fmt.Errorf("%s has shape %v and %.40s has %v: want one label or number for each row", arrayName(a.x), x.Shape, arrayName(f), y.Shape)
				}
				return nil
			})
		}
		if err := checkLength(a.y); err != nil || a.groups == nil {
			return err
		}
		return checkLength(a.groups)
	})
}

// eachLabel calls use with each element of an array as a tidy cell, so that it is read as in any other table.
func (a *archive) eachLabel(ctx context.Context, f *zip.File, use func(text string, row int) error) error {
	return withArray(f, func(labels *npy.Reader) error {
		for row := range a.rows {
			text, err := labels.Text()
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			if err := use(cell.Tidy(text), row); err != nil {
				return err
			}
		}
		return labels.End()
	})
}

// A run is some elements of x that follow each other in the file: along a row or, in Fortran order, down a column.
type run struct {
	values      []float64
	row, column int // of the first
	down        bool
}

// place returns the row and the column of r.values[i].
func (r run) place(i int) (row, column int) {
	if r.down {
		return r.row + i, r.column
	}
	return r.row, r.column + i
}

// eachFeature calls use with all the cells of the table's features.
func (a *archive) eachFeature(ctx context.Context, use func(run) error) error {
	if !a.ofImages {
		return a.eachRun(ctx, use)
	}
	number := make([]float64, 1)
	for row := range a.rows {
		number[0] = float64(row)
		if err := use(run{values: number, row: row}); err != nil {
			return err
		}
	}
	return nil
}

// eachRun calls use with all the elements of x, in the file's order. Further axes are flattened in C order.
func (a *archive) eachRun(ctx context.Context, use func(run) error) error {
	return withArray(a.x, func(x *npy.Reader) error {
		lines, length := a.rows, int(x.Len())/a.rows
		var columnOf []int
		if x.Fortran {
			lines, length, columnOf = length, lines, fortranOrder(x.Shape[1:])
		}
		buffer := make([]float64, min(length, 4096))
		for line := range lines {
			for from := 0; from < length; from += len(buffer) {
				r := run{values: buffer[:min(len(buffer), length-from)], row: line, column: from}
				if x.Fortran {
					r.row, r.column, r.down = from, columnOf[line], true
				}
				if err := cmp.Or(x.Numbers(r.values), ctx.Err()); err != nil {
					return err
				}
				if err := use(r); err != nil {
					return err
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

func (a *archive) fill(ctx context.Context, p *plan, m *matrix) error {
	rowAt := slices.Repeat([]int32{-1}, a.rows) // each row's place in the matrix
	err := a.eachLabel(ctx, a.y, func(text string, row int) error {
		kept, err := m.startRow(p.target, delimited.Cell{Text: text, Number: math.NaN()}, row+1)
		if kept {
			rowAt[row] = int32(m.Rows() - 1)
		}
		return err
	})
	if err == nil && a.groups != nil {
		err = a.eachLabel(ctx, a.groups, func(text string, row int) error {
			if rowAt[row] >= 0 {
				m.addGroup(text)
			}
			return nil
		})
	}
	if err != nil {
		return err
	}
	featureAt := slices.Repeat([]int{-1}, a.width)
	for i, c := range p.features {
		featureAt[c.index] = i
	}
	size := m.Rows() * len(p.features)
	m.X = slices.Grow(m.X, size)[:size]
	return a.eachFeature(ctx, func(r run) (err error) {
		for i, value := range r.values {
			row, column := r.place(i)
			if rowAt[row] < 0 {
				continue
			}
			if p.group != nil && p.group.index == column {
				m.addGroup(strconv.FormatFloat(value, 'g', -1, 64))
			}
			if featureAt[column] < 0 {
				continue
			}
			c, x := p.features[featureAt[column]], &m.X[int(rowAt[row])*len(p.features)+featureAt[column]]
			if c.categorySet == nil {
				*x = c.encodeNumber(value)
			} else if *x, err = c.encodeCategory(strconv.FormatFloat(value, 'g', -1, 64), row+1); err != nil {
				return err
			}
		}
		return nil
	})
}
