package split

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func count(rows []int32, matches func(row int32) bool) (n int) {
	for _, row := range rows {
		if matches(row) {
			n++
		}
	}
	return n
}

func TestEveryPartHasItsShareOfAClass(t *testing.T) {
	p := Plan{Rows: 500, Strata: make([]uint16, 500)}
	for row := range p.Strata {
		p.Strata[row] = uint16(min(row%10, 1))
	}
	for index := range 10 {
		r := New(p).Draw(1, index)
		for want, part := range map[int][]int32{320: r.Train, 80: r.Validation, 100: r.Test} {
			if rare := count(part, func(row int32) bool { return row%10 == 0 }); len(part) != want || rare != want/10 {
				t.Errorf("split %d: %d of %d rows are of the rare class, want %d of %d", index, rare, len(part), want/10, want)
			}
		}
	}
	if s := New(p); slices.Equal(s.Draw(1, 0).Test, s.Draw(1, Folds).Test) || slices.Equal(s.Draw(1, 0).Test, s.Draw(2, 0).Test) {
		t.Error("another round or another seed gave the same split")
	}
}

func TestNumbersAreStratifiedByRange(t *testing.T) {
	y := make([]float32, 200)
	for row, value := range rand.New(rand.NewPCG(1, 1)).Perm(len(y)) {
		y[row] = float32(value)
	}
	r := New(Plan{Rows: len(y), Strata: Ranges(y)}).Draw(1, 0)
	if low := count(r.Test, func(row int32) bool { return y[row] < 100 }); low != 20 {
		t.Errorf("%d of 40 test rows are below the median", low)
	}
}

func TestRandomPlansKeepGroupsWholeAndTestEveryRowOnce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for trial := range 300 {
		groups := Folds + rng.IntN(1+trial/10)
		p := Plan{NoTest: trial%5 == 0}
		for group := range int32(groups) {
			for range 1 + rng.IntN(1<<rng.IntN(10)) {
				p.Groups, p.Strata, p.Rows = append(p.Groups, group), append(p.Strata, uint16(rng.IntN(3))), p.Rows+1
			}
		}
		if trial%2 == 0 {
			for _, row := range rng.Perm(p.Rows) {
				p.TimeOrder = append(p.TimeOrder, int32(row))
			}
		}
		s, tested := New(p), make([]int, p.Rows)
		for index := range 2 * Folds {
			r, partOf := s.Draw(7, index), map[int32]int{}
			if len(r.Train) == 0 || len(r.Validation) == 0 || (len(r.Test) == 0) != p.NoTest || len(r.Train)+len(r.Validation)+len(r.Test) != p.Rows {
				t.Fatalf("trial %d, split %d: %v", trial, index, r)
			}
			for part, rows := range [][]int32{r.Train, r.Validation, r.Test} {
				for _, row := range rows {
					if earlier, ok := partOf[p.Groups[row]]; ok && earlier != part {
						t.Fatalf("trial %d, split %d: group %d is in two parts", trial, index, p.Groups[row])
					}
					partOf[p.Groups[row]] = part
				}
			}
			for _, row := range r.Test {
				tested[row]++
			}
		}
		if !p.NoTest && (slices.Min(tested) != 2 || slices.Max(tested) != 2) {
			t.Fatalf("trial %d: two rounds tested rows %v times", trial, tested)
		}
	}
}

func TestValidationRowsSeparateABlockOfTimeFromTheTrainingRows(t *testing.T) {
	p := Plan{Rows: 100}
	for row := range int32(p.Rows) {
		p.TimeOrder = append(p.TimeOrder, 99-row)
	}
	r := New(p).Draw(1, 1)
	if r.Test[0] != 60 || r.Test[19] != 79 || len(r.Test) != 20 || count(r.Train, func(row int32) bool { return row >= 52 && row < 88 }) != 0 {
		t.Errorf("got %v", r)
	}
}

func TestStretchesFollowTime(t *testing.T) {
	s := New(Plan{Rows: 8, TimeOrder: []int32{7, 0, 6, 1, 5, 2, 4, 3}})
	if got, want := s.Stretches([]int32{0, 1, 2, 5, 6, 7}, 3), []uint8{0, 1, 2, 2, 1, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
