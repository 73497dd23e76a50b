package engine

import (
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// A template affects a later one only by changing a map that a scope leads to. Most
// calls of set and merge change a map that the template has just made.

// mapSet holds pointers, so no other map can get the address of one that is in it.
type mapSet = map[unsafe.Pointer]bool

func addressOf(fields manifest.Map) unsafe.Pointer { return reflect.ValueOf(fields).UnsafePointer() }

// changes notes a call that changes one map, and none inside it.
func (r *run) changes(fields manifest.Map) {
	if !r.current().ChangesMap && r.lastingMaps()[addressOf(fields)] {
		r.changesLastingMap()
	}
}

// merges notes a merge. It changes maps at any depth, also those that an earlier source has brought.
func (r *run) merges(into manifest.Map, sources []manifest.Map) {
	if r.current().ChangesMap {
		return
	}
	reached := mapSet{}
	isPlain := collectMaps(into, reached)
	for _, source := range sources[:max(0, len(sources)-1)] {
		isPlain = collectMaps(source, reached) && isPlain
	}
	if !isPlain || slices.ContainsFunc(slices.Collect(maps.Keys(reached)), func(address unsafe.Pointer) bool { return r.lastingMaps()[address] }) {
		r.changesLastingMap()
	}
}

func (r *run) changesLastingMap() {
	r.current().ChangesMap, r.lasting = true, nil // the change can make more maps last
}

func (r *run) lastingMaps() mapSet {
	if r.lasting == nil {
		r.lasting = mapSet{}
		for _, scope := range r.scopes {
			collectMaps(scope, r.lasting)
		}
	}
	return r.lasting
}

// collectMaps adds the address of each map in a value. It returns false if the value
// holds a map twice, or something else that merge could change, such as .Files.
func collectMaps(value any, found mapSet) (isPlain bool) {
	isPlain = true
	switch value := value.(type) {
	case nil, string, bool, int, int64, float64, []string:
	case chartutil.Values:
		return collectMaps(manifest.Map(value), found)
	case manifest.Map:
		if found[addressOf(value)] {
			return false
		}
		found[addressOf(value)] = true
		for _, field := range value {
			isPlain = collectMaps(field, found) && isPlain
		}
	case []any:
		for _, item := range value {
			isPlain = collectMaps(item, found) && isPlain
		}
	case [][]any: // from chunk
		for _, items := range value {
			isPlain = collectMaps(items, found) && isPlain
		}
	default:
		return false
	}
	return isPlain
}
