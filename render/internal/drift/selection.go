package drift

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/output"
)

// selectable is what an index knows of a tenant. It has no tags or groups.
var selectable = map[string]func(output.IndexedTenant) string{
	"wave":     func(t output.IndexedTenant) string { return t.Wave },
	"cluster":  func(t output.IndexedTenant) string { return t.Cluster },
	"release":  func(t output.IndexedTenant) string { return t.Release },
	"deployer": func(t output.IndexedTenant) string { return string(cmp.Or(t.Deployer, fleet.ByKubectl)) },
}

// choose returns the selected tenants. It is an error to select none, and the error is a diag.List.
func choose(all []output.IndexedTenant, selection compile.Selection) ([]output.IndexedTenant, error) {
	valuesOf := func(value func(output.IndexedTenant) string) (values []string) {
		for _, t := range all {
			values = append(values, value(t))
		}
		slices.Sort(values)
		return slices.DeleteFunc(slices.Compact(values), func(v string) bool { return v == "" })
	}
	matches := func(glob, name string) bool { return glob != "" && diag.Glob(glob, name) }

	var findings diag.List
	names := valuesOf(func(t output.IndexedTenant) string { return t.Name })
	for _, glob := range selection.Tenants {
		if !slices.ContainsFunc(names, func(name string) bool { return matches(glob, name) }) {
			findings = append(findings, diag.New(diag.Input, diag.Pos{}, "--tenant %q matches no tenant of the output", glob).WithHint("%s", diag.Suggest(glob, names, "tenants")))
		}
	}
	for _, c := range selection.Where {
		if value := selectable[c.Key]; value == nil {
			findings = append(findings, diag.New(diag.Input, diag.Pos{}, "an output does not record %q, so --select cannot use it", c.Key).
				WithHint("%s", diag.Suggest(c.Key, slices.Sorted(maps.Keys(selectable)), "keys")))
		} else if values := valuesOf(value); c.Operator == "=" && !slices.Contains(values, c.Value) {
			findings = append(findings, diag.New(diag.Input, diag.Pos{}, "--select %q matches no tenant of the output", c).
				WithHint("%s", diag.Suggest(c.Value, values, "values of "+c.Key)))
		}
	}
	if findings != nil {
		return nil, findings
	}
	selected := slices.DeleteFunc(slices.Clone(all), func(t output.IndexedTenant) bool {
		return len(selection.Tenants) > 0 && !slices.ContainsFunc(selection.Tenants, func(glob string) bool { return matches(glob, t.Name) })
	})
	selected, findings = compile.Filter(selected, selection.Where, func(t output.IndexedTenant) string { return t.Name },
		func(t output.IndexedTenant, i int) any { return selectable[selection.Where[i].Key](t) })
	if findings != nil {
		return nil, findings.Merge()
	}
	if len(selected) == 0 && selection.IsPartial() {
		return nil, diag.List{diag.New(diag.Input, diag.Pos{}, "no tenant matches the whole selection").WithHint("every --select must hold, and one --tenant")}
	}
	return selected, nil
}
