package rollout

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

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

// IsOfSeveral reports whether the listing is of a run over several fleets.
func (l *Listing) IsOfSeveral() bool { return l.fleet == nil }

func (l *Listing) byFleet() []*Listing {
	if l.IsOfSeveral() {
		return l.parts
	}
	return []*Listing{l}
}

func (l *Listing) tenants() []*fleet.Tenant {
	tenants := make([]*fleet.Tenant, len(l.Tenants))
	for i, t := range l.Tenants {
		tenants[i] = l.fleet.Tenant(t.Name)
	}
	return tenants
}

// Rows returns each tenant's value in each of some columns, or nil where it has none. Secrets are hidden.
// A column is an error only if no fleet has it.
func (l *Listing) Rows(ctx context.Context, columns []string) (rows [][]any, _ error) {
	paths := slices.DeleteFunc(slices.Clone(columns), func(column string) bool { return !compile.IsSettingPath(column) })
	if findings := l.checkColumns(columns); findings != nil {
		return nil, findings
	}
	unknown, known := map[string]diag.Diagnostic{}, map[string]bool{}
	for _, part := range l.byFleet() {
		var settings compile.Readings
		if len(paths) > 0 && len(part.Tenants) > 0 {
			var err error
			if settings, err = compile.ReadSettings(ctx, part.fleet, part.tenants(), paths); err != nil {
				return nil, err
			}
			maps.Copy(unknown, settings.Unknown)
			for _, path := range paths {
				_, isUnknown := settings.Unknown[path]
				known[path] = known[path] || !isUnknown
			}
		}
		for _, t := range part.Tenants {
			row := make([]any, len(columns))
			for i, column := range columns {
				if row[i] = settings.Values[t.Name][column]; !compile.IsSettingPath(column) {
					row[i] = part.field(t, column)
				}
			}
			rows = append(rows, row)
		}
	}
	if maps.DeleteFunc(unknown, func(path string, _ diag.Diagnostic) bool { return known[path] }); len(unknown) > 0 {
		return nil, diag.List(slices.Collect(maps.Values(unknown))).Merge()
	}
	return rows, nil
}

// field returns the value in a column that is no setting.
func (l *Listing) field(t Listed, column string) any {
	if column == "fleet" {
		return l.fleet.Name
	}
	if listedColumns[column] != nil {
		return nilIfEmpty(listedColumns[column](t))
	}
	return nilIfEmpty(strings.Join(compile.Field(l.fleet.Tenant(t.Name), column), ","))
}

// KnownValues is Rows for a fleet that may have errors, by tenant and column. Secrets are not hidden.
func KnownValues(ctx context.Context, f *fleet.Fleet, result *compile.Result, columns []string) (map[string]map[string]any, error) {
	l := listingOf(f, result)
	paths := slices.DeleteFunc(slices.Clone(columns), func(column string) bool { return !compile.IsSettingPath(column) })
	values, err := compile.KnownSettings(ctx, f, l.tenants(), paths)
	for _, t := range l.Tenants {
		if values[t.Name] == nil {
			values[t.Name] = map[string]any{}
		}
		for _, column := range columns {
			if !compile.IsSettingPath(column) {
				values[t.Name][column] = l.field(t, column)
			}
		}
	}
	return values, err
}

// CellText writes a value as a table or a CSV file has it. A list or a map is JSON.
func CellText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // plain data
	return strings.TrimSuffix(text.String(), "\n")
}

func nilIfEmpty(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// Columns lists a fleet's columns, without its settings.
func Columns(f *fleet.Fleet) []string {
	columns := slices.Concat(slices.Collect(maps.Keys(listedColumns)), compile.FieldKeys(), []string{"fleet"})
	for _, t := range f.Tenants {
		columns = slices.AppendSeq(columns, maps.Keys(t.Tags))
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

func (l *Listing) checkColumns(columns []string) (findings diag.List) {
	var known []string
	for _, part := range l.byFleet() {
		known = append(known, Columns(part.fleet)...)
	}
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	for _, column := range columns {
		if !compile.IsSettingPath(column) && !slices.Contains(known, strings.TrimPrefix(column, "tags.")) {
			findings = append(findings, diag.New(diag.Input, diag.Pos{}, "there is no column %q", column).
				WithNote("a setting's column is config.PATH or values.CHART.PATH").WithHint("%s", diag.Suggest(column, known, "columns")))
		}
	}
	return findings
}
