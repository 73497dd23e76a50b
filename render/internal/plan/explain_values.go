package plan

import (
	"maps"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/helm"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/secret"
)

// valuesPath leads to what each chart finally gets, by its name under app.helm.
var valuesPath = fieldpath.Of("values")

// loadedChart is a chart of the tenant's plan, with its merged values.
type loadedChart struct {
	Chart
	*helm.Values
}

func (c loadedChart) pathOf(value fieldpath.Path) fieldpath.Path {
	return valuesPath.Key(c.Name).Join(value)
}

// charts merges the values on first use, since most questions do not need them.
func (x *explainer) charts() []loadedChart {
	if x.loadedCharts != nil || x.ev == nil || x.Charts == nil {
		return x.loadedCharts
	}
	x.loadedCharts = []loadedChart{}
	p, findings := x.evaluator.Plan(x.tenant)
	if x.plan, x.chartFindings = p, findings; p == nil {
		return nil
	}
	for _, chart := range p.Charts {
		values, findings := x.Charts(p, chart)
		if x.chartFindings = append(x.chartFindings, findings...); values != nil {
			x.loadedCharts = append(x.loadedCharts, loadedChart{chart, values})
			x.secrets = secret.Union(x.secrets, secret.Of(x.Objects, values.Final))
		}
	}
	return x.loadedCharts
}

// ownPlan is nil for a tenant with errors.
func (x *explainer) ownPlan() *Plan {
	x.charts()
	return x.plan
}

func (x *explainer) finalValues() manifest.Map {
	final := manifest.Map{}
	for _, chart := range x.charts() {
		final[chart.Name] = chart.Final
	}
	return final
}

// askedValues explains the chart values that the question is about. If it names
// no setting, "values.CHART." may be left out.
func (x *explainer) askedValues(isSetting bool) (settings []Setting) {
	isValuesPath := fieldpath.Parse(x.Path).HasPrefix(valuesPath)
	if x.Path == "" || isSetting && !isValuesPath {
		return nil
	}
	asked := fieldpath.ParseIn(manifest.Map{"values": x.finalValues()}, x.Path)
	for _, chart := range x.charts() {
		prefix := chart.pathOf(nil)
		switch {
		case asked.Equal(valuesPath):
			settings = append(settings, x.valueSettings(chart, nil)...)
		case asked.HasPrefix(prefix):
			settings = append(settings, x.orFromTemplate(chart, asked[len(prefix):])...)
		case !isSetting:
			settings = append(settings, x.valueSettings(chart, fieldpath.ParseIn(chart.Final, x.Path))...)
		}
	}
	return settings
}

// orFromTemplate is valueSettings, with a template's default where the chart gets no value.
func (x *explainer) orFromTemplate(chart loadedChart, path fieldpath.Path) []Setting {
	settings := x.valueSettings(chart, path)
	if len(path) == 0 || path.Lookup(chart.Final) != nil || slices.ContainsFunc(path, fieldpath.Step.IsIndex) || !x.mayTrace() {
		return settings
	}
	unset := Setting{Path: chart.pathOf(path).Quoted(), Sources: x.valueSources(chart, path, false)}
	traced, isRead := x.withTemplateDefault(chart.pathOf(path), unset, x.valueTrials(chart, path))
	if traced.HasValue() || isRead && settings == nil || len(settings) == 1 && !settings[0].HasValue() {
		return []Setting{traced}
	}
	return settings
}

// withAlso adds the further paths that the question names, where a chart gets a value there.
func (x *explainer) withAlso(settings []Setting) []Setting {
	listed := map[string]bool{}
	for _, s := range settings {
		listed[s.Path] = true
	}
	for _, path := range x.Also {
		own := x.ownName(fieldpath.Parse(path))
		if listed[own.Quoted()] {
			continue
		}
		for _, s := range x.orAsRendered(own, Setting{Sources: []Source{}}) {
			if s.Shown != (Shown{}) && !listed[s.Path] {
				settings, listed[s.Path] = append(settings, s), true
			}
		}
	}
	return settings
}

// valueSettings explains each value at or below a path of a chart's values.
func (x *explainer) valueSettings(chart loadedChart, path fieldpath.Path) (settings []Setting) {
	value, found := valueAt(chart.Final, path)
	fields, items := manifest.Fields(value), manifest.Items(value)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		settings = append(settings, x.valueSettings(chart, path.Key(key))...)
	}
	if slices.ContainsFunc(items, func(item any) bool { return manifest.Fields(item) != nil }) {
		for i := range items {
			settings = append(settings, x.valueSettings(chart, path.Index(i))...)
		}
	}
	if settings != nil {
		return settings
	}
	s := Setting{Path: chart.pathOf(path).Quoted(), Sources: x.valueSources(chart, path, found || len(path) == 0)}
	s.LeftToApp = !found && len(path) > 0
	if found || len(path) == 0 {
		s.Value = &value
	} else if len(s.Sources) == 0 {
		return nil
	}
	x.hideSecrets(chart.pathOf(path), &s)
	return []Setting{s}
}
