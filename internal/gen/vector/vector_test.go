package vector

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

func anyOperand(ir.Op) []int { return []int{0, 1, 2} }

// shapes are like the real instruction sets, but the first is so short of registers that constants and loads are evicted all the time.
var shapes = []struct {
	ISA
	combines bool
}{
	{ISA{Name: "cramped", Vectors: 12, CanMask: true, Overwrites: anyOperand}, false},
	{ISA{Name: "memory operands", Vectors: 16, CanMask: true, Overwrites: anyOperand}, true},
	{ISA{Name: "mask registers", Vectors: 32, Masks: 7, CanMask: true, Stagger: true, Overwrites: anyOperand}, true},
	{ISA{Name: "no masks", Vectors: 32, SlowCopies: true, LoadsAtOnce: 4, Overwrites: func(op ir.Op) []int {
		if isFused(op) {
			return []int{2}
		}
		return anyOperand(op)
	}}, false},
}

// randomExpression builds a graph of the given size over the leaves. Like a real
// formula, it mostly extends one chain, and sometimes reaches back to an earlier value.
func randomExpression(r *rand.Rand, size int, leaves ...ir.Expr) ir.Expr {
	last, kept := leaves[0], [2]ir.Expr{leaves[0], leaves[len(leaves)-1]}
	other := func() ir.Expr {
		return [...]ir.Expr{ir.Of(float64(1+r.IntN(12)) / 8), ir.Of(-r.Float64()), kept[r.IntN(2)], leaves[r.IntN(len(leaves))]}[r.IntN(4)]
	}
	for range size {
		args := []ir.Expr{last, other(), other()}
		switch choice := r.IntN(10); {
		case choice < 3:
			r.Shuffle(3, func(i, j int) { args[i], args[j] = args[j], args[i] })
			last = ir.Apply([]ir.Op{ir.OpMulAdd, ir.OpNegMulAdd}[r.IntN(2)], args...)
		case choice < 7:
			first := r.IntN(2)
			last = ir.Apply([]ir.Op{ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAtLeast, ir.OpAtMost}[r.IntN(5)], args[first], args[1-first])
		case choice < 8:
			last = ir.Div(args[1], ir.Add(ir.Sqrt(ir.Abs(last)), 1))
		default:
			arms := []ir.Expr{last, []ir.Expr{ir.Of(0), args[1], ir.Sub(kept[0], args[1])}[r.IntN(3)]}
			first := r.IntN(2)
			last = ir.If(ir.Apply([]ir.Op{ir.OpLess, ir.OpLessEq}[r.IntN(2)], kept[r.IntN(2)], args[2]), arms[first], arms[1-first])
		}
		if r.IntN(5) == 0 {
			kept[r.IntN(2)] = last
		}
	}
	return ir.Add(last, kept[0])
}

// load gives a call random arguments, with slices of the given lengths. If inPlace, the first output is the first input.
func (s *simulator) load(r *rand.Rand, signature decl.Signature, length func(decl.Kind) int, inPlace bool) {
	s.memory, s.arguments = map[int]uint32{}, map[string]int{}
	number := func() uint32 { return math.Float32bits(float32(r.NormFloat64())) }
	for i, a := range signature {
		if !a.Kind.IsSlice() {
			s.arguments[a.Name] = int(number())
			continue
		}
		s.arguments[a.Name+"_base"], s.arguments[a.Name+"_len"] = (i+1)<<20, length(a.Kind)
		for j := range length(a.Kind) {
			s.memory[(i+1)<<20+4*j] = number()
		}
	}
	if inPlace {
		s.arguments["dst_base"] = s.arguments["x_base"]
	}
}

func (s *simulator) addressOf(name string, i int) int { return s.arguments[name+"_base"] + 4*i }

// leaves returns what the expressions of a kernel read, given the index into each kind of slice.
func (s *simulator) leaves(signature decl.Signature, index func(decl.Kind) int) map[ir.Expr]uint32 {
	leaves := map[ir.Expr]uint32{}
	for _, a := range signature {
		if leaves[a.Value] = uint32(s.arguments[a.Name]); a.Kind.IsSlice() {
			leaves[a.Value] = s.memory[s.addressOf(a.Name, index(a.Kind))]
		}
	}
	return leaves
}

func checkMemory(t *testing.T, got, want map[int]uint32, call string) {
	t.Helper()
	for _, address := range slices.Sorted(maps.Keys(want)) {
		if g, w := math.Float32frombits(got[address]), math.Float32frombits(want[address]); got[address] != want[address] && (g == g || w == w) {
			t.Fatalf("%s: element %d of argument %d is %v, want %v", call, address&(1<<20-1)/4, address>>20, g, w)
		}
	}
}

func seeds() uint64 {
	if !testkit.Thorough() {
		return 10
	}
	return 40
}

func randomElementwise(r *rand.Rand) decl.Elementwise {
	return decl.Elementwise{Body: decl.Kernel{Define: func(k *decl.Body) {
		leaves := []ir.Expr{k.Input("x"), k.Scalar("a"), k.Input("y"), k.Input("state")}[:1+r.IntN(4)]
		first := randomExpression(r, r.IntN(30), leaves...)
		k.Store("dst", first)
		if r.IntN(2) == 0 {
			k.Store("state", []ir.Expr{leaves[0], randomExpression(r, r.IntN(8), append(leaves, first)...)}[r.IntN(2)])
		}
	}}.Body(ir.Float32)}
}

