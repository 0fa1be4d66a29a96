package arm64

import "github.com/ogive-go/ogive/internal/gen/vector"

// Rough models of the processors that the schedules are chosen for.

// Ports.
const (
	v0 = 1 << iota
	v1
	v2
	v3
	load0
	load1
	load2
)

// neoverse returns a core whose vector ports all take most instructions. A copy takes one too.
func neoverse(name string, width, window int, vectors, shifts, loads uint16, divideCycles int) vector.Processor {
	on := func(ports uint16, latency int) vector.Cost { return vector.Cost{Ports: ports, Latency: latency} }
	return vector.Processor{Name: name, Width: width, Window: window, DivideBlocks: true, Costs: [...]vector.Cost{
		vector.UnitLogic: on(vectors, 2), vector.UnitMultiply: on(vectors, 4), vector.UnitAdd: on(vectors, 2),
		vector.UnitCompare: on(vectors, 2), vector.UnitSelect: on(vectors, 2), vector.UnitShift: on(shifts, 2),
		vector.UnitShuffle: on(vectors, 2), vector.UnitDivide: {Ports: v0, Latency: 10, Cycles: divideCycles},
		vector.UnitCopy: on(vectors, 2), vector.UnitLoad: on(loads, 6), vector.UnitStore: on(v0|v1, 1),
	}}
}

var processors = []vector.Processor{neoverseN1(), neoverse("Neoverse V2", 6, 72, v0|v1|v2|v3, v1|v3, load0|load1|load2, 5)}

// neoverseN1 is mostly bound by its front end, where loads and stores count extra.
func neoverseN1() vector.Processor {
	p := neoverse("Neoverse N1", 3, 48, v0|v1, v1, load0|load1, 7)
	p.Costs[vector.UnitLoad].Slots, p.Costs[vector.UnitStore].Slots = 2, 3
	return p
}
