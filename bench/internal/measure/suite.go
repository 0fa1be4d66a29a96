package measure

// A Suite is a table of results: a row for each case, and a column for each contender and ratio.
type Suite struct {
	Name, Title   string
	Unit          string // what each time is divided by; "element" if empty
	Cases         []Case
	Contenders    []Contender
	Ratios        []Ratio
	HalfRounds    bool   // its calls are long enough to even out noise in half as many rounds
	Ranked        bool   // its table is sorted by its only ratio, and shows only the fastest rival
	ByThreads     bool   // it has a table for each number of threads
	NoAllocations bool   // it has the target that ogive allocates nothing
	Skip          string // why this machine cannot run it, if it cannot
}

// Units that change how a suite's table is printed.
const (
	PerFlop      = "flop"          // cases count the operations of their matrix products, and times are shown as rates
	Milliseconds = "ms"            // times are those of whole calls
	WholeProcess = "whole process" // each column has a unit of its own, in its title
)

// rounds returns the number of rounds that the suite runs, given the -rounds flag.
func (s Suite) rounds(rounds int) int {
	if s.HalfRounds {
		return max(rounds/2, 1)
	}
	return rounds
}

// Versus returns the usual suite, whose one ratio is the speed-up of subject over the fastest of its rivals.
func Versus(name, title string, cases []Case, subject Contender, rivals []Contender, targets ...Target) Suite {
	return Suite{
		Name: name, Title: title, Cases: cases,
		Contenders: append([]Contender{subject}, rivals...),
		Ratios:     []Ratio{NewRatio("speed-up", rivals, subject, targets...)},
	}
}

// Against lists the rivals in a ratio.
func Against(rivals ...Contender) []Contender { return rivals }
