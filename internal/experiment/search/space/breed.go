package space

import "math/rand/v2"

// maxDoublings keeps the first value of a learned parameter within a factor of 8 of its usual one.
const maxDoublings = 3

// Breed returns a formula that differs from parent by one change, which may be to take a part of mate.
// The result may be the same function as its parent.
func (s *Space) Breed(parent, mate Formula, rng *rand.Rand) Formula {
	f := Formula{inner: parent.inner, outer: parent.outer}
	unary := func() use { return use{operator: pick(s.unary, rng)} }
	binary := func() use { return use{operator: pick(s.binary, rng)} }
	units := []*unit{&f.outer}
	if f.hasInner() {
		units = append(units, &f.inner)
	}
	u := pick(units, rng)
	operand := pick(u.operands(), rng)

	switch change := rng.IntN(8); {
	case change == 0:
		operand.operator, operand.doublings = unary().operator, 0
	case change == 1:
		if u.binary.operator == nil {
			u.right = unary()
		}
		u.binary = binary()
	case change == 2: // another first value for a learned parameter
		if u.binary.operator != nil && len(operand.starts) == 0 {
			operand = &u.binary
		}
		operand.doublings = min(max(operand.doublings+2*rng.IntN(2)-1, -maxDoublings), maxDoublings)
	case change == 3: // an operand of the mate
		borrowed := pick(mate.outer.operands(), rng)
		operand.operator, operand.doublings = borrowed.operator, borrowed.doublings

	case !f.hasInner() && change == 4: // unary(parent)
		f = Formula{inner: f.outer, outer: unit{left: use{operator: unary().operator, ofInner: true}}}
	case !f.hasInner() && change == 5: // binary(parent, unary(x)), either way round
		f = Formula{inner: f.outer, outer: unit{binary(), use{operator: s.unary[0], ofInner: true}, unary()}}
		if rng.IntN(2) == 0 {
			f.outer.left, f.outer.right = f.outer.right, f.outer.left
		}
	case !f.hasInner() && change == 6: // unary(x) for an input
		f.inner, operand.ofInner = unit{left: unary()}, true
	case !f.hasInner(): // a unit of the mate for an input
		f.inner, operand.ofInner = mate.innermost(), true

	case change == 4:
		f = Formula{outer: f.inner}
	case change == 5:
		f.inner = mate.innermost()
	case change == 6: // one operand alone
		*u = unit{left: *operand}
	default:
		operand = pick(f.outer.operands(), rng)
		operand.ofInner = !operand.ofInner
	}
	if !f.outer.left.ofInner && !f.outer.right.ofInner {
		f.inner = unit{}
	}
	return f
}

// innermost returns the unit that takes only x.
func (f Formula) innermost() unit {
	if f.hasInner() {
		return f.inner
	}
	return f.outer
}

func pick[T any](items []T, rng *rand.Rand) T { return items[rng.IntN(len(items))] }
