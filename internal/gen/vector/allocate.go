package vector

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ogive-go/ogive/internal/gen/ir"
)

// An allocator gives registers to the values of one block, and writes its instructions. Constants and loads
// wait until they are needed. When registers run out, the one of those that is needed last gives its register up.
// Nothing goes to the stack: if the other values do not fit, the caller tries fewer vectors at a time.
type allocator struct {
	*Function
	combiner       Combiner // or nil
	current        *value
	values         []*value
	vectors, masks registerFile
}

// A registerFile holds the value in each register.
type registerFile struct {
	holds []*value
	free  uint32
}

func (file *registerFile) put(v *value, r int) int {
	if old := file.holds[r]; old != nil {
		old.register = noRegister
	}
	file.holds[r], v.register = v, r
	file.free &^= 1 << r
	return r
}

func (file *registerFile) release(v *value) {
	if v.register != noRegister {
		file.holds[v.register] = nil
		file.free |= 1 << v.register
		v.register = noRegister
	}
}

// allocate writes the nodes of a block in the given order. Any opCarry statements come last.
func (f *Function) allocate(order []ir.Expr) {
	a := &allocator{
		Function: f,
		vectors:  registerFile{make([]*value, f.ISA.Vectors), uint32(1<<f.ISA.Vectors-1) &^ f.reserved},
		masks:    registerFile{make([]*value, f.ISA.Masks), 1<<(f.ISA.Masks-f.keptMasks) - 1},
	}
	a.combiner, _ = f.Machine.(Combiner)
	values := newGraph(order, a.combiner)
	a.values = values
	var carries []*value
	for _, v := range slices.Backward(values) {
		switch {
		case v.Op == opCarried:
			f.overflowed = f.overflowed || a.vectors.free&(1<<v.N) == 0
			a.vectors.put(v, v.N)
		case v.Op == opCarry:
			f.overflowed = f.overflowed || f.reserved&(1<<v.N) != 0
			v.args[0].hint, carries = v.N, append(carries, v)
		case v.hint != noRegister:
			if arg := a.dyingOperand(v, func(arg *value) bool { return !arg.reloadable && arg.hint == noRegister }); arg != nil {
				arg.hint = v.hint
			}
		}
	}
	for _, v := range values {
		if !f.overflowed && !v.reloadable && !v.absorbed && v.Op != opCarried && v.Op != opCarry {
			a.compute(v)
		}
	}
	if !f.overflowed {
		a.carry(carries)
	}
}

func (a *allocator) file(v *value) *registerFile {
	if a.ISA.Masks > 0 && v.isMask() {
		return &a.masks
	}
	return &a.vectors
}

// diesAt reports whether nothing after user reads v.
func (v *value) diesAt(user *value) bool {
	return len(v.uses) == 0 || v.uses[len(v.uses)-1] <= user.position
}

// overwritable lists the operands whose register v's result may take, best first.
func (a *allocator) overwritable(v *value) []*value {
	if v.fill != nil {
		return []*value{v.fill}
	}
	var operands []*value
	for _, k := range a.ISA.Overwrites(v.Op) {
		if k < len(v.args) && a.file(v.args[k]) == a.file(v) {
			operands = append(operands, v.args[k])
		}
	}
	return operands
}

// dyingOperand returns an acceptable operand that v may overwrite and is the last to read, or nil.
func (a *allocator) dyingOperand(v *value, acceptable func(*value) bool) *value {
	for _, arg := range a.overwritable(v) {
		if arg.diesAt(v) && acceptable(arg) {
			return arg
		}
	}
	return nil
}

// fixedRegister returns the register of a variable or a pinned constant.
func (a *allocator) fixedRegister(v *value) (r int, ok bool) {
	if v.Op == opVariable {
		return v.N, true
	}
	if v.Op.IsConstant() {
		r, ok = a.pinned[v.expr]
	}
	return r, ok
}

// inMemory reports whether v has no register at the moment.
func (a *allocator) inMemory(v *value) bool {
	_, fixed := a.fixedRegister(v)
	return !fixed && v.register == noRegister
}

// operand returns the register of v, and loads it if need be.
func (a *allocator) operand(v *value) int {
	if r, ok := a.fixedRegister(v); ok {
		return r
	}
	if v.register == noRegister {
		a.emit(Instruction{Node: v.Node, Dst: a.take(v)})
	}
	return v.register
}

