package arm64

import (
	"fmt"

	"github.com/ogive-go/ogive/internal/gen/vector"
)

// These make a machine a vector.Dispatcher.

func (m *machine) loadEntry(table, index vector.Reg) {
	m.Op("MOVD", fmt.Sprintf("(%s)(%s<<3)", general(table), general(index)), general(scratch))
}

func (m *machine) AddressOfArgument(dst vector.Reg, a vector.Argument) {
	m.Op("MOVD", "$"+frame(a), general(dst))
}

func (m *machine) AddressOfSymbol(dst vector.Reg, name string) {
	m.Op("MOVD", "$"+name+"(SB)", general(dst))
}

func (m *machine) LoadUint32(dst vector.Reg, a vector.Access) {
	m.Op("MOVWU", fmt.Sprintf("%d(%s)", a.Offset, general(a.Base)), general(dst))
}

func (m *machine) AddEntry(dst, table, index vector.Reg) {
	m.loadEntry(table, index)
	m.Add(dst, scratch)
}

func (m *machine) AddToEntry(table vector.Reg, index, n int) {
	entry := fmt.Sprintf("%d(%s)", 8*index, general(table))
	m.Op("MOVD", entry, general(scratch))
	m.AddConstant(scratch, n)
	m.Op("MOVD", general(scratch), entry)
}

func (m *machine) JumpToEntry(table, index vector.Reg) {
	m.loadEntry(table, index)
	m.Op("JMP", "("+general(scratch)+")")
}
