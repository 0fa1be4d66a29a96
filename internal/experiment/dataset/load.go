package dataset

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"

	"github.com/ogive-go/ogive/internal/experiment/dataset/delimited"
	"github.com/ogive-go/ogive/internal/file/regular"
)

// The limits on a table. Package delimited has those on its file.
const (
	MaxRows       = 10_000_000
	MaxColumns    = 20_000 // also of a network's inputs, where each category counts as a column
	MaxCells      = 250_000_000
	MaxCategories = 1000 // of a column, beyond which the rarest are pooled; and of classes
	MinRows       = 20
	MinTestRows   = 5
)

//go:embed digits.csv
var digits []byte

// Digits returns the built-in data set: 1,797 images of 8×8 pixels.
func Digits(ctx context.Context, opt Options) (*Data, error) {
	if opt.Target == "" {
		opt.Target = "digit"
	}
	data, err := Parse(ctx, "digits", digits, opt)
	if err != nil {
		return nil, err
	}
	data.Credit = "Optical Recognition of Handwritten Digits, E. Alpaydin and C. Kaynak, 1998, " +
		"UCI Machine Learning Repository, doi:10.24432/C50P49, CC BY 4.0"
	return data, nil
}

// Load reads a table from delimited text such as CSV, which may be gzipped, or from a .npz file.
func Load(ctx context.Context, path string, opt Options) (data *Data, err error) {
	err = withFile(path, func(file *io.SectionReader) error {
		data, err = read(ctx, path, file, opt)
		return err
	})
	return data, err
}

// Parse is Load for a file's content.
func Parse(ctx context.Context, name string, content []byte, opt Options) (*Data, error) {
	return read(ctx, name, io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), opt)
}

func withFile(path string, use func(*io.SectionReader) error) error {
	file, size, err := regular.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(use(io.NewSectionReader(file, 0, size)), file.Close())
}

// A source is a table in one of the formats. It is read twice: the first pass learns what each
// column holds, which settles how to read it, and the second fills a matrix of the right size.
type source interface {
	// survey makes the first pass. It returns the columns, and at least the number of rows that have a target.
	survey(ctx context.Context, opt Options) (columns []*column, rows int, err error)
	// fill makes the second pass, and reads the plan's columns into m.
	fill(ctx context.Context, p *plan, m *matrix) error
	// remark adds what the user should know of the file's layout to the notes.
	remark(data *Data)
}

func newSource(file *io.SectionReader, forTest, ofImages bool) (source, error) {
	switch {
	case file.Size() > delimited.MaxFileBytes:
		return nil, delimited.ErrTooLarge
	case startsWith(file, "PK\x03\x04"):
		return &archive{file: file, forTest: forTest, ofImages: ofImages}, nil
	case ofImages:
		return nil, errNotImages
	case startsWith(file, "\x93NUMPY"):
		return nil, errors.New("a .npy file holds one array: save both with numpy.savez(file, x=x, y=y)")
	case startsWith(file, "\xd0\xcf\x11\xe0"), startsWith(file, "PAR1\x15"):
		return nil, errors.New("this is an Excel or Parquet file: save the table as CSV")
	}
	return &sheet{content: file}, nil
}

func startsWith(file io.ReaderAt, magic string) bool {
	head := make([]byte, len(magic))
	_, err := file.ReadAt(head, 0)
	return err == nil && string(head) == magic
}

func read(ctx context.Context, name string, file *io.SectionReader, opt Options) (*Data, error) {
	if err := opt.check(); err != nil {
		return nil, err
	}
	src, err := newSource(file, false, opt.images)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	data := &Data{Name: name}
	p, err := readTraining(ctx, data, src, opt)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	testName := opt.Test
	addTest := func(file *io.SectionReader) error {
		if err := readTest(ctx, data, p, file, opt); err != nil {
			return fmt.Errorf("%s: %w", testName, err)
		}
		return nil
	}
	if a, ok := src.(*archive); opt.Test != "" {
		err = withFile(opt.Test, addTest)
	} else if ok && a.hasTestArrays {
		testName = name
		data.remark("Test file", "They are the archive's own x_test and y_test")
		err = addTest(file)
	}
	if err != nil {
		return nil, err
	}
	data.examineRows()
	return data, ctx.Err()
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
	m, err := p.fill(ctx, src)
	if err != nil {
		return nil, err
	}
	src.remark(data)
	if err := p.finish(data, m); err != nil || !opt.images {
		return p, err
	}
	return p, src.(*archive).readPixels(ctx, data, &data.Table, opt.Layout)
}

func readTest(ctx context.Context, data *Data, training *plan, file *io.SectionReader, opt Options) error {
	src, err := newSource(file, true, opt.images)
	if err != nil {
		return err
	}
	columns, rows, err := src.survey(ctx, training.optionsForTest(opt))
	if err != nil {
		return err
	}
	p, err := training.applyTo(columns, rows)
	if err != nil {
		return err
	}
	m, err := p.fill(ctx, src)
	if err != nil {
		return err
	}
	if err := p.finishTest(data, m); err != nil || !opt.images {
		return err
	}
	return src.(*archive).readPixels(ctx, data, data.Test, opt.Layout)
}

var errChanged = errors.New("the file changed while it was being read")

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
