package plan

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"cuelang.org/go/cue"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// valueSources lists what each of a chart's inputs has at a path, strongest first.
func (x *explainer) valueSources(chart loadedChart, path fieldpath.Path, hasValue bool) []Source {
	sources := []Source{}
	// A subchart also gets the global values of the charts above it.
	places := []fieldpath.Path{path}
	if global := slices.IndexFunc(path, func(s fieldpath.Step) bool { return s.Key == "global" }); global > 0 {
		places = []fieldpath.Path{path[global:], path}
	}
	for _, at := range places {
		for i, values := range slices.Backward(chart.Chart.Values) {
			if value, found := valueOrNull(values, at); found {
				sources = append(sources, x.appSources(chart, i, at, value)...)
			}
		}
		for _, file := range chart.Files() {
			if !at.HasPrefix(file.Prefix) {
				continue
			}
			if value, found := valueOrNull(file.Data, at[len(file.Prefix):]); found {
				from := FromValuesFile
				if file.IsDefault {
					from = FromChart
				}
				sources = append(sources, sourceAt(from, file.Pos(at[len(file.Prefix):]), value))
			}
		}
	}
	strongest := slices.IndexFunc(sources, func(s Source) bool { return s.Effect == Overridden })
	switch {
	case strongest < 0 && hasValue: // a subchart exports it
		sources = append(sources, sourceAt(FromChart, diag.Pos{File: chart.Path}, path.Lookup(chart.Final)))
		sources[len(sources)-1].Effect = Sets
	case hasValue:
		sources[strongest].Effect = Sets
	case strongest >= 0:
		sources[strongest].Effect, sources[strongest].Shown = Removes, Shown{}
	}
	return sources
}

// valueOrNull also finds a null above a path, which removes all below it.
func valueOrNull(data manifest.Map, path fieldpath.Path) (any, bool) {
	for depth := 1; depth <= len(path); depth++ {
		if value, found := valueAt(data, path[:depth]); !found || value == nil || depth == len(path) {
			return value, found
		}
	}
	return nil, false
}

// appSources says where one item of app.helm.NAME.values has a value from: the schema,
// a layer, or the schema with a layer's value in it.
func (x *explainer) appSources(chart loadedChart, item int, path fieldpath.Path, value any) []Source {
	schema, _ := schemaValue(x.ev.filled.Value, x.valuesInApp(chart, item).Join(path))
	sources := []Source{sourceAt(cmp.Or(schema.From, FromSchema), diag.Pos{File: schema.File, Line: schema.Line}, value)}
	if field, found := x.emptyInConfig(path, value); found {
		return x.layerSources(field)
	}
	for _, written := range x.written() {
		field := written.Field
		if field[0].Key == "when" {
			field = field[min(2, len(field)):]
		}
		if _, isList := value.([]any); isList && field.Last().IsIndex() {
			field = field.Parent()
		}
		_, isText := value.(string)
		isWhole := written.Text == fmt.Sprint(value) || !isText && field.Last().Name() == path.Last().Name()
		if written.IsKey || !isWhole && !strings.Contains(fmt.Sprint(value), written.Text) || !x.reaches(written, field, chart.Name, item, path, value) {
			continue
		}
		if isWhole || reflect.DeepEqual(x.typedData(field, x.result.At(field)), value) {
			return x.layerSources(field)
		}
		part := sourceAt(FromLayer, written.Pos, written.Text)
		part.Effect = Contributes
		sources = append(sources, part)
	}
	return sources
}

// valuesInApp leads to an item of app.helm.NAME.values, which may also be a single map.
func (x *explainer) valuesInApp(chart loadedChart, item int) fieldpath.Path {
	values := fieldpath.Of("app", "helm", chart.Name, "values")
	if x.ev.filled.At(values).Kind() == cue.ListKind {
		return values.Index(item)
	}
	return values
}

// layerSources returns the history of a layer's field, before it is known whether anything overrides it.
func (x *explainer) layerSources(field fieldpath.Path) []Source {
	sources, _ := x.history(field)
	for i := range sources {
		if sources[i].Effect == Sets {
			sources[i].Effect = Overridden
		}
	}
	return sources
}

// emptyInConfig finds the layer's null, [] or {} that a value is. No experiment can alter those.
func (x *explainer) emptyInConfig(path fieldpath.Path, value any) (field fieldpath.Path, found bool) {
	isEmpty := value == nil || reflect.DeepEqual(value, manifest.Map{}) || reflect.DeepEqual(value, []any{})
	x.ev.config.Visit(func(r fieldpath.Path, n *node.Node) {
		if isEmpty && !found && len(r) > 0 && r.Last().Name() == path.Last().Name() && reflect.DeepEqual(n.Data(), value) {
			field, found = configPath.Join(r), true
		}
	})
	return field, found
}

func (x *explainer) written() []fleet.Written {
	if x.experiments == nil {
		x.allWritten, x.experiments = x.tenant.Written(), map[diag.Pos]experiment{}
	}
	return x.allWritten
}

// experiment is the tenant's plan with another value in one place of a layer.
type experiment struct {
	plan *Plan
	// isRemoval says that the schema refused the other value, so the plan is without any.
	isRemoval bool
}

// reaches reports whether a layer's value gets into a chart's. Nothing can follow a
// value through CUE, so it is changed, to see whether the chart's changes too.
func (x *explainer) reaches(written fleet.Written, field fieldpath.Path, chart string, item int, path fieldpath.Path, value any) bool {
	planOf := func(t *fleet.Tenant) (p *Plan) {
		if t != nil {
			p, _ = x.evaluator.Plan(t)
		}
		return p
	}
	e, done := x.experiments[written.Pos]
	if !done {
		if e.plan = planOf(x.tenant.Altered(written)); e.plan == nil {
			e = experiment{planOf(x.tenant.Without(written)), true}
		}
		x.experiments[written.Pos] = e
	}
	// A required setting, or one that repeats its default, leaves only its name to go by.
	if e.isRemoval && field.Last().Name() == path.Last().Name() {
		return true
	}
	if e.plan == nil {
		return written.Text == fmt.Sprint(value)
	}
	at := slices.IndexFunc(e.plan.Charts, func(c Chart) bool { return c.Name == chart })
	if at < 0 || item >= len(e.plan.Charts[at].Values) {
		return false
	}
	// A switch that turns a whole part off did not give the values in that part.
	other, found := valueAt(e.plan.Charts[at].Values[item], path)
	return (found || e.isRemoval) && !reflect.DeepEqual(other, value)
}
