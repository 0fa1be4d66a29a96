package vector

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ogive-go/ogive/internal/gen/ir"
)

// A Listing is the text of one assembly function.
type Listing struct {
	Pool *Pool
	text bytes.Buffer
}

// Len returns the length of the text so far.
func (w *Listing) Len() int { return w.text.Len() }

// Truncate takes back what was written since the text had the given length.
func (w *Listing) Truncate(length int) { w.text.Truncate(length) }

// Op writes an instruction, leaving out empty operands.
func (w *Listing) Op(mnemonic string, operands ...string) {
	w.text.WriteString("\t" + mnemonic)
	separator := " "
	for _, o := range operands {
		if o != "" {
			w.text.WriteString(separator + o)
			separator = ", "
		}
	}
	w.text.WriteByte('\n')
}

// A Pool holds the constants of a file's functions, each once.
type Pool struct {
	text    strings.Builder
	size    int
	offsets map[string]int
}

// PoolSymbol is the name of a file's Pool.
const PoolSymbol = "pool<>"

// Constant returns the offset of a run of lanes that hold the constant n.
func (p *Pool) Constant(n ir.Node, lane ir.Format, lanes int) int {
	values, comment := make([]string, lanes), ""
	for i := range values {
		switch n.Op {
		case ir.OpConst:
			values[i] = number(n.Number(), lane)
		case ir.OpPattern:
			values[i] = fmt.Sprintf("$%#x", n.Bits)
		default:
			table := n.Ref.(*ir.Table)
			values[i] = number(table.Values[n.N*lanes+i], lane)
			comment = fmt.Sprintf("// %s, from entry %d\n", table.Name, n.N*lanes)
		}
	}
	return p.add(comment, lane.Size(), values)
}

// Section makes the constants that follow lie together, even those that the pool has already.
// It returns the offset from which they start, which is inside the pool.
func (p *Pool) Section() int {
	p.offsets = nil
	if p.size == 0 {
		p.Integers(0) // so that the pool exists
	}
	return (p.size - 1) / CacheLine * CacheLine
}

// Integers returns the offset of a run of 32-bit integers.
func (p *Pool) Integers(values ...int) int {
	text := make([]string, len(values))
	for i, v := range values {
		text[i] = fmt.Sprintf("$%d", v)
	}
	return p.add("", 4, text)
}

func (p *Pool) add(comment string, size int, values []string) int {
	key := fmt.Sprint(size, values)
	if offset, ok := p.offsets[key]; ok {
		return offset
	}
	if p.offsets == nil {
		p.offsets = map[string]int{}
	}
	alignment := size * len(values)
	offset := (p.size + alignment - 1) / alignment * alignment
	p.text.WriteString(comment)
	if len(values) > 1 && len(slices.Compact(slices.Clone(values))) == 1 {
		fmt.Fprintf(&p.text, "REPEAT%d(%d, %d, %s)\n", len(values), offset, size, values[0])
	} else {
		for i, v := range values {
			fmt.Fprintf(&p.text, "DATA %s+%d(SB)/%d, %s\n", PoolSymbol, offset+i*size, size, v)
		}
	}
	p.offsets[key], p.size = offset, offset+alignment
	return offset
}

func number(x float64, lane ir.Format) string {
	if math.IsInf(x, 0) {
		return fmt.Sprintf("$%#x", lane.Encode(x))
	}
	// The assembler rounds to float64 first, so a float32 needs all of its nine digits.
	if lane == ir.Float32 {
		return fmt.Sprintf("$(%.8e)", float32(x))
	}
	return "$(" + strconv.FormatFloat(x, 'e', -1, 64) + ")"
}

// repeatMacros write one value several times in a row.
const repeatMacros = `#define REPEAT2(at, size, value) DATA pool<>+(at)(SB)/size, value; DATA pool<>+(at+size)(SB)/size, value
#define REPEAT4(at, size, value) REPEAT2(at, size, value); REPEAT2(at+2*size, size, value)
#define REPEAT8(at, size, value) REPEAT4(at, size, value); REPEAT4(at+4*size, size, value)
#define REPEAT16(at, size, value) REPEAT8(at, size, value); REPEAT8(at+8*size, size, value)

`

func (p *Pool) String() string {
	if p.size == 0 {
		return ""
	}
	return fmt.Sprintf("%s%sGLOBL %s(SB), RODATA|NOPTR, $%d\n", repeatMacros, &p.text, PoolSymbol, p.size)
}