// checkElementwise runs text at lengths that reach every loop, and compares all of memory with what the interpreter gives.
func checkElementwise(t *testing.T, r *rand.Rand, s *simulator, k decl.Elementwise, text, name string) {
	t.Helper()
	roots, signature := lowered(s.isa, k.Body), k.Signature()
	for _, n := range []int{0, 1 + r.IntN(12), 12 + r.IntN(16), 60 + r.IntN(12)} {
		s.load(r, signature, func(decl.Kind) int { return n }, r.IntN(2) == 0)
		want := maps.Clone(s.memory)
		for i := range n {
			leaves := s.leaves(signature, func(decl.Kind) int { return i })
			for j, store := range k.Stores {
				want[s.addressOf(store.Name, i)] = ir.Interpret(roots[j], leaves)
			}
		}
		s.run(text)
		checkMemory(t, s.memory, want, fmt.Sprintf("%s, %d elements", name, n))
	}
}

func TestElementwiseKernelsAgreeWithTheInterpreter(t *testing.T) {
	for _, shape := range shapes {
		t.Run(shape.Name, func(t *testing.T) {
			pipelines := 0
			for seed := range seeds() {
				r := rand.New(rand.NewPCG(seed, 1))
				isa, s := simulatedISA(shape.ISA, shape.combines)
				k := randomElementwise(r)
				text := Kernel(isa, new(Pool), "k", k)
				checkElementwise(t, r, s, k, text, fmt.Sprint("seed ", seed))

				// The cost model picks few of the schedules, but any that fits must be right.
				w, random := newElementwiseWriter(isa, k), schedule{1 + r.IntN(4), 1 + r.IntN(3), r.IntN(2) == 0, r.IntN(2) == 0}
				if text, fits := w.write(new(Pool), "k", random); fits {
					checkElementwise(t, r, s, k, text, fmt.Sprintf("seed %d, %+v", seed, random))
					pipelines += strings.Count(text, "software pipeline")
				}
			}
			if pipelines == 0 {
				t.Error("no software pipeline was tested")
			}
		})
	}
}

// The reductions are a maximum and a count, whose results do not depend on the order of their terms.
func randomPass(r *rand.Rand, layout decl.Layout) decl.Pass {
	return decl.Pass{Layout: layout, Body: decl.Kernel{Define: func(k *decl.Body) {
		leaves := []ir.Expr{k.Input("x"), k.PerLine("mean"), k.Scalar("a")}
		if layout != decl.Columns {
			leaves = append(leaves, k.PerColumn("weight"))
		}
		value := randomExpression(r, r.IntN(10), leaves[:1+r.IntN(len(leaves))]...)
		k.Store("dst", value)
		if r.IntN(3) > 0 {
			k.Max("largest", k.Input("x"))
			k.Count("above", ir.If(ir.Less(k.Input("y"), value), 1, 0))
		}
	}}.Body(ir.Float32)}
}

func TestPassesAgreeWithTheInterpreter(t *testing.T) {
	for _, shape := range shapes[1:] {
		t.Run(shape.Name, func(t *testing.T) {
			for seed := range seeds() {
				r := rand.New(rand.NewPCG(seed, 2))
				isa, s := simulatedISA(shape.ISA, shape.combines)
				k := randomPass(r, decl.RowsAndColumns[seed%3])
				checkPass(t, r, s, k, Kernel(isa, new(Pool), "k", k), fmt.Sprint("seed ", seed))
			}
		})
	}
}

func checkPass(t *testing.T, r *rand.Rand, s *simulator, k decl.Pass, text, name string) {
	t.Helper()
	rows, columns := 1+r.IntN(9), 1+r.IntN(40)
	stride, lines, length := columns+r.IntN(3), rows, columns
	if k.Layout == decl.Columns {
		lines, length = columns, rows
	}
	// byKind picks among the indices into a matrix, a per-column vector and a per-line slice.
	byKind := func(matrix, column, line int) func(decl.Kind) int {
		return func(kind decl.Kind) int {
			return map[decl.Kind]int{decl.Output: matrix, decl.Input: matrix, decl.PerColumn: column, decl.PerLine: line, decl.Reduced: line}[kind]
		}
	}
	roots, signature := lowered(s.isa, k.Body), k.Signature()
	s.load(r, signature, byKind((rows-1)*stride+columns, columns, lines), r.IntN(2) == 0)
	maps.Copy(s.arguments, map[string]int{"lines": lines, "length": length, "stride": stride})

	want := maps.Clone(s.memory)
	for line := range lines {
		largest, above := float32(math.Inf(-1)), float32(0)
		for i := range length {
			at := line*stride + i
			if k.Layout == decl.Columns {
				at = i*stride + line
			}
			leaves := s.leaves(signature, byKind(at, i, line))
			want[s.addressOf("dst", at)] = ir.Interpret(roots[0], leaves)
			if len(k.Reductions) > 0 {
				largest = max(largest, math.Float32frombits(ir.Interpret(roots[1], leaves)))
				above += math.Float32frombits(ir.Interpret(roots[2], leaves))
				want[s.addressOf("largest", line)], want[s.addressOf("above", line)] = math.Float32bits(largest), math.Float32bits(above)
			}
		}
	}
	s.run(text)
	checkMemory(t, s.memory, want, fmt.Sprintf("%s, %v of %d×%d", name, k.Layout, rows, columns))
}

func TestAKernelThatCannotFitIsRefused(t *testing.T) {
	isa, _ := simulatedISA(ISA{Vectors: 4, CanMask: true, Overwrites: anyOperand}, false)
	k := decl.Kernel{Define: func(k *decl.Body) {
		for i := range 6 { // all are computed before any is stored
			k.Store(fmt.Sprint("dst", i), ir.Add(k.Input("x"), i+1))
		}
	}}
	defer func() {
		if message := fmt.Sprint(recover()); !strings.Contains(message, "wide needs more registers") {
			t.Errorf("got %q, want a panic that names the kernel", message)
		}
	}()
	Kernel(isa, new(Pool), "wide", decl.Elementwise{Body: k.Body(ir.Float32)})
}
