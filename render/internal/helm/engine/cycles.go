package engine

import (
	"reflect"
	"slices"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// allowInside refuses to make a map hold itself: printing or copying it would
// overflow the stack, which ends the process. A loop through $ is allowed, because
// charts often pass their scope in maps, and never print it.
func (c call) allowInside(dict manifest.Map, value any) {
	if isScope(dict) {
		return
	}
	target, seen := reflect.ValueOf(dict).Pointer(), map[uintptr]bool{}
	var holds func(value any) bool
	holds = func(value any) bool {
		switch value := value.(type) {
		case chartutil.Values:
			return holds(manifest.Map(value))
		case []any:
			return slices.ContainsFunc(value, holds)
		case manifest.Map:
			address := reflect.ValueOf(value).Pointer()
			if len(value) == 0 && address != target || seen[address] || isScope(value) {
				return false
			}
			seen[address] = true
			for _, field := range value {
				if holds(field) {
					return true
				}
			}
			return address == target
		}
		return false
	}
	if dict != nil && holds(value) {
		c.refuse(diag.Limit, c.function+" would put a map inside itself", "pass a copy, made with deepCopy")
	}
}

func isScope(fields manifest.Map) bool {
	_, ok := fields["Capabilities"].(*chartutil.Capabilities)
	return ok
}

func (c call) Set(dict manifest.Map, key string, value any) manifest.Map {
	c.allowInside(dict, value)
	c.run.changes(dict)
	dict[key] = value
	return dict
}

func (c call) Unset(dict manifest.Map, key string) manifest.Map {
	c.run.changes(dict)
	delete(dict, key)
	return dict
}

func (c call) allowMerge(into manifest.Map, sources []manifest.Map) {
	c.run.merges(into, sources)
	for _, source := range sources {
		for _, value := range source {
			c.allowInside(into, value)
		}
	}
}

func (c call) Merge(into manifest.Map, sources ...manifest.Map) any {
	c.allowMerge(into, sources)
	return original[func(manifest.Map, ...manifest.Map) any](c.function)(into, sources...)
}

func (c call) MustMerge(into manifest.Map, sources ...manifest.Map) (any, error) {
	c.allowMerge(into, sources)
	return original[func(manifest.Map, ...manifest.Map) (any, error)](c.function)(into, sources...)
}

func (c call) MergeOverwrite(into manifest.Map, sources ...manifest.Map) any {
	return c.Merge(into, sources...)
}

func (c call) MustMergeOverwrite(into manifest.Map, sources ...manifest.Map) (any, error) {
	return c.MustMerge(into, sources...)
}
