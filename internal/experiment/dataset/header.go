package dataset

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// A header is the row that names the columns.
type header struct {
	separator rune
	names     []string // tidy, without empty ones at the end
	line      int      // where it starts
	lastLine  int
}

// findHeader looks, in the first lines of a file, for the row that names the target.
// That settles the separator too.
func findHeader(l *lines, target string) (header, error) {
	sample, err := firstLines(l)
	switch {
	case err != nil:
		return header{}, err
	case strings.TrimSpace(sample) == "":
		return header{}, errors.New("the file is empty")
	case strings.HasPrefix(sample, "\x93NUMPY"):
		return header{}, errors.New("a .npy file holds one array: save both with numpy.savez(file, x=x, y=y)")
	case 4*strings.Count(sample, "\x00") > len(sample) || strings.Contains(sample[:min(len(sample), 16)], "\x00"):
		return header{}, errors.New("this is not text: save the table as CSV, in UTF-8")
	}
	var found, likely header
	for _, separator := range ",;\t|" {
		candidates := headerCandidates(sample, separator)
		if len(candidates) > 0 && len(candidates[0].names) > len(likely.names) {
			likely = candidates[0]
		}
		i := slices.IndexFunc(candidates, func(h header) bool {
			return slices.ContainsFunc(h.names, func(name string) bool { return target != "" && fold(name) == fold(target) })
		})
		if i >= 0 && len(candidates[i].names) > len(found.names) {
			found = candidates[i]
		}
	}
	switch {
	case found.names != nil:
		return found, found.check(target)
	case likely.names == nil:
		return header{}, errors.New("found no table: it needs two or more columns, separated by commas, semicolons, tabs or bars")
	case target == "":
		return header{}, fmt.Errorf("say which column to predict, with --target; line %d names %s", likely.line, List(likely.names))
	}
	return header{}, fmt.Errorf("no column is named %.40q; line %d should name the columns, and has %s", target, likely.line, List(likely.names))
}

func firstLines(l *lines) (string, error) {
	const mostLines = 100
	var sample strings.Builder
	for l.count < mostLines && sample.Len() < MaxLineBytes {
		line, err := l.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return "", err
		}
		sample.Write(line)
		sample.WriteByte('\n')
	}
	return sample.String(), nil
}

// headerCandidates returns the rows that are too full to be a title, down to the first one of numbers.
func headerCandidates(sample string, separator rune) []header {
	reader := csv.NewReader(bytes.NewReader(appendUnpadded(nil, []byte(sample), byte(separator))))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, true
	var rows []header
	var sizes []int
	for {
		cells, err := reader.Read()
		if err != nil {
			break
		}
		h := header{separator: separator, names: cells}
		h.line, _ = reader.FieldPos(0)
		h.lastLine = h.line + strings.Count(strings.Join(cells, ""), "\n")
		for i, cell := range cells {
			cells[i] = tidy(cell)
		}
		cells[0] = strings.TrimPrefix(cells[0], "# ") // as numpy.savetxt writes it
		for len(h.names) > 0 && h.names[len(h.names)-1] == "" {
			h.names = h.names[:len(h.names)-1]
		}
		if len(h.names) > 0 {
			rows, sizes = append(rows, h), append(sizes, h.count(func(cell string) bool { return cell != "" }))
		}
	}
	var candidates []header
	usual := slices.Sorted(slices.Values(sizes))
	for i, h := range rows {
		if sizes[i] < 2 || 2*sizes[i] <= usual[len(usual)/2] {
			continue
		}
		candidates = append(candidates, h)
		if 2*h.count(func(cell string) bool { _, ok := readNumber(cell, '.'); return ok }) > sizes[i] {
			break
		}
	}
	return candidates
}

func (h header) count(matches func(cell string) bool) (n int) {
	for _, name := range h.names {
		if matches(name) {
			n++
		}
	}
	return n
}

func (h header) check(target string) error {
	if err := checkSize(0, int64(len(h.names))); err != nil {
		return err
	}
	seen := map[string]int{}
	for i, name := range h.names {
		if fold(name) == fold(target) && !slices.Contains(h.names, target) {
			name = fold(name)
		}
		if first, ok := seen[name]; ok && name != "" {
			return fmt.Errorf("line %d: columns %d and %d are both named %.40q", h.line, first+1, i+1, h.names[i])
		}
		seen[name] = i
	}
	return nil
}
