package plan

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// A setting with no value may still be rendered, from a default in a chart's values or
// in a template. To find that default, the setting is given a sample value. What the
// tenant really has in the place where the sample arrives is the answer.

// maxTracedSettings bounds the settings of one tenant that are traced. Each takes a few renderings.
const maxTracedSettings = 4

// trial is the tenant's plan with a sample value for one setting.
type trial struct {
	sample any
	plan   *Plan
}

// genericSamples has two values of most types, because one may happen to be the default.
var genericSamples = []any{"x7919", "x7920", int64(7919), int64(2), int64(3), true, false, manifest.Map{}, []any{}}

// orAsRendered replaces a setting that has no value by what is rendered in its place.
func (x *explainer) orAsRendered(r fieldpath.Path, unset Setting) []Setting {
	if unset.HasValue() || len(r) < 2 || !r.HasPrefix(configPath) || x.ev == nil {
		return []Setting{unset}
	}
	isOpen := blocker(x.result, r) == nil && !slices.ContainsFunc(r, fieldpath.Step.IsIndex)
	var trials []trial
	if isOpen && x.mayTrace() {
		trials = x.configTrials(r)
	}
	chart, path, inChart := x.chartPathOf(r, trials)
	// An empty text is how a chart asks for its template's default.
	if isOpen && (!inChart || path.Lookup(chart.Final) == "") {
		unset.Path = r.Quoted()
		if traced, _ := x.withTemplateDefault(r, unset, trials); traced.HasValue() || !inChart {
			return []Setting{traced}
		}
	}
	if !inChart {
		return []Setting{unset}
	}
	settings := x.valueSettings(chart, path)
	for i, s := range settings {
		settings[i].Path = r.Join(fieldpath.Parse(s.Path)[len(valuesPath)+1+len(path):]).Quoted()
		for j := range s.Sources {
			s.Sources[j].As = s.Path
		}
	}
	settings[0].Sources = append(settings[0].Sources, unset.Sources...)
	return settings
}

// mayTrace allows a few settings of a question that names a path.
func (x *explainer) mayTrace() bool {
	x.traced++
	return x.Path != "" && x.Render != nil && x.traced <= maxTracedSettings && x.ownPlan() != nil
}

// configTrials plans the tenant with each sample that the schema accepts. What other
// tenants set comes first, since a schema may take only a few values.
func (x *explainer) configTrials(r fieldpath.Path) (trials []trial) {
	var samples []any
	for _, other := range x.evaluator.fleet.Tenants {
		for _, block := range other.Blocks() {
			if n := block.At(r); n != nil && !n.IsNull() && len(samples) < 2 {
				if value := x.typedData(r, n); len(samples) == 0 || !reflect.DeepEqual(samples[0], value) {
					samples = append(samples, value)
				}
			}
		}
	}
	for _, sample := range append(samples, genericSamples...) {
		if len(trials) == 3 || slices.ContainsFunc(trials, func(t trial) bool { return reflect.DeepEqual(t.sample, sample) }) {
			continue
		}
		reader := configReader{evaluator: x.evaluator, tenant: x.tenant, evaluated: *x.ev}
		if reader.config = x.ev.config.With(r[1:], node.FromData(sample)); len(reader.unify()) > 0 {
			continue
		}
		if p, _ := x.evaluator.planOf(x.tenant, &reader.evaluated); p != nil {
			trials = append(trials, trial{sample, p})
		}
	}
	return trials
}

// valueTrials gives one chart a sample at a path of its values.
func (x *explainer) valueTrials(chart loadedChart, path fieldpath.Path) (trials []trial) {
	for _, sample := range []any{"x7919", int64(7919)} {
		p := *x.ownPlan()
		p.Charts = slices.Clone(p.Charts)
		i := slices.IndexFunc(p.Charts, func(c Chart) bool { return c.Name == chart.Name })
		p.Charts[i].Values = append(slices.Clip(p.Charts[i].Values), manifest.Set(nil, sample, path.Keys()...))
		trials = append(trials, trial{sample, &p})
	}
	return trials
}

