package program

import (
	"math"
	"slices"

	"github.com/ogive-go/ogive/internal/engine/kernel"
)

// A statement is a step or a call. Its registers have no places yet.
type statement struct {
	call      *call // or nil for a step
	form      kernel.Form
	numbers   [kernel.MaxOperands]float64
	registers [kernel.MaxOperands]*register // a step's operands in memory; or a call's inputs and then, at resultIndex, its output
}

const resultIndex = 2

// A listing is a list of statements that is being written.
type listing struct {
	statements  []statement
	accumulator *node // what the last of them leaves there, if anything
}

// A scheduler puts a graph in order for the interpreter, which has a single accumulator. For each step it picks the
// operand that goes through the accumulator, computes the others into memory, and then computes that one.
type scheduler struct {
	Variant
	setup, body   listing
	learned, sums []*register
	needsSpare    bool // some call does
}

// schedule lists the statements that update the sums and write the outputs.
func schedule(v Variant, outputs, newSums, learned []*node) *scheduler {
	s := &scheduler{Variant: v, body: listing{statements: make([]statement, 0, 8)}}
	for _, root := range slices.Concat(outputs, newSums) {
		countUse(root)
	}
	for _, n := range learned {
		n.register = &register{isBlock: true, isKept: true}
		s.learned = append(s.learned, n.register)
	}
	for _, n := range newSums {
		sum := &register{isBlock: true, isKept: true}
		n.args[2].register, s.sums = sum, append(s.sums, sum)
		s.load(&s.body, n)
		s.body.add(kernel.OpStore, nil, sum)
	}
	s.writeOutputs(outputs)
	return s
}

// countUse counts a use of n. An input starts out in memory.
func countUse(n *node) {
	if n.uses++; n.uses > 1 {
		return
	}
	if n.kind == anInput {
		n.register = callersSlice(kernel.Base(n.bits), 0)
	}
	for i, arg := range n.args {
		if arg != nil && !slices.Contains(n.args[:i], arg) {
			countUse(arg)
		}
	}
}

// add appends an operation that has a single form, with its operands in memory.
func (l *listing) add(operation kernel.Operation, operands ...*register) {
	st := statement{form: kernel.Forms[operation][0]}
	copy(st.registers[:], operands)
	l.statements = append(l.statements, st)
}

// writeOutputs computes all the outputs before it stores any, since one may replace an input.
func (s *scheduler) writeOutputs(outputs []*node) {
	n := outputs[0]
	canWriteOutput := len(outputs) == 1 && n.kind == aCall && n.varies && n.register == nil && s.Format.size() > 2
	// A lone call keeps memory busy by itself, so a further pass that streams would gain nothing.
	if canWriteOutput && (!s.Stream || n.args[0].kind == anInput) {
		s.Stream = false
		s.emitCall(n, callersSlice(kernel.OutputBase, 0))
		return
	}
	for _, n := range outputs[1:] {
		s.inMemory(n)
	}
	for i, n := range outputs {
		s.load(&s.body, n)
		if s.Format == BFloat16 {
			s.body.add(kernel.OpRoundToBFloat16)
			s.body.accumulator = nil
		}
		store := [...]kernel.Operation{kernel.OpStore, kernel.OpStore, kernel.OpStoreBFloat16, kernel.OpStoreFloat16}[s.Format]
		if s.Stream {
			store = [...]kernel.Operation{kernel.OpStream, kernel.OpStream, kernel.OpStreamBFloat16, kernel.OpStreamFloat16}[s.Format]
		}
		s.body.add(store, nil, callersSlice(kernel.OutputBase+kernel.Base(i), 0))
	}
}

func (s *scheduler) listingOf(n *node) *listing {
	if n.varies {
		return &s.body
	}
	return &s.setup
}

// isPending reports whether n is a step that l has yet to compute.
func (s *scheduler) isPending(l *listing, n *node) bool {
	return n.kind == aStep && n.register == nil && s.listingOf(n) == l
}

// inMemory returns the register that holds n, and computes it the first time.
func (s *scheduler) inMemory(n *node) *register {
	switch l := s.listingOf(n); {
	case n.register != nil:
	case n.kind == aCall:
		n.register = &register{}
		s.emitCall(n, n.register)
	default:
		if s.load(l, n); n.register == nil {
			l.store(n)
		}
	}
	return n.register
}

// store copies the accumulator, which holds n, to a new register.
func (l *listing) store(n *node) {
	n.register = &register{isConstant: n.kind == aNumber}
	l.add(kernel.OpStore, nil, n.register)
}

func (s *scheduler) emitCall(n *node, result *register) {
	st := statement{call: &n.call}
	s.needsSpare = s.needsSpare || n.function.needsSpare()
	for i, arg := range n.args[:resultIndex] {
		if arg != nil {
			st.registers[i] = s.inMemory(arg)
		}
	}
	st.registers[resultIndex] = result
	l := s.listingOf(n)
	l.statements, l.accumulator = append(l.statements, st), nil
}

// load leaves n in l's accumulator.
func (s *scheduler) load(l *listing, n *node) {
	switch {
	case l.accumulator == n:
	case s.isPending(l, n):
		s.emitStep(l, n.operation, n.args)
		if n.uses > 1 {
			l.store(n)
		}
	default:
		s.emitStep(l, kernel.OpLoad, [kernel.MaxOperands]*node{n})
	}
	l.accumulator = n
}

func (s *scheduler) emitStep(l *listing, operation kernel.Operation, args [kernel.MaxOperands]*node) {
	var st statement
	st.form, args = s.cheapestForm(l, operation, args)
	var accumulated *node
	for i, place := range st.form.Places {
		switch place {
		case 'a':
			accumulated = args[i]
		case 'm':
			st.registers[i] = s.inMemory(args[i])
		case 'n':
			st.numbers[i] = args[i].number()
		}
	}
	if accumulated != nil {
		s.load(l, accumulated)
	}
	l.statements = append(l.statements, st)
}

// cheapestForm returns the best form for an operation, and the operands in that form's order.
func (s *scheduler) cheapestForm(l *listing, operation kernel.Operation, args [kernel.MaxOperands]*node) (best kernel.Form, ordered [kernel.MaxOperands]*node) {
	least := math.Inf(1)
	for _, form := range kernel.Forms[operation] {
		args := args
		if form.Swapped {
			args[0], args[1] = args[1], args[0]
		}
		if cost := s.cost(l, form.Places, args); cost < least {
			best, ordered, least = form, args, cost
		}
	}
	return best, ordered
}

// cost estimates what it takes to bring operands to their places, in reads of a strip. It is infinite if they cannot be there.
func (s *scheduler) cost(l *listing, places string, args [kernel.MaxOperands]*node) (cost float64) {
	const read, constant, load, store = 1, 1, 2, 3
	var accumulated *node
	current := l.accumulator
	for i, place := range places {
		switch arg := args[i]; {
		case place == 'n' && arg.kind != aNumber, place == 'a' && accumulated != nil && accumulated != arg:
			return math.Inf(1)
		case place == 'n':
		case place == 'a':
			accumulated = arg
		case arg.kind == aNumber:
			cost += read + constant
		case s.isPending(l, arg) && arg.uses == 1:
			cost, current = cost+read+store, nil
		case arg.register == nil && s.listingOf(arg) == l: // it goes to memory anyway
			cost, current = cost+read, nil
		default:
			cost += read
		}
	}
	switch {
	case accumulated == nil || accumulated == current:
	case s.isPending(l, accumulated):
		cost += float64(accumulated.height) / 1024 // with the higher operand first, fewer values wait in memory
	default:
		cost += load
	}
	return cost
}
