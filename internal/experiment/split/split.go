// Package split divides the rows of a data set into training, validation and test rows.
//
// The splits are those of repeated five-fold cross-validation: each round of five tests every row once.
package split

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// Folds is how many splits it takes to test every row.
	Folds = 5
	// A fifth of the rows that do not test validate, up to maxValidation: more would choose no better.
	validationShare, maxValidation = 0.2, 5000
)

// Rows holds the row numbers of one split, each list in increasing order.
type Rows struct{ Train, Validation, Test []int32 }

// A Plan says how to divide the rows.
type Plan struct {
	Rows int
	// Groups gives each row a number from 0, and rows with the same number stay together.
	// There must be at least [Folds] groups. If it is nil, each row is a group of its own.
	Groups []int32
	// Strata gives each row its class or range of targets. Every part of a random split gets its share of each.
	Strata []uint16
	// TimeOrder lists the rows from earliest to latest, if whole blocks of time are to be held out.
	TimeOrder []int32
	// NoTest is set when the test rows come from elsewhere.
	NoTest bool
}

// A Splitter draws the splits of a [Plan].
type Splitter struct {
	plan   Plan // without its Strata and TimeOrder
	groups int
	// The rows in each group, or nil if each has one. There may be millions of groups, nearly
	// all small, so each takes a byte, and extraRows holds what does not fit.
	sizes     []uint8
	extraRows map[int32]int
	strata    []uint16 // by group: that of its last row; nil for blocks of time
	byTime    []int32  // the groups, in the order in which they first appear
}

// New prepares to draw splits. To save memory it may overwrite the plan's TimeOrder.
func New(p Plan) *Splitter {
	s := &Splitter{plan: Plan{Rows: p.Rows, Groups: p.Groups, NoTest: p.NoTest}, groups: p.Rows, strata: p.Strata, byTime: p.TimeOrder}
	if p.Groups == nil {
		return s
	}
	s.groups = int(slices.Max(p.Groups)) + 1
	s.sizes, s.extraRows = make([]uint8, s.groups), map[int32]int{}
	for _, group := range p.Groups {
		if s.sizes[group] < math.MaxUint8 {
			s.sizes[group]++
		} else {
			s.extraRows[group]++
		}
	}
	if p.TimeOrder == nil {
		s.strata = make([]uint16, s.groups)
		for row, group := range p.Groups {
			s.strata[group] = p.Strata[row]
		}
		return s
	}
	seen := make([]bool, s.groups)
	s.strata, s.byTime = nil, p.TimeOrder[:0]
	for _, row := range p.TimeOrder {
		if group := p.Groups[row]; !seen[group] {
			seen[group], s.byTime = true, append(s.byTime, group)
		}
	}
	return s
}

// Groups returns the number of groups.
func (s *Splitter) Groups() int { return s.groups }

// Group returns the number of a row's group.
func (s *Splitter) Group(row int32) int {
	if s.plan.Groups == nil {
		return int(row)
	}
	return int(s.plan.Groups[row])
}

func (s *Splitter) size(group int32) int {
	if s.sizes == nil {
		return 1
	}
	if s.sizes[group] < math.MaxUint8 {
		return int(s.sizes[group])
	}
	return math.MaxUint8 + s.extraRows[group]
}

// Stretches divides some rows into up to count stretches of time, and returns that of each. The plan must have had a TimeOrder.
func (s *Splitter) Stretches(rows []int32, count int) []uint8 {
	stretchOf, groups := make([]uint8, s.groups), 0 // at first, 1 for the groups of the rows
	for _, row := range rows {
		groups += 1 - int(stretchOf[s.Group(row)])
		stretchOf[s.Group(row)] = 1
	}
	seen := 0
	for _, group := range s.byTime {
		if stretchOf[group] == 1 {
			stretchOf[group], seen = uint8(seen*min(count, groups)/groups), seen+1
		}
	}
	stretches := make([]uint8, len(rows))
	for i, row := range rows {
		stretches[i] = stretchOf[s.Group(row)]
	}
	return stretches
}

// A role is what a split uses a group for.
type role uint8

const (
	train role = iota
	validate
	test
)