func (a *allocator) compute(v *value) {
	a.current = v
	in := Instruction{Node: v.Node, Args: make([]int, len(v.args))}
	loaded := a.loadedIntoResult(v)
	folded := a.foldedOperand(v, loaded)
	for k, arg := range v.args {
		if arg.Op.IsConstant() && a.depth > 0 && (arg != loaded || !a.ISA.SlowCopies) {
			a.constants = append(a.constants, arg.expr)
		}
		switch arg {
		case folded:
			in.Args[k], in.Memory = InMemory, arg.Node
		case loaded:
		default:
			in.Args[k] = a.operand(arg)
		}
	}
	if v.mask != nil {
		in.Masking, in.Mask = Zeroing, a.operand(v.mask)
	}
	if v.fill != nil {
		in.Masking = Merging
		a.operand(v.fill)
	}

	switch v.Op {
	case opAssign:
		in.Node, in.Dst = ir.Node{Op: OpCopy}, v.N
	case opAccumulate:
		in.Node, in.Dst = ir.Node{Op: ir.OpMulAdd}, in.Args[2]
	case OpAccumulateOne:
		in.Dst = in.Args[1]
	default:
		a.placeResult(v, loaded, &in)
	}
	a.emit(in)
	a.countSpareRegisters()

	for _, read := range append(v.reads(), v) {
		for len(read.uses) > 0 && read.uses[0] <= v.position {
			read.uses = read.uses[1:]
		}
		if len(read.uses) == 0 {
			a.file(read).release(read)
		}
	}
}

// loadedIntoResult returns an operand of a fused multiply-add that is best loaded straight into the
// result's register, or nil. The instruction must overwrite an operand, so this saves a copy.
func (a *allocator) loadedIntoResult(v *value) *value {
	if v.register != noRegister {
		return v.args[2] // see loadAddends
	}
	if !isFused(v.Op) || v.fill != nil || a.dyingOperand(v, func(arg *value) bool { return arg.register != noRegister }) != nil {
		return nil
	}
	for _, arg := range a.overwritable(v) {
		if arg.reloadable && arg.Op != opVariable && (a.inMemory(arg) || a.ISA.SlowCopies) {
			return arg
		}
	}
	return nil
}

// foldedOperand returns an operand that v's instruction should read from memory, or nil.
// A value that other instructions will soon read too is better loaded once, if there is room for it.
func (a *allocator) foldedOperand(v, loaded *value) *value {
	if a.combiner == nil {
		return nil
	}
	for k, arg := range v.args {
		repeated := slices.Contains(v.args[:k], arg) || slices.Contains(v.args[k+1:], arg) || arg == v.fill
		if arg == loaded || repeated || !a.inMemory(arg) || !a.combiner.CanFold(v.Op, k, arg.Node) {
			continue
		}
		if len(arg.uses) == 1 || a.registersIdleUntil(arg.uses[1]) == 0 {
			return arg
		}
	}
	return nil
}

// registersIdleUntil counts the vector registers that the current instruction could leave for a load, at no cost
// to any instruction before the given position.
func (a *allocator) registersIdleUntil(position int) int {
	idle := bits.OnesCount32(a.vectors.free)
	for _, v := range a.vectors.holds {
		if v != nil && v.reloadable && v.uses[0] > position {
			idle++
		}
	}
	if a.dyingOperand(a.current, func(arg *value) bool { return arg.register != noRegister }) == nil {
		idle-- // for the result
	}
	return max(idle, 0)
}

