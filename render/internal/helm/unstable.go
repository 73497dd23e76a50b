package helm

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/helm/engine"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// unstable reports the objects that depend on a result that varies, such as a
// random string. It compares two probes, in which every such result differs.
func (j *job) unstable(actual []engine.Output) diag.List {
	if !slices.ContainsFunc(actual, func(output engine.Output) bool { return len(output.Varying) > 0 && j.affectsObjects(output) }) {
		return nil
	}
	skip := map[string]bool{}
	for _, output := range actual {
		skip[output.Name] = !j.affectsObjects(output)
	}
	var probes [][]engine.Output
	for _, mode := range []engine.Mode{engine.FirstProbe, engine.SecondProbe} {
		request := j.request(mode)
		request.Skip, request.Actual = skip, actual
		probe, failure := j.source.engine.Render(request)
		if failure != nil { // a stand-in decided whether the chart renders
			return diag.List{j.unstableFinding(probe, manifest.Object{}, nil)}
		}
		probes = append(probes, probe)
	}

	var findings diag.List
	for i := range actual {
		differences := j.differences(probes[0][:i+1], probes[1][i])
		if len(differences) == 0 {
			differences = j.differences(probes[0][:i+1], actual[i])
		}
		findings = append(findings, differences...)
	}
	return findings
}

// affectsObjects is false for notes and for hooks that are dropped, unless their
// template changes a map that another may read.
func (j *job) affectsObjects(output engine.Output) bool {
	out := j.parse(output)
	onlyDroppedHooks := out.hooks && len(j.published(out.objects)) == 0
	return output.ChangesMap || !output.IsNotes() && !onlyDroppedHooks
}

// differences compares the last output of a probe with the same template's output
// in another run. It names the first field that differs in each object.
func (j *job) differences(probe []engine.Output, other engine.Output) diag.List {
	last := probe[len(probe)-1]
	if last.Text == other.Text {
		return nil
	}
	these, those := j.published(j.parse(last).objects), j.published(j.parse(other).objects)
	if len(these) != len(those) {
		return diag.List{j.unstableFinding(probe, manifest.Object{}, nil)}
	}
	var findings diag.List
	for i, object := range these {
		for !reflect.DeepEqual(object.Data, those[i].Data) {
			field := firstDifference(object.Data, those[i].Data, nil)
			d := j.unstableFinding(probe, object, field)
			if object.Name() != those[i].Name() {
				d.Name = "" // a stand-in
			}
			if findings = append(findings, d); !manifest.IsChecksumField(field) {
				break
			}
			// An encrypted Secret can cure a checksum, which must then hide no other field.
			object = object.With(field.Lookup(those[i].Data), field.Keys()...)
		}
	}
	return findings
}

// firstDifference returns the path of a field in two values that differ.
func firstDifference(a, b any, field fieldpath.Path) fieldpath.Path {
	switch a := a.(type) {
	case manifest.Map:
		b, _ := b.(manifest.Map)
		for _, key := range slices.Sorted(maps.Keys(a)) {
			if other, ok := b[key]; ok && !reflect.DeepEqual(a[key], other) {
				return firstDifference(a[key], other, field.Key(key))
			}
		}
	case []any:
		b, _ := b.([]any)
		for i := range min(len(a), len(b)) {
			if !reflect.DeepEqual(a[i], b[i]) {
				return firstDifference(a[i], b[i], field.Index(i))
			}
		}
	}
	return field
}

// unstableFinding reports the template of a probe's last output.
func (j *job) unstableFinding(probe []engine.Output, object manifest.Object, field fieldpath.Path) diag.Diagnostic {
	last := probe[len(probe)-1]
	calls := last.Varying
	if len(calls) == 0 { // then an earlier template passed the result on in a map
		for _, earlier := range probe {
			if earlier.ChangesMap {
				calls = append(calls, earlier.Varying...)
			}
		}
	}
	var functions []string
	var elsewhere []engine.Call
	line := 0
	for _, call := range calls {
		if call.File == last.File && line == 0 {
			line = call.Line
		} else if !slices.Contains(elsewhere, call) {
			elsewhere = append(elsewhere, call)
		}
		if !slices.Contains(functions, call.Function) {
			functions = append(functions, call.Function)
		}
	}
	d := j.source.places[last.File].diagnose(diag.UnstableOutput, line, "%s differs from one run to the next, as it comes from %s",
		cmp.Or(field.String(), "the template's output"), strings.Join(functions, " or "))
	d.Kind, d.Name, d.Field = object.Kind(), object.Name(), field
	for _, call := range elsewhere {
		d = j.source.places[call.File].addNote(d, call.Line, call.Function+" is called at")
	}
	if slices.ContainsFunc(functions, func(function string) bool { return function != "keys" && function != "values" }) {
		return d.WithHint("pass the value in through values, or have the chart use a Secret that already exists")
	}
	return d.WithHint("a map's keys come in any order: write `keys $map | sortAlpha`, or range over the map itself")
}
