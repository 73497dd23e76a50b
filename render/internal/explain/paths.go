package explain

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/plan"
)

// plainPath matches a path that a user can type as it is, with no quotes or placeholders.
var plainPath = regexp.MustCompile(`^[-\w][-\w.+/:=]*$`)

// Paths lists the paths that Settings takes, for suggestions. With short, it also
// lists each without its leading "config". A fleet with a broken schema has none.
func Paths(ctx context.Context, f *fleet.Fleet, short bool) (paths []string) {
	layer, err := compile.Describe(ctx, f, fleet.Dev)
	if err != nil {
		return nil
	}
	for _, field := range layer.Paths() {
		if !plainPath.MatchString(field.Path) || field.Path == "when" {
			continue
		}
		paths = append(paths, field.Path)
		if path := fieldpath.Parse(field.Path); short && len(path) > 1 && path[0].Key == "config" {
			paths = append(paths, path[1:].String())
		}
	}
	return paths
}

// ValuePaths lists the paths values.CHART.PATH of the first tenant, up to the end of the key that is being typed.
func ValuePaths(ctx context.Context, f *fleet.Fleet, typed string) (paths []string) {
	parent := typed[:max(0, strings.LastIndex(typed, "."))]
	first := slices.IndexFunc(f.Tenants, func(t *fleet.Tenant) bool { return !t.Retired })
	if parent == "" && strings.HasPrefix(typed, "v") {
		parent = "values"
	}
	if first < 0 || !plan.IsBelow(parent, "values") {
		return nil
	}
	values, _ := compile.KnownSettings(ctx, f, f.Tenants[first:first+1], []string{parent})
	for _, key := range slices.Sorted(maps.Keys(manifest.Fields(values[f.Tenants[first].Name][parent]))) {
		paths = append(paths, parent+"."+key)
	}
	return paths
}

func isSetting(ctx context.Context, f *fleet.Fleet, path string) bool {
	return slices.Contains(Paths(ctx, f, true), path)
}

func unknownSetting(ctx context.Context, f *fleet.Fleet, t *fleet.Tenant, path string) diag.List {
	d := diag.New(diag.Input, diag.Pos{}, "there is no setting %q", path).WithHint("\"fleetgen explain %s\" lists them", t.Name)
	if compile.IsSettingPath(path) && !plan.IsBelow(path, "config") {
		settings, err := compile.ReadSettings(ctx, f, []*fleet.Tenant{t}, []string{path})
		if findings, ok := errors.AsType[diag.List](err); ok {
			return findings
		} else if withHint, isUnknown := settings.Unknown[path]; isUnknown {
			return diag.List{withHint}
		}
	}
	if nearest := diag.Nearest(path, Paths(ctx, f, true)); nearest != "" && nearest != path {
		d = d.WithHint("did you mean %q?", nearest)
	}
	return diag.List{d}
}
