package adopt

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/helm"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// withoutUnusedValues removes the values that the chart never reads, so that a misspelt
// key does not become a setting. Each is reported at the last file that has it.
func withoutUnusedValues(chart *importedChart, defaults manifest.Map, given []sourceTenant) (tenants []sourceTenant, findings diag.List) {
	charts := helm.NewCharts(chart.files.inMemory())
	for _, t := range given {
		for _, unused := range charts.UnusedValues(helm.Release{Chart: "schema/" + chart.path, Values: []manifest.Map{t.Values}}) {
			if slices.ContainsFunc(unused.Path, fieldpath.Step.IsIndex) {
				continue // a list is one setting, and the fleet warns of what is inside it
			}
			var keys []string
			for _, step := range unused.Path {
				keys = append(keys, step.Key)
			}
			t.Values = manifest.Delete(t.Values, keys...)
			for parent := keys[:len(keys)-1]; len(parent) > 0; parent = parent[:len(parent)-1] {
				if len(manifest.Fields(t.Values, parent...)) == 0 && manifest.Fields(defaults, parent...) != nil {
					t.Values = manifest.Delete(t.Values, parent...)
				}
			}
			if pos, isForAliases := t.placeOf(keys); !isForAliases {
				d := unused.Finding.WithNote("it is left out of the fleet")
				d.Pos, d.Tenants = pos, []string{t.Name}
				findings = append(findings, d)
			}
		}
		tenants = append(tenants, t)
	}
	return tenants, findings
}

// placeOf finds a key in the tenant's files. A value with an anchor is there for its aliases.
func (t sourceTenant) placeOf(keys []string) (pos diag.Pos, hasAnchor bool) {
	for _, file := range slices.Backward(t.files) {
		if _, has := manifest.Fields(file.values, keys[:len(keys)-1]...)[keys[len(keys)-1]]; !has {
			continue
		}
		for _, e := range file.written {
			if slices.Equal(e.path, keys) {
				return diag.Pos{File: file.name, Line: e.key.Line, Column: e.key.Column}, holdsAnchor(e.value)
			}
		}
		return diag.Pos{File: file.name}, false // it comes through an alias
	}
	return diag.Pos{File: t.own().name}, false
}

func holdsAnchor(n *yaml.Node) bool {
	return n.Anchor != "" || slices.ContainsFunc(n.Content, holdsAnchor)
}
