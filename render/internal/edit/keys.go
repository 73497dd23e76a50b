package edit

import (
	"maps"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
)

// withDottedKeys reads labels.example.com/team as "fleetgen list" does: as one key, if the fleet has that key.
func (e *editor) withDottedKeys(typed fieldpath.Path) (at fieldpath.Path) {
	for len(typed) > 0 {
		var step fieldpath.Step
		step, typed = e.nextStep(at, typed)
		at = append(at, step)
	}
	return at
}

// nextStep takes the longest key that the map at a path is known to have from the start of some steps.
func (e *editor) nextStep(at, steps fieldpath.Path) (next fieldpath.Step, rest fieldpath.Path) {
	next, rest = steps[0], steps[1:]
	if len(rest) == 0 || next.IsIndex() || slices.Contains(e.keysAt(at.Key(next.Key)), rest[0].Key) {
		return next, rest
	}
	known, key := e.keysAt(at), next.Key
	for i := 1; i < len(steps) && !steps[i].IsIndex(); i++ {
		if key += "." + steps[i].Key; spellings(key, known) != nil {
			next, rest = fieldpath.Of(key)[0], steps[i+1:]
		}
	}
	return next, rest
}

func spellings(key string, known []string) []string {
	var found []string
	for _, other := range known {
		if strings.EqualFold(key, other) {
			found = append(found, other)
		}
	}
	return found
}

// keysAt lists the keys that the schema declares in a map, or that some layer has there.
func (e *editor) keysAt(at fieldpath.Path) []string {
	if len(at) == 0 {
		return e.fleet.Definitions.Layer.Fields()
	}
	keys := map[string]bool{}
	if t := typeAt(e.layerType, at); t != nil {
		for _, form := range t.Forms {
			for _, field := range form.Fields {
				keys[field.Name] = true
			}
		}
	}
	for _, t := range e.fleet.Tenants {
		for _, block := range t.Blocks() {
			for _, key := range block.At(at).Keys() {
				keys[key] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(keys))
}