// chartPathOf finds the chart's value that stands in for a setting. Where no trial shows
// the place, it has the setting's own path, in a chart that gets the whole config.
func (x *explainer) chartPathOf(r fieldpath.Path, trials []trial) (_ loadedChart, _ fieldpath.Path, hasValue bool) {
	for _, t := range trials {
		for _, chart := range x.charts() {
			i := slices.IndexFunc(t.plan.Charts, func(c Chart) bool { return c.Name == chart.Name })
			if i < 0 || len(t.plan.Charts[i].Values) != len(chart.Chart.Values) {
				continue
			}
			for j, values := range t.plan.Charts[i].Values {
				for _, a := range arrivals(t.sample, values, chart.Chart.Values[j], nil) {
					if a.isWhole {
						return chart, a.field, a.field.Lookup(chart.Final) != nil
					}
				}
			}
		}
	}
	for _, chart := range x.charts() {
		if r[1:].Lookup(chart.Final) != nil && x.getsWholeConfig(chart) {
			return chart, r[1:], true
		}
	}
	return loadedChart{}, nil, false
}

func (x *explainer) getsWholeConfig(chart loadedChart) bool {
	for item := range chart.Chart.Values {
		if _, reference := x.ev.filled.At(x.valuesInApp(chart, item)).ReferencePath(); reference.String() == configPath.String() {
			return true
		}
	}
	return false
}

// withTemplateDefault looks in the objects for the value of a setting that has none.
// Where the trials cannot tell, the setting is marked as left to the app. isRead says
// that a sample changed some object.
func (x *explainer) withTemplateDefault(r fieldpath.Path, unset Setting, trials []trial) (_ Setting, isRead bool) {
	var own []manifest.Object
	if trials != nil {
		own = x.Render(x.ownPlan())
	}
	withoutEffect, isAbsent := 0, false
	for _, t := range trials {
		objects := x.Render(t.plan)
		if slices.EqualFunc(objects, own, func(a, b manifest.Object) bool { return reflect.DeepEqual(a.Data, b.Data) }) {
			withoutEffect++
		}
		for i, sampled := range objects {
			var o manifest.Object
			if same := slices.IndexFunc(own, func(other manifest.Object) bool { return other.ID() == sampled.ID() }); same >= 0 {
				o = own[same]
			} else if len(own) == len(objects) && own[i].Kind() == sampled.Kind() { // the sample is in its name
				o = own[i]
			}
			for _, a := range arrivals(t.sample, sampled.Data, o.Data, nil) {
				if a.instead == nil || a.instead == "" {
					isAbsent = true
					continue
				}
				source := sourceAt(FromTemplate, o.OriginOf(a.field), a.instead)
				source.Effect, source.As = Sets, o.ID().String()+" "+a.field.String()
				source.hideIf(o.Kind() == "Secret")
				s := Setting{Path: unset.Path, Shown: source.Shown, Sources: append([]Source{source}, unset.Sources...)}
				x.hideSecrets(r, &s)
				return s, true
			}
		}
	}
	unset.LeftToApp = !isAbsent && withoutEffect < 2
	return unset, withoutEffect < len(trials)
}

// arrival is a place where a sample shows, and what is there without it.
type arrival struct {
	field   fieldpath.Path
	instead any
	// isWhole says that the sample is all of the field, and not a part of its text.
	isWhole bool
}

// arrivals compares data that was made with a sample with the same data made without it.
func arrivals(sample, with, without any, at fieldpath.Path) (found []arrival) {
	if reflect.DeepEqual(with, without) {
		return nil
	}
	written := fmt.Sprint(sample)
	if fmt.Sprint(with) == written {
		return []arrival{{at, without, true}}
	}
	for _, key := range slices.Sorted(maps.Keys(manifest.Fields(with))) {
		found = append(found, arrivals(sample, manifest.Get(with, key), manifest.Get(without, key), at.Key(key))...)
	}
	for i, item := range manifest.Items(with) {
		var other any
		// After an added item, the same index is another item.
		if others := manifest.Items(without); len(others) == len(manifest.Items(with)) {
			other = others[i]
		}
		found = append(found, arrivals(sample, item, other, at.Index(i))...)
	}
	text, _ := with.(string)
	if before, after, has := strings.Cut(text, written); has && written != "" {
		own, _ := without.(string)
		if rest, ok := strings.CutPrefix(own, before); ok && strings.HasSuffix(rest, after) && !strings.Contains(strings.TrimSuffix(rest, after), "\n") {
			return []arrival{{at, strings.TrimSuffix(rest, after), false}}
		}
	}
	return found
}
