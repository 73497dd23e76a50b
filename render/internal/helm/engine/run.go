package engine

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/helm/engine/direct"
	"github.com/fleetgen/fleetgen/render/internal/limit"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// run is one execution of a variant's templates.
type run struct {
	Request
	variant *variant
	// values and release belong to the run: templates may change them.
	values, release manifest.Map
	capabilities    *chartutil.Capabilities

	scopes map[*chart.Chart]chartutil.Values
	// lasting has the maps that outlive a template. It is nil until needed.
	lasting mapSet

	outputs []Output
	failure *Failure

	written, items, tpls, standIns int
	// isDirect says that package direct executes the run. tplSite is then the site of the open tpl.
	isDirect bool
	tplSite  int
}

// current returns the output of the template that is being executed.
func (r *run) current() *Output { return &r.outputs[len(r.outputs)-1] }

// stop ends the run and its session at once. An error would end it too, but each
// level of include and tpl would quote the text of all the levels below it.
func (r *run) stop(why Failure) {
	if r.isDirect {
		direct.GiveUp()
	}
	r.failure = &why
	runtime.Goexit()
}

func (r *run) maxOutput() limit.Size { return cmp.Or(r.MaxOutput, limit.Default().Output) }

// checkOutput stops the run if so many bytes are too much output.
func (r *run) checkOutput(size int) {
	if limit.Size(size) > r.maxOutput() {
		r.stop(Failure{
			Site: Site{File: r.current().File}, Code: diag.Limit, Message: fmt.Sprintf("the chart writes more than %s", r.maxOutput()),
			Hint: "look for a loop that runs too often; " + limit.HowToRaise("output"),
		})
	}
}

// step is what the driver needs to execute one template.
type step struct {
	Name  string
	Scope chartutil.Values
	run   *run
}

// Wrote takes the template's output.
func (s step) Wrote(text string) string {
	r := s.run
	r.written += len(text)
	r.checkOutput(r.written)
	r.current().Text = strings.ReplaceAll(text, "<no value>", "") // as Helm does
	return ""
}

func (r *run) steps(root chartutil.Values, yield func(step) bool) {
	r.release = manifest.Map{
		"Name": r.Release.Name, "Namespace": r.Release.Namespace, "Service": "Helm",
		"Revision": r.Release.Revision, "IsInstall": r.Release.IsInstall, "IsUpgrade": r.Release.IsUpgrade,
	}
	r.scopes = map[*chart.Chart]chartutil.Values{}
	r.fillScopes(r.variant.chart, root, r.values)
	r.outputs = make([]Output, 0, len(r.variant.ordered))
	hasSpread := false // whether a result that varies may have reached later templates
	for i, t := range r.variant.ordered {
		r.outputs = append(r.outputs, Output{Name: t.name, File: t.file})
		switch {
		case r.Skip[t.name]:
		case r.Actual != nil && !hasSpread && len(r.Actual[i].Varying) == 0 && !r.Actual[i].ChangesMap:
			*r.current() = r.Actual[i]
		default:
			scope := r.scopes[t.chart]
			scope["Template"] = chartutil.Values{"Name": t.name, "BasePath": t.basePath}
			if r.lasting != nil { // a template of another chart can read it, in .Subcharts
				collectMaps(scope["Template"], r.lasting)
			}
			yield(step{t.name, scope, r}) // the driver has no break
			hasSpread = hasSpread || r.current().spreads() || r.Actual != nil && r.Actual[i].spreads()
		}
	}
}

// chartScope is the type of .Chart in Helm's engine.
type chartScope = struct {
	chart.Metadata
	IsRoot bool
}

// ownFiles copies the map of a .Files, which merge can write to. Its type is private to Helm.
func ownFiles(value any) (any, bool) {
	reflected, plain := reflect.ValueOf(value), reflect.TypeFor[map[string][]byte]()
	if !reflected.IsValid() || !reflected.CanConvert(plain) {
		return value, false
	}
	files := maps.Clone(reflected.Convert(plain).Interface().(map[string][]byte))
	return reflect.ValueOf(files).Convert(reflected.Type()).Interface(), true
}

// ownMetadata copies the parts of a .Chart that sortAlpha and merge can change in place.
func ownMetadata(about chartScope) chartScope {
	about.Annotations = maps.Clone(about.Annotations)
	about.Keywords, about.Sources = slices.Clone(about.Keywords), slices.Clone(about.Sources)
	about.Dependencies = slices.Clone(about.Dependencies)
	for i, shared := range about.Dependencies {
		own := *shared // Helm loads no chart with an empty entry
		own.Tags, own.ImportValues = slices.Clone(own.Tags), slices.Clone(own.ImportValues)
		for j, imported := range own.ImportValues {
			if names, ok := imported.(map[string]string); ok {
				own.ImportValues[j] = maps.Clone(names)
			}
		}
		about.Dependencies[i] = &own
	}
	return about
}

// fillScopes gives each chart a copy of the scope that Helm made for it, with
// this run's release in it.
func (r *run) fillScopes(c *chart.Chart, fromHelm manifest.Map, values chartutil.Values) manifest.Map {
	scope, subcharts := maps.Clone(fromHelm), manifest.Map{}
	scope["Values"], scope["Release"], scope["Capabilities"], scope["Subcharts"] = values, r.release, r.capabilities, subcharts
	scope["Files"], _ = ownFiles(scope["Files"])
	if about, ok := scope["Chart"].(chartScope); ok {
		scope["Chart"] = ownMetadata(about)
	}
	for _, subchart := range c.Dependencies() {
		below, err := values.Table(subchart.Name())
		if err != nil {
			below = chartutil.Values{}
		}
		subcharts[subchart.Name()] = r.fillScopes(subchart, manifest.Fields(fromHelm, "Subcharts", subchart.Name()), below)
	}
	r.scopes[c] = scope
	return scope
}
