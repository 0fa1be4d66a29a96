package amd64

import "github.com/ogive-go/ogive/internal/gen/vector"

// Rough models of the processors that the schedules are chosen for.

// Ports, numbered as each maker does. Loads and stores have their own.
const (
	p0 = 1 << iota
	p1
	p2
	p3
	p5
	load0
	load1
	store0

	twoLoads = load0 | load1
)

type costs = [vector.UnitStore + 1]vector.Cost

func on(ports uint16, latency int) vector.Cost { return vector.Cost{Ports: ports, Latency: latency} }

func held(ports uint16, latency, cycles int) vector.Cost {
	return vector.Cost{Ports: ports, Latency: latency, Cycles: cycles}
}

var zen3 = vector.Processor{Name: "Zen 3", Width: 6, Window: 52, Costs: costs{
	vector.UnitLogic: on(p0|p1|p2|p3, 1), vector.UnitMultiply: on(p0|p1, 4), vector.UnitAdd: on(p2|p3, 3),
	vector.UnitCompare: on(p0|p1, 1), vector.UnitSelect: on(p0|p1, 1), vector.UnitShift: on(p1|p2, 1),
	vector.UnitShuffle: on(p1|p2, 2), vector.UnitDivide: held(p1, 11, 4),
	vector.UnitLoad: on(twoLoads, 8), vector.UnitStore: on(store0, 1),
}}

// zen5 runs both instruction sets at the same rate.
var zen5 = vector.Processor{Name: "Zen 5", Width: 6, Window: 64, Costs: costs{
	vector.UnitLogic: on(p0|p1|p2|p3, 2), vector.UnitMultiply: on(p0|p1, 4), vector.UnitAdd: on(p2|p3, 3),
	vector.UnitCompare: on(p2|p3, 2), vector.UnitSelect: on(p0|p1, 2), vector.UnitShift: on(p1|p2, 2),
	vector.UnitShuffle: on(p1|p2, 5), vector.UnitDivide: held(p1, 10, 3),
	vector.UnitLoad: on(twoLoads, 8), vector.UnitStore: on(store0, 1),
}}

var iceLake = vector.Processor{Name: "Ice Lake", Width: 5, Window: 72, Costs: costs{
	vector.UnitLogic: on(p0|p1|p5, 1), vector.UnitMultiply: on(p0|p1, 4), vector.UnitAdd: on(p0|p1, 4),
	vector.UnitCompare: on(p0|p1, 4), vector.UnitSelect: held(p0|p1|p5, 2, 2), vector.UnitShift: on(p0|p1, 1),
	vector.UnitShuffle: on(p1|p5, 2), vector.UnitDivide: held(p0, 11, 5),
	vector.UnitLoad: on(twoLoads, 7), vector.UnitStore: on(store0, 1),
}}

// iceLake512 has two ports for 512-bit vectors.
var iceLake512 = vector.Processor{Name: "Ice Lake", Width: 5, Window: 72, Costs: costs{
	vector.UnitLogic: on(p0|p5, 1), vector.UnitMultiply: on(p0|p5, 4), vector.UnitAdd: on(p0|p5, 4),
	vector.UnitCompare: on(p0|p5, 4), vector.UnitSelect: on(p0|p5, 1), vector.UnitShift: on(p0, 1),
	vector.UnitShuffle: on(p5, 3), vector.UnitDivide: held(p0, 18, 11),
	vector.UnitLoad: on(twoLoads, 8), vector.UnitStore: on(store0, 1),
}}
