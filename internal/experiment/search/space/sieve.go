package space

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/parallel"
	"github.com/ogive-go/ogive/internal/spec/expr"
)

// A Candidate is a formula that is worth training.
type Candidate struct {
	Formula    Formula
	Spec       string
	Complexity int // grows with both its length and its cost
	// Form is the same for formulas that breeding has given other first values for their learned parameters.
	Form uint64
}

// A Fault is a reason not to train a formula.
type Fault string

// The faults.
const (
	Duplicate Fault = "duplicate"
	Constant  Fault = "constant"
	Linear    Fault = "linear"
	NotFinite Fault = "not finite"
)

// A Sieve passes each function once, if it has a chance as an activation.
//
// It takes f(−x) for the same function as f(x). Initial weights are as likely to have one sign as the other,
// so the two give the same networks. So does −f(x), if a linear layer comes next.
type Sieve struct {
	Dropped map[Fault]int

	keepSign  bool
	texts     map[string]bool
	functions map[uint64]bool // by fingerprint
	given     []byte          // the verdicts since the last call of Recall
	recalled  Verdicts        // those that are yet to be given again
}

// NewSieve returns a sieve that has seen nothing. keepSign tells −f from f, for networks in which max pooling follows the activation.
func NewSieve(keepSign bool) *Sieve {
	return &Sieve{Dropped: map[Fault]int{}, keepSign: keepSign, texts: map[string]bool{}, functions: map[uint64]bool{}}
}

// Verdicts say what a sieve made of some formulas, with a letter for each.
type Verdicts string

// verdictLetters are those of the verdicts, in the order of verdictFaults.
const verdictLetters = "pdcln"

var verdictFaults = []Fault{"", Duplicate, Constant, Linear, NotFinite}

// IsValid reports whether every letter is that of a verdict.
func (v Verdicts) IsValid() bool { return v != "" && strings.Trim(string(v), verdictLetters) == "" }

// at returns verdict i, and reports whether there is one.
func (v Verdicts) at(i int) (fault Fault, ok bool) {
	if i >= len(v) {
		return "", false
	}
	return verdictFaults[strings.IndexByte(verdictLetters, v[i])], true
}

// Recall makes the sieve give the next formulas these verdicts, in place of its own. Whether a formula is finite, or the same as another,
// can turn on how it is rounded. A search that resumes with another release or processor must still make the choices that it made before.
func (s *Sieve) Recall(v Verdicts) { s.recalled, s.given = v, nil }

// Verdicts returns those that the sieve has given since the last call of [Sieve.Recall].
func (s *Sieve) Verdicts() Verdicts { return Verdicts(s.given) }

// Sift returns the candidate of a formula, or else why it is not one. If anyShape is set, only a duplicate is refused.
func (s *Sieve) Sift(formula Formula, anyShape bool) (Candidate, Fault) {
	return s.admit(s.examine(formula, anyShape, 0))
}

// SiftEach is [Sieve.Sift] for each formula in turn. It works a little ahead, on every core.
func (s *Sieve) SiftEach(formulas []Formula) iter.Seq2[Candidate, Fault] {
	const ahead, usualTime = 128, 100 * time.Microsecond
	return func(yield func(Candidate, Fault) bool) {
		for some := range slices.Chunk(formulas, ahead) {
			findings := make([]finding, len(some))
			parallel.For(len(some), usualTime*time.Duration(len(some)), func(i int) { findings[i] = s.examine(some[i], false, i) })
			for _, f := range findings {
				if !yield(s.admit(f)) {
					return
				}
			}
		}
	}
}

// A finding is what a formula is like by itself.
type finding struct {
	Candidate
	text        string
	fingerprint uint64
	fault       Fault
}

// examine takes a formula that will be admitted after so many others. It changes nothing, so several goroutines may call it at once.
func (s *Sieve) examine(formula Formula, anyShape bool, after int) finding {
	t := formula.tree()
	text := cmp.Or(formula.seed, t.Text())
	refuse := func(fault Fault) finding { return finding{text: text, fault: fault} }
	if s.texts[text] {
		return refuse(Duplicate)
	}
	if fault, isRecalled := s.recalled.at(after); fault != "" {
		return refuse(fault)
	} else if isRecalled {
		anyShape = true
	}
	if !usesInput(t.Root) {
		return refuse(Constant)
	}
	f, err := ogive.Parse(text)
	if err != nil { // a part that does not depend on x is not finite, or the formula has outgrown the language
		return refuse(NotFinite)
	}
	if !anyShape && (!isFinite(f) || slices.ContainsFunc(t.divisors, t.hasZero)) {
		return refuse(NotFinite)
	}
	curves := curvesOf(f)
	switch {
	case anyShape:
	case curves[0].isConstant():
		return refuse(Constant)
	case !slices.ContainsFunc(curves, func(c curve) bool { return !c.isLinear() }):
		return refuse(Linear)
	}
	key := fingerprint(curves, s.keepSign)
	form := key
	if usual := formula.withUsualStarts(); usual != formula && (!s.functions[key] || s.recalled != "") {
		if g, err := ogive.Parse(usual.tree().Text()); err == nil {
			form = fingerprint(curvesOf(g), s.keepSign)
		}
	}
	return finding{Candidate{formula, f.String(), complexity(t.Root), form}, text, key, ""}
}

// admit passes a formula that has no fault, unless an earlier one was the same function.
func (s *Sieve) admit(f finding) (_ Candidate, fault Fault) {
	_, isRecalled := s.recalled.at(0)
	if isRecalled {
		s.recalled = s.recalled[1:]
	}
	defer func() { s.given = append(s.given, verdictLetters[slices.Index(verdictFaults, fault)]) }()
	if s.texts[f.text] {
		return Candidate{}, Duplicate // and counted already
	}
	if s.texts[f.text] = true; f.fault == "" && !isRecalled && s.functions[f.fingerprint] {
		f.fault = Duplicate
	}
	if f.fault != "" {
		s.Dropped[f.fault]++
		return Candidate{}, f.fault
	}
	s.functions[f.fingerprint] = true
	return f.Candidate, ""
}

func usesInput(root *expr.Node) bool {
	return slices.ContainsFunc(root.Nodes(), func(n *expr.Node) bool { return n.Op == expr.Input })
}

// reach is the size of the inputs on which a formula must be finite. A standardised input is hardly ever as large.
const reach = 12

// grid returns every multiple of 1/16 within reach.
func grid() []float32 {
	const perUnit = 16
	x := make([]float32, 2*reach*perUnit+1)
	for i := range x {
		x[i] = float32(i)/perUnit - reach
	}
	return x
}

// isFinite reports whether f and its derivative are finite in float32.
func isFinite(f ogive.Func) bool {
	x := grid()
	y, slopes := make([]float32, len(x)), slices.Repeat([]float32{1}, len(x))
	ogive.Forward(f, y, x)
	ogive.Backward(f, slopes, slopes, x)
	return !slices.ContainsFunc(append(y, slopes...), func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) })
}

// hasZero reports whether a part of the tree changes sign. As a divisor it then makes a pole, which a grid would miss.
func (t *tree) hasZero(part *expr.Node) bool {
	if !usesInput(part) {
		return false
	}
	y := grid()
	ogive.Forward(ogive.Func(engine.FormulaFunc(&expr.Formula{Root: part, Learned: t.Learned})), y, y)
	return slices.Min(y) <= 0 && slices.Max(y) >= 0
}
