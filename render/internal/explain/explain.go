// Package explain answers "where does this setting come from?", for one tenant or
// for many. It chooses the tenants, and suggests a name when one is misspelt.
package explain

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/plan"
)

// Options say what to explain.
type Options struct {
	// Tenant is a name or a glob.
	Tenant string
	// Path names a setting or a map of them, as the user typed it. It is "" for all settings.
	Path   string
	Select compile.Selection
	// Release puts the tenants on one release, whatever they run.
	Release string
}

// Compares reports whether the options ask to compare tenants, and not for one of them.
func (o Options) Compares() bool { return strings.ContainsAny(o.Tenant, "*?[") }

// Result holds an explanation for each tenant, and the mistakes in their layers.
type Result struct {
	Explanations []*plan.Explanation
	Findings     diag.List
}

// Settings explains the settings of some tenants.
func Settings(ctx context.Context, f *fleet.Fleet, options Options) (Result, error) {
	selected, err := options.Select.Of(ctx, f)
	if err != nil {
		return Result{}, err
	}
	tenants, findings := options.tenants(f, selected)
	if findings != nil {
		if options.Path == "" && !options.Compares() && f.Tenant(options.Tenant) == nil && isSetting(ctx, f, options.Tenant) {
			findings[0] = findings[0].WithHint("for that setting across the fleet: fleetgen explain --all %s", options.Tenant)
		}
		return Result{}, findings
	}
	question := plan.Question{Path: options.Path, Brief: options.Compares()}
	explanations, findings, err := compile.Explain(ctx, f, tenants, question)
	// A setting that only some tenants have may be rendered for the others too, from a chart's default.
	if question.Also = unevenSettings(explanations); err == nil && question.Also != nil {
		explanations, findings, err = compile.Explain(ctx, f, tenants, question)
	}
	if err != nil {
		return Result{}, err
	}
	if options.Compares() { // the values of a tenant with errors are not known
		explanations = slices.DeleteFunc(explanations, func(e *plan.Explanation) bool {
			return slices.ContainsFunc(findings, func(d diag.Diagnostic) bool { return slices.Contains(d.Tenants, e.Tenant) })
		})
	}
	if len(findings) == 0 && !slices.ContainsFunc(explanations, func(e *plan.Explanation) bool { return len(e.Settings) > 0 }) {
		return Result{}, unknownSetting(ctx, f, tenants[0], options.Path)
	}
	return Result{explanations, findings}, nil
}

// unevenSettings lists the paths under config that some of the explanations lack.
func unevenSettings(explanations []*plan.Explanation) (paths []string) {
	counts := map[string]int{}
	for _, e := range explanations {
		for _, setting := range e.Settings {
			counts[setting.Path]++
		}
	}
	for _, path := range slices.Sorted(maps.Keys(counts)) {
		if counts[path] < len(explanations) && plan.IsBelow(path, "config") {
			paths = append(paths, path)
		}
	}
	return paths
}

func (o Options) tenants(f *fleet.Fleet, tenants []*fleet.Tenant) ([]*fleet.Tenant, diag.List) {
	var names []string
	tenants = slices.DeleteFunc(tenants, func(t *fleet.Tenant) bool {
		if t.Retired && o.Compares() {
			return true
		}
		names = append(names, t.Name)
		return !diag.Glob(o.Tenant, t.Name)
	})
	if len(tenants) == 0 {
		return nil, diag.List{diag.New(diag.Input, diag.Pos{}, "no tenant matches %q", o.Tenant).WithHint("%s", diag.Suggest(o.Tenant, names, "tenants"))}
	}
	if o.Release != "" {
		release, findings := f.Release(o.Release, diag.Pos{})
		if findings != nil {
			return nil, findings
		}
		for i, t := range tenants {
			tenants[i] = t.On(release)
		}
	}
	return tenants, nil
}
