package helm

import (
	"cmp"
	"io/fs"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/helm/engine"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/node"
	"github.com/fleetgen/fleetgen/render/internal/textfile"
)

// Values are what a chart's templates see as .Values.
type Values struct {
	Final manifest.Map
	// Files lie beneath the release's own values, strongest first. They are read on demand.
	Files func() []ValuesFile
}

// ValuesFile is one of a release's values files, or the values.yaml of a chart or subchart.
type ValuesFile struct {
	IsDefault bool
	// Prefix leads from the top of the values to a subchart's.
	Prefix fieldpath.Path
	Data   manifest.Map

	at   place
	root *node.Node
}

// Pos returns where the file has a value.
func (f ValuesFile) Pos(field fieldpath.Path) diag.Pos {
	for ; len(field) > 0; field = field.Parent() {
		if n := f.root.At(field); n != nil {
			return f.at.pos(cmp.Or(n.KeyPos, n.Pos).Line)
		}
	}
	return f.at.pos(0)
}

// Values merges a release's values over the chart's, and runs no template.
func (c *Charts) Values(r Release) (*Values, diag.List) {
	source, findings := c.source(r)
	user, problems := c.userValues(r)
	if findings = slices.Concat(findings, problems); findings.HasErrors() {
		return nil, findings
	}
	values := &Values{}
	_, failure := source.engine.Render(engine.Request{Values: user, Prepare: func(enabled *chart.Chart, merged manifest.Map) *chartutil.Capabilities {
		values.Final = merged
		values.Files = func() (files []ValuesFile) {
			for _, name := range slices.Backward(r.ValueFiles) {
				data, _ := fs.ReadFile(c.fsys, name) // userValues has read it
				files = append(files, c.valuesFile(place{path: name}, data))
			}
			return append(files, c.defaults(source, enabled, nil)...)
		}
		return nil
	}})
	if failure != nil {
		return nil, diag.List{(&job{Release: r, charts: c, source: source, user: user}).failure(failure, nil)}
	}
	return values, nil
}

// defaults lists a chart's values.yaml before those of its subcharts, which it overrides.
func (c *Charts) defaults(s *source, of *chart.Chart, prefix fieldpath.Path) (files []ValuesFile) {
	if raw := rawFile(of, chartutil.ValuesfileName); raw != nil {
		file := c.valuesFile(s.places[raw], raw.Data)
		file.IsDefault, file.Prefix = true, prefix
		files = append(files, file)
	}
	for _, subchart := range of.Dependencies() {
		files = append(files, c.defaults(s, subchart, prefix.Key(subchart.Name()))...)
	}
	return files
}

func (c *Charts) valuesFile(at place, data []byte) ValuesFile {
	return c.locatedValues.Get(at, func() ValuesFile {
		text := textfile.Decode(data)
		values, _ := chartutil.ReadValues(text) // it was read before
		root, _ := node.ParseYAML(text, at.path)
		return ValuesFile{Data: values, at: at, root: root}
	})
}