// placeResult picks the register of v, and puts there what the instruction expects to find.
func (a *allocator) placeResult(v, loaded *value, in *Instruction) {
	if loaded != nil && (v.register != noRegister || a.loadAddends(loaded)) {
		in.Dst = v.register
		readFromResult(v, loaded, in)
		return
	}
	file := a.file(v)
	dying := a.dyingOperand(v, func(arg *value) bool { return arg.register != noRegister && arg.register == v.hint })
	if hintIsFree := v.hint != noRegister && file.free&(1<<v.hint) != 0; dying == nil && (!hintIsFree || isFused(v.Op) || v.fill != nil) {
		dying = a.dyingOperand(v, func(arg *value) bool { return arg.register != noRegister })
	}
	if dying == nil && !isFused(v.Op) && file.free == 0 { // an operand that can be loaded again may give way
		if i := slices.IndexFunc(a.overwritable(v), func(arg *value) bool { return arg.reloadable && arg.register != noRegister }); i >= 0 && a.victim(file) == noRegister {
			dying = a.overwritable(v)[i]
		}
	}
	if dying != nil && loaded == nil {
		in.Dst = file.put(v, dying.register)
		return
	}
	in.Dst = a.take(v)
	start := loaded
	if loaded != nil {
		a.emit(Instruction{Node: loaded.Node, Dst: in.Dst})
	} else if start = v.fill; start != nil {
		a.emit(Instruction{Node: ir.Node{Op: OpCopy}, Dst: in.Dst, Args: []int{a.operand(start)}})
	}
	readFromResult(v, start, in)
}

// readFromResult makes v's instruction read an operand from the result's register.
func readFromResult(v, operand *value, in *Instruction) {
	for k, arg := range v.args {
		if arg == operand {
			in.Args[k] = in.Dst
		}
	}
}

// loadAddends loads a constant into the results' registers of the next few multiply-adds, with one instruction,
// if they all add to it and enough consecutive registers are free. It reports whether it has.
func (a *allocator) loadAddends(addend *value) bool {
	const fewest, soon = 3, 16
	var users []*value
	for _, position := range addend.uses[:min(a.ISA.LoadsAtOnce, len(addend.uses))] {
		user := a.values[position]
		if !addend.Op.IsConstant() || !isFused(user.Op) || slices.Index(user.args, addend) != 2 || position > a.current.position+soon {
			break
		}
		users = append(users, user)
	}
	// Single values take the lowest free registers, so runs are likeliest at the top.
	for first := a.ISA.Vectors - len(users); first >= 0 && len(users) >= fewest; first-- {
		if run := uint32(1<<len(users)-1) << first; a.vectors.free&run == run {
			for i, user := range users {
				a.vectors.put(user, first+i)
			}
			a.emit(Instruction{Node: addend.Node, Dst: first, Registers: len(users)})
			return true
		}
	}
	return false
}

// take puts v in a free register, or else in that of a victim.
func (a *allocator) take(v *value) int {
	file := a.file(v)
	r := bits.TrailingZeros32(file.free)
	switch {
	case v.hint != noRegister && file.free&(1<<v.hint) != 0:
		r = v.hint
	case file.free == 0:
		if r = a.victim(file); r == noRegister {
			a.overflowed = true
			return 0
		}
	}
	return file.put(v, r)
}

// victim returns the register of the reloadable value that is needed last, other than by the current instruction.
func (a *allocator) victim(file *registerFile) int {
	victim, latest := noRegister, a.current.position
	for r, v := range file.holds {
		if v != nil && v.reloadable && v.uses[0] > latest {
			victim, latest = r, v.uses[0]
		}
	}
	return victim
}

// countSpareRegisters keeps track of how many registers the function could give to constants for good.
func (a *allocator) countSpareRegisters() {
	spare := bits.OnesCount32(a.vectors.free)
	for _, v := range a.vectors.holds {
		if v != nil && v.Op.IsConstant() {
			spare++
		}
	}
	a.spare = min(a.spare, spare)
}

// carry moves values into the registers that the opCarry statements name, as if all at once.
func (a *allocator) carry(carries []*value) {
	file := &a.vectors
	a.current = &value{position: math.MaxInt}
	for _, v := range file.holds {
		if v != nil && v.reloadable {
			file.release(v)
		}
	}
	move := func(v *value, to int) {
		a.emit(Instruction{Node: ir.Node{Op: OpCopy}, Dst: to, Args: []int{v.register}})
		file.release(v)
		file.put(v, to)
	}
	for {
		if carries = slices.DeleteFunc(carries, func(c *value) bool { return c.args[0].register == c.N }); len(carries) == 0 {
			return
		}
		switch i := slices.IndexFunc(carries, func(c *value) bool { return file.holds[c.N] == nil }); {
		case i >= 0:
			move(carries[i].args[0], carries[i].N)
		case file.free == 0:
			a.overflowed = true
			return
		default: // the moves form a cycle, which a free register breaks
			move(carries[0].args[0], bits.TrailingZeros32(file.free))
		}
	}
}
