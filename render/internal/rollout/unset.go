package rollout

import (
	"context"
	"fmt"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/plan"
)

// NotesOnUnset names the settings and values, of a selection or of columns, that some tenants
// leave to a later default. An answer by such a key misses those tenants.
func (l *Listing) NotesOnUnset(ctx context.Context, selection compile.Selection, columns []string) (notes []string) {
	for _, part := range l.parts {
		notes = append(notes, inFleet(part.fleet.Name, part.NotesOnUnset(ctx, selection, columns))...)
	}
	paths := slices.Clone(columns)
	for _, c := range selection.Where {
		paths = append(paths, c.Key)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !compile.IsSettingPath(path) })
	if slices.Sort(paths); len(paths) == 0 || l.IsOfSeveral() {
		return notes
	}
	selection.Where = slices.DeleteFunc(slices.Clone(selection.Where), func(c compile.Condition) bool { return compile.IsSettingPath(c.Key) })
	// The answer itself has reported any mistake in the question.
	tenants, _ := selection.Of(ctx, l.fleet)
	values, _ := compile.KnownSettings(ctx, l.fleet, tenants, paths)
	for _, path := range slices.Compact(paths) {
		unset := slices.DeleteFunc(slices.Clone(tenants), func(t *fleet.Tenant) bool { return values[t.Name] == nil || values[t.Name][path] != nil })
		if len(unset) == 0 {
			continue
		}
		explanations, _, _ := compile.Explain(ctx, l.fleet, unset[:1], plan.Question{Path: path, Brief: true})
		if source := standIn(explanations); source != nil && source.From == plan.FromTemplate {
			notes = append(notes, fmt.Sprintf(`%s has no value for %s, where a template's default applies; see "fleetgen explain --all %[1]s"`, path, diag.Plural(len(unset), "tenant")))
		} else if source != nil {
			notes = append(notes, fmt.Sprintf("%s has no value for %s; %s has what the chart gets, with its defaults", path, diag.Plural(len(unset), "tenant"), source.As))
		}
	}
	return notes
}

// standIn returns the source that gives a single setting a value in the place of the fleet's, or nil.
func standIn(explanations []*plan.Explanation) *plan.Source {
	if len(explanations) == 1 && len(explanations[0].Settings) == 1 {
		if sources := explanations[0].Settings[0].Sources; len(sources) > 0 && sources[0].As != "" {
			return &sources[0]
		}
	}
	return nil
}
