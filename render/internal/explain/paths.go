package explain

import (
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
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

func isSetting(ctx context.Context, f *fleet.Fleet, path string) bool {
	return slices.Contains(Paths(ctx, f, true), path)
}

func unknownSetting(ctx context.Context, f *fleet.Fleet, t *fleet.Tenant, path string) diag.List {
	d := diag.New(diag.Input, diag.Pos{}, "there is no setting %q", path).WithHint("\"fleetgen explain %s\" lists them", t.Name)
	if compile.IsSettingPath(path) && !plan.IsBelow(path, "config") {
		if _, err := compile.ReadSettings(ctx, f, []*fleet.Tenant{t}, []string{path}); err != nil {
			if findings, ok := errors.AsType[diag.List](err); ok {
				return findings // with a hint from the chart's values
			}
		}
	}
	if nearest := diag.Nearest(path, Paths(ctx, f, true)); nearest != "" && nearest != path {
		d = d.WithHint("did you mean %q?", nearest)
	}
	return diag.List{d}
}
