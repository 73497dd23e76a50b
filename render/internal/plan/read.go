package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/cueval"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/secret"
)

// Reading is what a tenant has at config.PATH or values.CHART.PATH.
type Reading struct {
	// Value is nil where there is none. Printable is the same, unless it may be secret.
	Value, Printable any
	// Exists says that there is a value, or that a layer could set one. If not, Hint suggests another path.
	Exists bool
	Hint   string
}

// Read returns a tenant's values at some paths. It is much quicker than Explain.
func (e *Evaluator) Read(t *fleet.Tenant, paths []string, q Question) ([]Reading, diag.List) {
	x := &explainer{Question: q, evaluator: e, tenant: t}
	var findings diag.List
	if x.ev, findings = e.evaluate(t); findings != nil {
		return nil, secret.Of(nil, t.Settings()...).Scrub(findings, e.fleet.Files())
	}
	data := manifest.Map{"config": cueval.Data(x.ev.filled.At(configPath))}
	if slices.ContainsFunc(paths, func(path string) bool { return fieldpath.Parse(path).HasPrefix(valuesPath) }) {
		data["values"] = x.finalValues()
	}
	known := secret.Of(q.Objects, append(t.Settings(), data)...)
	readings := make([]Reading, len(paths))
	for i, text := range paths {
		path := x.ownName(fieldpath.ParseIn(data, text))
		value, found := valueAt(data, path)
		readings[i] = Reading{Value: value, Printable: value, Exists: found || path.HasPrefix(configPath) && x.couldBeSet(path)}
		if known.Covers(path, value) {
			readings[i].Printable = secret.Hidden
		}
		if !readings[i].Exists {
			readings[i].Hint = suggestKey(data, path)
		}
	}
	return readings, known.Scrub(x.chartFindings, e.fleet.Files())
}

// valueAt tells a null from no value.
func valueAt(data any, path fieldpath.Path) (value any, found bool) {
	parent, last := path.Parent().Lookup(data), path.Last()
	if last.IsIndex() {
		found = last.Index < len(manifest.Items(parent))
	} else {
		_, found = manifest.Fields(parent)[last.Key]
	}
	return path.Lookup(data), found
}

// suggestKey offers other keys at the place where a path leaves the data.
func suggestKey(data manifest.Map, path fieldpath.Path) string {
	for len(path) > 1 && path.Parent().Lookup(data) == nil {
		path = path.Parent()
	}
	keys := slices.Sorted(maps.Keys(manifest.Fields(path.Parent().Lookup(data))))
	if len(keys) == 0 {
		return fmt.Sprintf("%s has no keys", path.Parent())
	}
	return diag.Suggest(path.Last().Name(), keys, "keys of "+path.Parent().String())
}
