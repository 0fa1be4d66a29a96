package arm64

import (
	"fmt"
	"math/bits"

	"github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/vector"
)

// An instruction has its encoding for 32-bit lanes, with all registers 0.
type instruction struct {
	name   string
	opcode uint32
	lanes  string // its own arrangement, if it does not follow the lane's format
}

var (
	fadd  = instruction{name: "fadd", opcode: 0x4e20d400}
	fsub  = instruction{name: "fsub", opcode: 0x4ea0d400}
	fmul  = instruction{name: "fmul", opcode: 0x6e20dc00}
	fdiv  = instruction{name: "fdiv", opcode: 0x6e20fc00}
	fmla  = instruction{name: "fmla", opcode: 0x4e20cc00}
	fmls  = instruction{name: "fmls", opcode: 0x4ea0cc00}
	fmax  = instruction{name: "fmax", opcode: 0x4e20f400}
	fmin  = instruction{name: "fmin", opcode: 0x4ea0f400}
	fcmeq = instruction{name: "fcmeq", opcode: 0x4e20e400}
	fcmge = instruction{name: "fcmge", opcode: 0x6e20e400}
	fcmgt = instruction{name: "fcmgt", opcode: 0x6ea0e400}
	add   = instruction{name: "add", opcode: 0x4ea08400}
	sub   = instruction{name: "sub", opcode: 0x6ea08400}
	uzp1  = instruction{name: "uzp1", opcode: 0x4e801800}
	uzp2  = instruction{name: "uzp2", opcode: 0x4e805800}

	and = instruction{"and", 0x4e201c00, "16b"}
	bic = instruction{"bic", 0x4e601c00, "16b"}
	orr = instruction{"orr", 0x4ea01c00, "16b"}
	eor = instruction{"eor", 0x6e201c00, "16b"}
	bsl = instruction{"bsl", 0x6e601c00, "16b"}
	bit = instruction{"bit", 0x6ea01c00, "16b"}
	bif = instruction{"bif", 0x6ee01c00, "16b"}

	trn1  = instruction{"trn1", 0x4e402800, "8h"}
	trn2  = instruction{"trn2", 0x4e406800, "8h"}
	uqsub = instruction{"uqsub", 0x6e602c00, "8h"}

	ldr = instruction{name: "ldr", opcode: 1 << 22}
	str = instruction{name: "str"}

	// The name of each of these is a format string, which takes its two registers.
	topOfHalves = instruction{name: "ushr v%d.8h, v%d.8h, #15", opcode: 0x6f110400}
	widen       = map[ir.Format]instruction{
		ir.BFloat16: {name: "shll v%d.4s, v%d.4h, #16", opcode: 0x2e613800},
		ir.Float16:  {name: "fcvtl v%d.4s, v%d.4h", opcode: 0x0e217800},
		ir.Float32:  {name: "fcvtl v%d.2d, v%d.2s", opcode: 0x0e617800},
	}
	narrow = map[ir.Format]instruction{
		ir.BFloat16: {name: "shrn v%d.4h, v%d.4s, #16", opcode: 0x0f108400},
		ir.Float16:  {name: "fcvtn v%d.4h, v%d.4s", opcode: 0x0e216800},
		ir.Float32:  {name: "fcvtn v%d.2s, v%d.2d", opcode: 0x0e616800},
	}
)

// word writes an instruction, with the register fields Rd, Rn and Rm filled in.
func (m *machine) word(opcode uint32, d, n, rm int, format string, args ...any) {
	m.Op(fmt.Sprintf("WORD $0x%08x // ", opcode|uint32(rm<<16|n<<5|d)) + fmt.Sprintf(format, args...))
}

func (m *machine) vec(r int) string {
	return fmt.Sprintf("v%d.%s", r, [...]string{"4s", "2d"}[m.lane])
}

func (m *machine) three(in instruction, d, n, rm int) {
	if in.lanes != "" {
		m.word(in.opcode, d, n, rm, "%s v%d.%s, v%d.%[3]s, v%[5]d.%[3]s", in.name, d, in.lanes, n, rm)
		return
	}
	if m.lane == ir.Float64 {
		in.opcode |= 1 << 22
	}
	m.word(in.opcode, d, n, rm, "%s %s, %s, %s", in.name, m.vec(d), m.vec(n), m.vec(rm))
}

func (m *machine) convert(in instruction, d, n int) { m.word(in.opcode, d, n, 0, in.name, d, n) }

func (m *machine) squareRoot(d, n int) {
	m.word(0x6ea1f800|uint32(m.lane)<<22, d, n, 0, "fsqrt %s, %s", m.vec(d), m.vec(n))
}

// A shift's count and its lane size share one field.
func (m *machine) shiftLeft(d, n, count int) {
	m.word(0x4f005400, d, n, 8*m.lane.Size()+count, "shl %s, %s, #%d", m.vec(d), m.vec(n), count)
}

func (m *machine) shiftRight(d, n, count int) {
	m.word(0x6f000400, d, n, 16*m.lane.Size()-count, "ushr %s, %s, #%d", m.vec(d), m.vec(n), count)
}

func (m *machine) broadcast(r int) {
	m.word(0x4e000400, r, r, m.lane.Size(), "dup %s, v%d.%c[0]", m.vec(r), r, "sd"[m.lane])
}

// firstLane sets the bits of lane 0 and clears the rest.
func (m *machine) firstLane(d int) {
	bytes := uint32(1)<<m.lane.Size() - 1 // one bit for each
	m.word(0x2f00e400, d, int(bytes&31), int(bytes>>5), "movi d%d, #%#x", d, uint64(1)<<(8*m.lane.Size())-1)
}

func (m *machine) swap(d, n, distance int) {
	if distance == 8 {
		m.word(0x6e004000, d, n, n, "ext v%d.16b, v%d.16b, v%d.16b, #8", d, n, n)
		return
	}
	m.word(0x4ea00800, d, n, 0, "rev64 v%d.4s, v%d.4s", d, n)
}

// loadConsecutive fills 3 or 4 registers, from first up, with what lies at an address.
func (m *machine) loadConsecutive(first, count int, address vector.Reg) {
	opcode := map[int]uint32{3: 0x4c406000, 4: 0x4c402000}[count]
	m.word(opcode, first, int(address), 0, "ld1 {v%d.16b-v%d.16b}, [x%d]", first, first+count-1, address)
}

func (m *machine) storePair(first, second int, base vector.Reg, offset int) {
	m.word(0xad000000|uint32(offset/16)<<15|uint32(second)<<10, first, int(base), 0, "stp q%d, q%d, [x%d, #%d]", first, second, base, offset)
}

// transfer loads or stores the low size bytes of register r.
func (m *machine) transfer(in instruction, size, r int, a vector.Access) {
	log := uint32(bits.TrailingZeros(uint(size)))
	opcode, register := in.opcode|log&3<<30|log>>2<<23, fmt.Sprintf("%c%d", "bhsdq"[log], r)
	if a.Index != 0 {
		m.word(opcode|0x3c206800, r, int(a.Base), int(a.Index), "%s %s, [x%d, x%d]", in.name, register, a.Base, a.Index)
		return
	}
	if a.Offset < 0 || a.Offset%size != 0 || a.Offset/size >= 1<<12 {
		panic(fmt.Sprintf("arm64: cannot encode the offset %d for %d bytes", a.Offset, size))
	}
	m.word(opcode|0x3d000000|uint32(a.Offset/size)<<10, r, int(a.Base), 0, "%s %s, [x%d, #%d]", in.name, register, a.Base, a.Offset)
}
