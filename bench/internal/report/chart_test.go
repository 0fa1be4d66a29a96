package report

import (
	"slices"
	"testing"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/peer"
	"github.com/ogive-go/ogive/internal/render/chart"
)

func TestBarsCountOnlyPeersWithAsManyThreads(t *testing.T) {
	peak := measure.Baseline{Title: "peak"}
	s := measure.Suite{Title: "Title", Contenders: []measure.Contender{measure.OneThread, peer.PyTorch, peer.ONNXRuntime, peak, measure.Copy, measure.TwoThreads, peer.PyTorch.OnTwoThreads()}}
	resultsOf := func(costs ...float64) map[string]measure.Result {
		results := map[string]measure.Result{}
		for i, cost := range costs {
			results[s.Contenders[i].Name()] = measure.Result{Cost: cost}
		}
		return results
	}
	groups := Bars(s, []measure.Row{
		{Case: measure.Case{Label: "raced"}, Results: resultsOf(2, 8, 5, 1, 1, 1, 1)},
		{Case: measure.Case{Label: "no peer"}, Results: resultsOf(2)},
	})
	want := []chart.Bar{{Label: "raced", Ratio: 2.5, Note: "2.50× over ONNX Runtime"}}
	if len(groups) != 1 || groups[0].Heading != "Title, one thread" || !slices.Equal(groups[0].Bars, want) {
		t.Errorf("got %+v, want the bars %+v", groups, want)
	}
}
