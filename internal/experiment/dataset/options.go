package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/ogive-go/ogive/internal/experiment/dataset/cell"
	"github.com/ogive-go/ogive/internal/render/console"
)

// Options say how to read a table. A column is given by its name, in any case, or by its number from 1.
// What is left empty is inferred from the file.
type Options struct {
	Target      string
	Task        Task
	Test        string   // a file of test rows, with the same columns
	Group       string   // a column whose equal values must stay on one side of a split
	Ignore      []string // columns to leave out
	Categorical []string // columns to read as categories, spelled as they are
	Numeric     []string // columns to read as numbers, even if they look like row numbers, dates or outliers
	Decimal     byte     // the decimal mark
	Dates       string   // the order in 01/02/03: one of DateOrders
	Header      *bool    // whether the first row names the columns
	Encoding    string   // a WHATWG label such as windows-1252; the default is UTF-8
	Layout      string   // of an array of images: one of ChannelOrders
	Size        int      // the longest side to which the pictures of a folder are shrunk; the default is DefaultSide

	images bool            // the rows of an archive are images
	needed map[string]bool // for a test file, the folded names of the features; other columns are ignored
}

// DateOrders are the values of Options.Dates.
var DateOrders = cell.OrderNames[:]

// CheckUsedOnly returns an error if an option is set, other than the allowed ones, which are named as their flags are.
// input describes what is being read.
func (opt Options) CheckUsedOnly(input string, allowed ...string) error {
	isSet := map[string]bool{
		"target": opt.Target != "", "task": opt.Task != "", "test": opt.Test != "", "group": opt.Group != "",
		"ignore": opt.Ignore != nil, "categorical": opt.Categorical != nil, "numeric": opt.Numeric != nil, "decimal": opt.Decimal != 0,
		"dates": opt.Dates != "", "header": opt.Header != nil, "encoding": opt.Encoding != "", "layout": opt.Layout != "", "size": opt.Size != 0,
	}
	for _, flag := range slices.Sorted(maps.Keys(isSet)) {
		if isSet[flag] && !slices.Contains(allowed, flag) {
			return fmt.Errorf("--%s does not apply to %s", flag, input)
		}
	}
	if opt.Size < 0 || opt.Size > MaxSide {
		return fmt.Errorf("--size must be from 1 to %d", MaxSide)
	}
	return nil
}

// check returns an error if an option is wrong, whatever the file holds.
func (opt Options) check() error {
	if !opt.images && (opt.Layout != "" || opt.Size != 0) {
		return errors.New("--layout and --size apply only to images, as --arch cnn reads them")
	}
	_, err := opt.encoding()
	return cmp.Or(err, console.CheckChoice("dates", cmp.Or(opt.Dates, DateOrders[0]), DateOrders))
}

func (opt Options) encoding() (encoding.Encoding, error) {
	if opt.Encoding == "" {
		return nil, nil
	}
	e, err := htmlindex.Get(opt.Encoding)
	if err != nil {
		return nil, fmt.Errorf("unknown encoding %.40q: use a name such as windows-1252, iso-8859-2, utf-16le, shift_jis or gbk", opt.Encoding)
	}
	return e, nil
}
