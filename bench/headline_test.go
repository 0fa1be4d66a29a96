package main

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/ogive-go/ogive/internal/render/chart"
)

func TestBarsCountOnlyPeersWithAsManyThreads(t *testing.T) {
	peak := fmaPeak{"peak", 1}
	s := suite{title: "Title", contenders: []contender{oneCore, pyTorch, onnxRuntime, peak, builtinCopy, twoCores, pyTorch.onTwoThreads()}}
	resultsOf := func(costs ...float64) map[string]result {
		results := map[string]result{}
		for i, cost := range costs {
			results[s.contenders[i].name()] = result{cost: cost}
		}
		return results
	}
	groups := headlineBars(s, []row{
		{benchCase: benchCase{label: "raced"}, results: resultsOf(2, 8, 5, 1, 1, 1, 1)},
		{benchCase: benchCase{label: "no peer"}, results: resultsOf(2)},
	})
	want := []chart.Bar{{Label: "raced", Ratio: 2.5, Note: "2.50× over ONNX Runtime"}}
	if len(groups) != 1 || groups[0].Heading != "Title, one thread" || !slices.Equal(groups[0].Bars, want) {
		t.Errorf("got %+v, want the bars %+v", groups, want)
	}
}

func TestChartIsCheckedBeforeTheRun(t *testing.T) {
	for _, test := range []struct {
		name  string
		suite suite
		ok    bool
	}{
		{"speed.svg", forwardSuite(), true},
		{"speed.PNG", trainSuite(), true},
		{"speed.pdf", forwardSuite(), false},
		{"absent/speed.svg", forwardSuite(), false},
		{"speed.svg", copySuite(), false},
	} {
		if err := checkChart(filepath.Join(t.TempDir(), test.name), []suite{test.suite}); (err == nil) != test.ok {
			t.Errorf("%s of %s gave %v", test.name, test.suite.name, err)
		}
	}
}
