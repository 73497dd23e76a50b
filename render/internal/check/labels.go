package check

import (
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// labelIndex lists items by the labels of their pods, so that a selector need not try them all.
type labelIndex[T any] struct {
	all     []T
	byLabel map[[2]string][]T
}

func (x *labelIndex[T]) add(item T, labels manifest.Map) {
	if x.byLabel == nil {
		x.byLabel = map[[2]string][]T{}
	}
	x.all = append(x.all, item)
	for key := range labels {
		label := [2]string{key, manifest.String(labels, key)}
		x.byLabel[label] = append(x.byLabel[label], item)
	}
}

// candidates returns, in their order, at least the items that have all of some labels.
func (x *labelIndex[T]) candidates(labels manifest.Map) []T {
	fewest := x.all
	for key := range labels {
		if having := x.byLabel[[2]string{key, manifest.String(labels, key)}]; len(having) < len(fewest) && !slices.Contains(controllerLabels, key) {
			fewest = having
		}
	}
	return fewest
}
