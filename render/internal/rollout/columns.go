package rollout

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/check"
	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
)

// listedColumns are the columns that only a compiled tenant has, or that --select has no use for.
var listedColumns = map[string]func(Listed) string{
	"name":        func(t Listed) string { return t.Name },
	"tenant":      func(t Listed) string { return t.Name },
	"path":        func(t Listed) string { return t.Path },
	"helmRelease": func(t Listed) string { return t.HelmRelease },
	"hold":        func(t Listed) string { return t.Hold },
	"pending":     func(t Listed) string { return t.Pending },
	"change":      func(t Listed) string { return string(t.Change) },
}

func (l *Listing) tenants() []*fleet.Tenant {
	tenants := make([]*fleet.Tenant, len(l.Tenants))
	for i, t := range l.Tenants {
		tenants[i] = l.fleet.Tenant(t.Name)
	}
	return tenants
}

// Rows returns each tenant's value in each of some columns, or nil where it has none. Secrets are hidden.
func (l *Listing) Rows(ctx context.Context, columns []string) ([][]any, error) {
	paths := slices.DeleteFunc(slices.Clone(columns), func(column string) bool { return !compile.IsSettingPath(column) })
	if findings := l.checkColumns(columns); findings != nil {
		return nil, findings
	}
	var settings map[string][]any
	if len(paths) > 0 {
		var err error
		if settings, err = compile.ReadSettings(ctx, l.fleet, l.tenants(), paths); err != nil {
			return nil, err
		}
	}
	rows := make([][]any, len(l.Tenants))
	for i, t := range l.Tenants {
		for _, column := range columns {
			var cell any
			switch {
			case slices.Contains(paths, column):
				cell = settings[t.Name][slices.Index(paths, column)]
			case listedColumns[column] != nil:
				cell = nilIfEmpty(listedColumns[column](t))
			default:
				cell = nilIfEmpty(strings.Join(compile.Field(l.fleet.Tenant(t.Name), column), ","))
			}
			rows[i] = append(rows[i], cell)
		}
	}
	return rows, nil
}

func nilIfEmpty(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func (l *Listing) checkColumns(columns []string) (findings diag.List) {
	known := slices.Concat(slices.Collect(maps.Keys(listedColumns)), compile.FieldKeys())
	for _, t := range l.fleet.Tenants {
		known = slices.AppendSeq(known, maps.Keys(t.Tags))
	}
	slices.Sort(known)
	known = slices.Compact(known)
	for _, column := range columns {
		if !compile.IsSettingPath(column) && !slices.Contains(known, strings.TrimPrefix(column, "tags.")) {
			findings = append(findings, diag.New(diag.Input, diag.Pos{}, "there is no column %q", column).
				WithNote("a setting's column is config.PATH or values.CHART.PATH").WithHint("%s", diag.Suggest(column, known, "columns")))
		}
	}
	return findings
}

// UsedImage is an image and the tenants that run it. Its JSON form is a public format.
type UsedImage struct {
	compile.Image
	Tenants []string `json:"tenants"`
}

// Images returns each image of the listed tenants once for each name under which it is pulled, sorted.
func (l *Listing) Images(ctx context.Context) ([]UsedImage, error) {
	byTenant, err := compile.Images(ctx, l.fleet, l.tenants())
	users := map[compile.Image][]string{}
	for i, images := range byTenant {
		for _, image := range images {
			users[image] = append(users[image], l.Tenants[i].Name)
		}
	}
	used := []UsedImage{}
	for image, tenants := range users {
		slices.Sort(tenants)
		used = append(used, UsedImage{image, slices.Compact(tenants)})
	}
	slices.SortFunc(used, func(a, b UsedImage) int {
		return cmp.Or(cmp.Compare(a.Image.Image, b.Image.Image), cmp.Compare(a.Mirrored, b.Mirrored))
	})
	return used, err
}

// ExternalObject is an object that a tenant's cluster must already have. Its JSON form is a public format.
type ExternalObject struct {
	Tenant  string `json:"tenant"`
	Cluster string `json:"cluster"`
	check.Need
}

// External returns what the listed tenants need and do not render.
func (l *Listing) External(ctx context.Context) ([]ExternalObject, error) {
	byTenant, err := compile.Needs(ctx, l.fleet, l.tenants())
	objects := []ExternalObject{}
	for i, needs := range byTenant {
		for _, need := range needs {
			objects = append(objects, ExternalObject{l.Tenants[i].Name, l.Tenants[i].Cluster, need})
		}
	}
	return objects, err
}
