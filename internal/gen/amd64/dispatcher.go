package amd64

import (
	"fmt"

	"github.com/ogive-go/ogive/internal/gen/vector"
)

// These make a machine a vector.Dispatcher.

func entry(table, index vector.Reg) string {
	return fmt.Sprintf("(%s)(%s*8)", general(table), general(index))
}

func (m *machine) AddressOfArgument(dst vector.Reg, a vector.Argument) {
	m.Op("LEAQ", frame(a), general(dst))
}

func (m *machine) AddressOfSymbol(dst vector.Reg, name string) {
	m.Op("LEAQ", name+"(SB)", general(dst))
}

func (m *machine) LoadUint32(dst vector.Reg, a vector.Access) { m.Op("MOVL", address(a), general(dst)) }

func (m *machine) AddEntry(dst, table, index vector.Reg) {
	m.Op("ADDQ", entry(table, index), general(dst))
}

func (m *machine) AddToEntry(table vector.Reg, index, n int) {
	m.Op("ADDQ", immediate(n), address(vector.Access{Base: table, Offset: 8 * index}))
}

func (m *machine) JumpToEntry(table, index vector.Reg) { m.Op("JMP", entry(table, index)) }