// Draw returns a split, which depends only on the plan, the seed and the index.
// None of its parts is empty, apart from the test rows under [Plan.NoTest].
func (s *Splitter) Draw(seed uint64, index int) Rows {
	rng, roles := rand.New(rand.NewPCG(seed, uint64(index/Folds))), make([]role, s.groups)
	if s.byTime != nil {
		s.assignBlocks(roles, index, rng)
	} else {
		s.assignRandomly(roles, index, rng)
	}
	var counts [3]int
	for group, role := range roles {
		counts[role] += s.size(int32(group))
	}
	parts := [3][]int32{make([]int32, 0, counts[0]), make([]int32, 0, counts[1]), make([]int32, 0, counts[2])}
	for row := range int32(s.plan.Rows) {
		role := roles[s.Group(row)]
		parts[role] = append(parts[role], row)
	}
	return Rows{Train: parts[train], Validation: parts[validate], Test: parts[test]}
}

// assignRandomly sorts the groups by stratum, at random within each, and deals them out like cards:
// each goes to the fold that has the fewest rows so far.
func (s *Splitter) assignRandomly(roles []role, index int, rng *rand.Rand) {
	order, rest := s.shuffledByStratum(rng), s.plan.Rows
	if !s.plan.NoTest {
		var foldRows [Folds]int
		for _, group := range order {
			fold := slices.Index(foldRows[:], slices.Min(foldRows[:]))
			if foldRows[fold] += s.size(group); fold == index%Folds {
				roles[group], rest = test, rest-s.size(group)
			}
		}
		order = slices.DeleteFunc(order, func(group int32) bool { return roles[group] == test })
	}
	// A group validates whenever the validation rows have fallen behind their share by over half its size.
	// Each fold starts at another point in that cycle, and so takes other groups.
	share := float64(validationRows(rest)) / float64(rest)
	owed := ((float64(index%Folds)+0.5)/Folds - 0.5) * float64(rest) / float64(len(order))
	taken := 0
	for _, group := range order {
		size := float64(s.size(group))
		if owed += share * size; owed > size/2 && taken < len(order)/2 {
			roles[group], owed, taken = validate, owed-size, taken+1
		}
	}
	if taken == 0 {
		roles[slices.MinFunc(order, func(a, b int32) int { return cmp.Compare(s.size(a), s.size(b)) })] = validate
	}
}

func validationRows(rest int) int { return min(int(validationShare*float64(rest)), maxValidation) }

func (s *Splitter) shuffledByStratum(rng *rand.Rand) []int32 {
	next := make([]int, int(slices.Max(s.strata))+2) // a counting sort: where each stratum's next group goes
	for _, stratum := range s.strata {
		next[int(stratum)+1]++
	}
	for i := 1; i < len(next); i++ {
		next[i] += next[i-1]
	}
	order := make([]int32, s.groups)
	for group, stratum := range s.strata {
		order[next[stratum]] = int32(group)
		next[stratum]++
	}
	from := 0
	for _, end := range next {
		stratum := order[from:end]
		rng.Shuffle(len(stratum), func(i, j int) { stratum[i], stratum[j] = stratum[j], stratum[i] })
		from = end
	}
	return order
}

// assignBlocks cuts time, taken as a circle, into five blocks and tests on one. The rows just before and
// just after it validate, which also keeps training rows away from test rows that resemble them.
// Each further round of five splits moves the cuts by a random amount.
func (s *Splitter) assignBlocks(roles []role, index int, rng *rand.Rand) {
	n, shift := s.groups, 0
	if index >= Folds {
		shift = n/Folds/4 + rng.IntN(n/Folds/2+1)
	}
	cut := func(fold int) int { return shift + int(int64(n)*int64(fold)/Folds) }
	from, to := cut(index%Folds), cut(index%Folds+1)
	if s.plan.NoTest {
		from = (from + to) / 2
		to = from
	}
	// Groups stand in for rows here, so that a large one cannot leave a part empty.
	flank := max(int(validationShare*float64(n-(to-from)))/2, 1)
	for i := from - flank; i < to+flank; i++ {
		role := validate
		if from <= i && i < to {
			role = test
		}
		roles[s.byTime[(i+n)%n]] = role
	}
}

// Ranges returns strata for a numeric target: up to twenty ranges of equally many rows, at least ten each.
func Ranges(y []float32) []uint16 {
	const maxSample, maxRanges, minRows = 1 << 16, 20, 10
	var sample, edges []float32
	for i := 0; i < len(y); i += len(y)/maxSample + 1 {
		sample = append(sample, y[i])
	}
	slices.Sort(sample)
	for i, n := 1, min(len(y)/minRows, maxRanges); i < n; i++ {
		edges = append(edges, sample[i*len(sample)/n-1])
	}
	strata := make([]uint16, len(y))
	for row, value := range y {
		stratum, _ := slices.BinarySearch(edges, value)
		strata[row] = uint16(stratum)
	}
	return strata
}
