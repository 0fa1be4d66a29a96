package inspect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// layerRanges hold the first and the last layer of each part of a list such as "0,3-5".
type layerRanges [][2]int

func parseRanges(list string) (ranges layerRanges, err error) {
	if list == "" {
		return nil, nil
	}
	for part := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(strings.TrimSpace(from))
		last, lastErr := strconv.Atoi(strings.TrimSpace(to))
		if firstErr != nil || lastErr != nil || last < first {
			return nil, fmt.Errorf("--layers has %.40q: give layers counted from 0, or rising ranges, as in 0,3-5", part)
		}
		ranges = append(ranges, [2]int{first, last})
	}
	return ranges, nil
}

// layers lists the layers in order, for a model that has count of them.
func (ranges layerRanges) layers(count int) (layers []int, err error) {
	for _, r := range ranges {
		if r[1] >= count {
			return nil, fmt.Errorf("--layers has %d, but the model has layers 0 to %d", r[1], count-1)
		}
		for layer := r[0]; layer <= r[1]; layer++ {
			layers = append(layers, layer)
		}
	}
	slices.Sort(layers)
	return slices.Compact(layers), nil
}
