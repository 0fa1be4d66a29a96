// Package dataset reads a user's table into a float32 matrix, and says how it read it.
//
// A file is read twice. The first pass tallies what each column holds, which settles
// how to read it; the second fills a matrix of exactly the right size.
package dataset

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
)

// The limits on a table.
const (
	MaxRows       = 10_000_000
	MaxColumns    = 20_000 // also of a network's inputs, where a category counts as a column
	MaxCells      = 250_000_000
	MaxCategories = 1000 // of a column, and of classes
	MaxFileBytes  = 4 << 30
	MaxLineBytes  = 1 << 20
	MinRows       = 20
	MinTestRows   = 5
)

// A Task is what a network learns to do with the target.
type Task string

// The tasks. The zero Task is inferred from the target.
const (
	Classification Task = "classification"
	Regression     Task = "regression"
)

// Options say how to read a table. Columns are named without regard to case.
type Options struct {
	Target      string
	Task        Task
	Test        string   // a file of test rows, with the same columns
	Ignore      []string // columns to leave out
	Categorical []string // columns to read as categories, whatever they look like
	Numeric     []string // columns to read as numbers, even if they seem to number the rows
	Decimal     byte     // the decimal mark, or 0 to infer it
}

// Data is a table that has been read.
type Data struct {
	Name     string
	Credit   string
	Task     Task
	Reason   string   // why that is the task
	Target   Column   // its categories are the classes
	Features []Column // in the order of X
	LeftOut  []LeftOut
	Table
	Test *Table // nil without a test file

	Outliers   []Outlier
	Groups     *Groups // nil if the rows may be split freely
	Copies     int     // rows whose features repeat those of an earlier row
	TestCopies int     // rows of Test whose features are those of a training row
	Time       *Time   // nil without a column of dates
	Leaks      []Leak
}

// A Column describes the values of a feature, or of the target.
type Column struct {
	Name       string
	Categories []string // nil for numbers; "" stands for a missing cell
	Missing    int
	Dates      bool
}

// LeftOut names a column that is no feature, and says why.
type LeftOut struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// A Table holds rows of features, and their targets.
//
// A missing number is NaN. A category is its index, or NaN if only the test file has it.
// A column whose numbers are too close together for float32 is shifted by a constant.
type Table struct {
	X        []float32
	Y        []float32
	NoTarget int // rows that were left out for lack of a target
	Missing  int // cells of X that were empty
}

// Rows returns the number of rows.
func (t *Table) Rows() int { return len(t.Y) }

//go:embed digits.csv
var digits []byte

// Digits returns the built-in data set: 1,797 images of 8×8 pixels.
func Digits(ctx context.Context, opt Options) (*Data, error) {
	if opt.Target == "" {
		opt.Target = "digit"
	}
	data, err := read(ctx, "digits", io.NewSectionReader(bytes.NewReader(digits), 0, int64(len(digits))), opt)
	if err != nil {
		return nil, err
	}
	data.Credit = "Optical Recognition of Handwritten Digits, E. Alpaydin and C. Kaynak, 1998, " +
		"UCI Machine Learning Repository, doi:10.24432/C50P49, CC BY 4.0"
	return data, nil
}

// Load reads a CSV or TSV file, which may be gzipped, or a .npz file with x and y.
func Load(ctx context.Context, path string, opt Options) (data *Data, err error) {
	err = withFile(path, func(file *io.SectionReader) error {
		data, err = read(ctx, path, file, opt)
		return err
	})
	return data, err
}

func withFile(path string, use func(*io.SectionReader) error) error {
	// Before opening, because opening a named pipe blocks.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s: not a regular file, which a table must be", path)
	case info.Size() > MaxFileBytes:
		return fmt.Errorf("%s: %w", path, errTooManyBytes)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(use(io.NewSectionReader(file, 0, info.Size())), file.Close())
}

// A source is a file in one of the formats.
type source interface {
	// survey tallies the columns, the target among them, and counts the rows that have one.
	survey(ctx context.Context, opt Options) (columns []*column, rows int, err error)
	// fill reads those rows into t, through columns that survey returned.
	fill(ctx context.Context, t *Table, target *column, features []*column) error
}

func open(file *io.SectionReader) source {
	if startsWith(file, "PK\x03\x04") {
		return &archive{file: file}
	}
	return &sheet{file: file}
}

func startsWith(file io.ReaderAt, magic string) bool {
	head := make([]byte, len(magic))
	_, err := file.ReadAt(head, 0)
	return err == nil && string(head) == magic
}

func read(ctx context.Context, name string, file *io.SectionReader, opt Options) (*Data, error) {
	data := &Data{Name: name}
	p, err := readTraining(ctx, data, open(file), opt)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if opt.Test == "" {
		return data, nil
	}
	return data, withFile(opt.Test, func(file *io.SectionReader) error {
		if data.Test, err = readTest(ctx, p, open(file), opt); err != nil {
			return fmt.Errorf("%s: %w", opt.Test, err)
		}
		return nil
	})
}

func readTraining(ctx context.Context, data *Data, src source, opt Options) (*plan, error) {
	columns, rows, err := src.survey(ctx, opt)
	if err != nil {
		return nil, err
	}
	if rows < MinRows {
		return nil, tooFewRows(rows, MinRows)
	}
	p, err := makePlan(columns, rows, opt)
	if err != nil {
		return nil, err
	}
	if data.Table, err = p.fill(ctx, src); err != nil {
		return nil, err
	}
	return p, p.describe(data)
}

func readTest(ctx context.Context, training *plan, src source, opt Options) (*Table, error) {
	columns, rows, err := src.survey(ctx, opt)
	if err != nil {
		return nil, err
	}
	p, err := training.applyTo(columns, rows)
	if err != nil {
		return nil, err
	}
	t, err := p.fill(ctx, src)
	if err == nil && t.Rows() < MinTestRows {
		err = tooFewRows(t.Rows(), MinTestRows)
	}
	return &t, err
}

var (
	errTooManyBytes = fmt.Errorf("the table is larger than %d GiB, which is the limit", MaxFileBytes>>30)
	errChanged      = errors.New("the file changed while it was being read")
)

func tooFewRows(rows, least int) error {
	return fmt.Errorf("too few rows: %d with a target, and at least %d are needed", rows, least)
}

func checkSize(rows, columns int64) error {
	switch {
	case columns > MaxColumns:
		return fmt.Errorf("the table has %d columns; the limit is %d", columns, MaxColumns)
	case rows > MaxRows:
		return fmt.Errorf("the table has more than %d rows, which is the limit", MaxRows)
	case rows*columns > MaxCells:
		return fmt.Errorf("the table has more than %d cells, which is the limit", MaxCells)
	}
	return nil
}
