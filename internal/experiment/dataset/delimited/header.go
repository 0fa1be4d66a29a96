package delimited

import (
	"slices"
	"strconv"

	"github.com/ogive-go/ogive/internal/experiment/dataset/cell"
)

// findStart returns the index of the table's first row, and whether that row is a header.
// The rows above it are titles.
func (s *sample) findStart(opt Options) (first int, isHeader bool) {
	const mostDataLikeTitles = 3 // such as "Exported,2024-01-31" above two columns
	fills := make([]int, len(s.rows))
	for i, r := range s.rows {
		fills[i] = r.filled()
	}
	usualFill := slices.Sorted(slices.Values(fills))[len(fills)/2]
	header, data, dataLike := -1, -1, 0
	for i := 0; i < len(s.rows) && dataLike <= mostDataLikeTitles; i++ {
		if fills[i] < min(2, usualFill) || 2*fills[i] <= usualFill {
			continue
		}
		e := s.compareWithRowsBelow(i, opt.Target)
		switch {
		case opt.Header != nil && *opt.Header && e.namesTarget && dataLike == 0:
			return i, true
		case opt.Header != nil && !*opt.Header || !e.suggestsHeader():
			if len(s.rows[i].cells) == s.width || e.wordsAboveValues == 0 && e.valuesAboveValues > 1 {
				if dataLike++; data < 0 {
					data = i
				}
			}
		case e.namesTarget && (dataLike == 0 || e.wordsAboveValues > e.valuesAboveValues):
			return i, true
		case dataLike == 0 && (header < 0 || fills[i] > fills[header]):
			header = i
		}
	}
	if header >= 0 {
		return header, true
	}
	if data = max(data, 0); opt.Header != nil && *opt.Header {
		return data, true
	}
	// A row of data may be as empty as a title.
	for data > 0 && len(s.rows[data-1].cells) == s.width {
		if e := s.compareWithRowsBelow(data-1, ""); e.wordsAboveValues > 0 || e.valuesAboveValues+e.repeatedWords == 0 {
			break
		}
		data--
	}
	return data, false
}

// evidence is how the cells of one row compare with the columns below them.
type evidence struct {
	cells             int
	wordsAboveValues  int  // as in a header
	valuesAboveValues int  // as in data
	repeatedWords     int  // words that their columns hold again, as in data
	namesTarget       bool // some cell is the target's name
	targetIsName      bool // and the target cannot be a column's number
	targetRepeats     bool // and its column holds that text again
	numbersColumns    bool // the cells count 0, 1, 2… or 1, 2, 3…, and most columns never hold their number
}

func (e evidence) suggestsHeader() bool {
	switch {
	case e.numbersColumns:
		return true
	case e.targetIsName && e.wordsAboveValues > 0:
		return true
	case e.targetIsName && e.valuesAboveValues > 0: // a header of years, perhaps
		return !e.targetRepeats && e.repeatedWords == 0
	case e.targetIsName: // a table of words
		return 2*e.repeatedWords <= e.cells
	case e.wordsAboveValues > 0: // or a row of data with a bad cell
		return e.wordsAboveValues > e.valuesAboveValues && e.wordsAboveValues >= e.valuesAboveValues+e.repeatedWords
	}
	return e.valuesAboveValues+e.repeatedWords == 0
}

func (s *sample) compareWithRowsBelow(index int, target string) evidence {
	r, names := s.rows[index], s.rows[index].names()
	e, shift := evidence{cells: len(names)}, 0
	if s.hasRowNames(index) {
		shift = 1
	}
	below := slices.DeleteFunc(slices.Clone(s.rows[index+1:]), func(b row) bool {
		return len(b.cells) != s.width || !slices.Contains(r.isValue, true) && slices.Equal(b.cells, r.cells) && s.hasValues()
	})
	targetAt := indexOfName(names, target)
	number, err := strconv.Atoi(target)
	e.namesTarget = targetAt >= 0
	e.targetIsName = e.namesTarget && (err != nil || number > s.width)
	counted, unseen := 0, 0
	for i, name := range names[:min(len(names), s.width-shift)] {
		values, words, repeats := 0, 0, false
		for _, b := range below {
			text := b.cells[i+shift]
			if repeats = repeats || text == name; b.isValue[i+shift] {
				values++
			} else if !isBlank(text) {
				words++
			}
		}
		switch holdsValues := values > 4*words; {
		case isBlank(name):
		case holdsValues && r.isValue[i]:
			e.valuesAboveValues++
		case holdsValues:
			e.wordsAboveValues++
		case repeats:
			e.repeatedWords++
		}
		if i == targetAt {
			e.targetRepeats = repeats
		}
		if name == strconv.Itoa(counted) || names[0] == "1" && name == strconv.Itoa(i+1) {
			if counted++; !repeats {
				unseen++
			}
		}
	}
	e.numbersColumns = counted >= max(3, len(names)-1) && 2*unseen > counted
	return e
}

func isBlank(text string) bool { return cell.IsMissing(text) || cell.IsPlaceholder(text) }
