package report

import (
	"testing"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/peer"
)

func TestReport(t *testing.T) {
	cases := []measure.Case{{Function: "gelu", Label: "gelu"}, {Function: "tanh", Label: "tanh"}}
	is := func(function string) func(measure.Case) bool {
		return func(c measure.Case) bool { return c.Function == function }
	}
	s := measure.Versus("test", "Title", cases, measure.OneThread, measure.Against(peer.PyTorch, peer.OneDNN),
		measure.MeanAtLeast(2), measure.EachAtLeast(1), measure.EachUnder(8),
		measure.EachAtLeast(8).Only("gelu", is("gelu")), measure.EachAtLeast(1).Only("absent", is("relu")))
	s.NoAllocations = true
	rows := []measure.Row{
		{Case: cases[0], Results: map[string]measure.Result{"ogive": {Cost: 0.0625}, "PyTorch": {Way: "gelu", Cost: 12.34}, "oneDNN": {Way: "jit", Cost: 0.5}}},
		{Case: cases[1], Results: map[string]measure.Result{"ogive": {Cost: 1000}, "PyTorch": {Way: "tanh", Cost: 999}, "oneDNN": {Way: "jit", Cost: 2000}}, Allocations: 1},
	}
	const want = `### Title

| ns per element |  ogive |     PyTorch |      oneDNN | speed-up |
| -------------- | -----: | ----------: | ----------: | -------: |
| gelu           | 0.0625 | (gelu) 12.3 | (jit) 0.500 |    8.00× |
| tanh           |   1000 |  (tanh) 999 |  (jit) 2000 |    0.99× |
| geometric mean |        |             |             |    2.82× |

| measure                       | cases | result | target |    verdict |
| ----------------------------- | ----: | -----: | -----: | ---------: |
| speed-up: geometric mean      |     2 |  2.82× |   ≥ 2× |        met |
| speed-up: lowest              |     2 |  0.99× |   ≥ 1× | **missed** |
| speed-up: highest             |     2 |  8.00× |   < 8× | **missed** |
| speed-up: lowest, gelu        |     1 |  8.00× |   ≥ 8× |        met |
| allocations per call: highest |     2 |      1 |      0 | **missed** |
`
	if got := Markdown(s, rows, true); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
