package helm

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/helm/engine"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/node"
	"github.com/fleetgen/fleetgen/render/internal/textfile"
)

// valuesField is where the path of a finding about a value starts.
var valuesField = fieldpath.Of("values")

type valueFile struct {
	values manifest.Map
	err    error
	// ambiguity is a mistake that Helm does not refuse.
	ambiguity diag.List
}

// userValues merges a release's values as `helm template` merges its -f files.
func (c *Charts) userValues(r Release) (manifest.Map, diag.List) {
	merged := manifest.Map{}
	var findings diag.List
	for _, name := range r.ValueFiles {
		if info, err := fs.Stat(c.fsys, name); err != nil || info.IsDir() {
			findings = append(findings, diag.New(diag.Input, r.Pos, "there is no values file at %s", name).
				WithHint("valueFiles are relative to the schema folder"))
			continue
		}
		file := c.valueFiles.Get(name, func() valueFile {
			data, err := fs.ReadFile(c.fsys, name)
			if err != nil {
				return valueFile{err: err}
			}
			text := textfile.Decode(data)
			values, err := chartutil.ReadValues(text)
			return valueFile{values, err, checkKeys(text, values, place{path: name})}
		})
		if file.err != nil {
			findings = append(findings, c.valuesFailure(name, file.err))
			continue
		}
		if manifest.IsSOPSFile(file.values) {
			findings = append(findings, diag.New(diag.Input, diag.Pos{File: name}, "SOPS has encrypted this values file, so the chart would get ciphertext").
				WithHint("fleetgen decrypts nothing; encrypt the chart's Secret instead, and list its file under secrets in a layer"))
			continue
		}
		findings = append(findings, file.ambiguity...)
		mergeValues(merged, file.values)
	}
	for _, values := range r.Values {
		mergeValues(merged, values)
	}
	return merged, findings
}

// checkKeys refuses a values file that Helm would read differently from one run to the next.
func checkKeys(text []byte, values manifest.Map, at place) diag.List {
	if err := manifest.CheckKeys(text, values); err != nil {
		return diag.List{at.diagnose(diag.Input, 0, "%v", err).WithHint(manifest.AmbiguousKeyHint)}
	}
	return nil
}

// mergeValues copies values into base: maps are merged, and any other value, even null, replaces.
func mergeValues(base, values manifest.Map) {
	for key, value := range values {
		fields, isMap := value.(manifest.Map)
		if below, wasMap := base[key].(manifest.Map); isMap && wasMap {
			mergeValues(below, fields)
		} else {
			base[key] = engine.CopyValue(value)
		}
	}
}

// eachScalar visits the scalars of value in order. field is the path of value itself.
func eachScalar(value any, field fieldpath.Path, visit func(field fieldpath.Path, scalar any)) {
	switch value := value.(type) {
	case manifest.Map:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			eachScalar(value[key], field.Key(key), visit)
		}
	case []any:
		for i, item := range value {
			eachScalar(item, field.Index(i), visit)
		}
	default:
		visit(field, value)
	}
}

// valuesFailure says why Helm refuses a values file. For a syntax error, the parser
// of layers finds the exact line and the likely cause.
func (c *Charts) valuesFailure(name string, err error) diag.Diagnostic {
	data, _ := fs.ReadFile(c.fsys, name)
	if root, findings := node.ParseYAML(textfile.Decode(data), name); root == nil && findings != nil && strings.Contains(err.Error(), "yaml: ") {
		return findings[0]
	}
	return yamlFailure(err.Error(), place{path: name})
}
