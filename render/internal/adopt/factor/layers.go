package factor

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"reflect"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// releaseTag holds the release name of a tenant that does not follow the pattern.
const releaseTag = "releaseName"

// writeLayers writes tenants/.
func (f *factoring) writeLayers() {
	joined, given := make([][]any, len(f.tenants)), make([]map[*field]*form, len(f.tenants))
	for i := range given {
		given[i] = map[*field]*form{}
	}
	for _, g := range f.groups {
		for _, member := range g.members {
			joined[member] = append(joined[member], g.name)
			for _, t := range g.traits {
				given[member][t.field] = t.form
			}
		}
		about := "# For tenants that list " + g.name + " under groups.\n"
		if len(g.values(true)) > 0 {
			about += "# Values with the tenant's name in them are in " + namedFile + ".\n"
		}
		f.writeLayer("_groups/"+g.name, about, manifest.Map{"config": g.values(false)}, Layout{})
		f.Groups[g.name] = len(g.members)
	}

	for _, folder := range f.Folders {
		if len(folder.Values) == 0 {
			continue
		}
		f.writeLayer(folder.Path+"/_defaults", "# For every tenant in and below this folder.\n", manifest.Map{"config": folder.Values}, folder.Layout)
		for _, t := range f.tenants {
			if folder.holds(t) {
				f.FolderTenants[folder.Path]++
			}
		}
	}
	forAll := manifest.Map{}
	for key, pattern := range map[string]string{"namespace": f.Namespace, "cluster": f.Cluster} {
		if !strings.Contains(pattern, NameMark) {
			forAll[key] = pattern
		}
	}
	if len(forAll) > 0 {
		f.writeLayer("_defaults", "# For every tenant.\n", forAll, Layout{})
	}
	for i, t := range f.tenants {
		own, inherited := manifest.Map{}, f.inherited(t)
		for setting := range f.root.all() {
			cell := setting.cells[i]
			if cell == nil {
				continue
			}
			isGiven := cell == cmp.Or(given[i][setting], setting.fallback)
			if value, found := valueAt(inherited, setting.path); found {
				isGiven = reflect.DeepEqual(value, setting.values[i])
			}
			if !isGiven {
				put(own, setting.path, setting.values[i])
			}
		}
		layer := manifest.Map{"config": own}
		if joined[i] != nil {
			layer["groups"] = joined[i]
		}
		for key, name := range map[string]string{"namespace": t.Namespace, "cluster": t.Cluster} {
			if name != cmp.Or(manifest.String(forAll, key), t.Name) {
				layer[key] = name
				f.OwnPlaces[key]++
			}
		}
		if t.ReleaseName != Expand(f.ReleaseName, t.Name) {
			layer["tags"] = manifest.Map{releaseTag: t.ReleaseName}
		}
		f.TenantLines += f.writeLayer(path.Join(t.Folder, t.Name), "", layer, Layout{Comments: t.Comments})
	}
}

// writeLayer returns the number of lines that it wrote.
func (f *factoring) writeLayer(name, about string, layer manifest.Map, layout Layout) int {
	text, extension := []byte(about), ".yaml"
	if groups := manifest.Items(layer, "groups"); groups != nil {
		var names []string
		for _, group := range groups {
			names = append(names, strings.TrimSpace(string(manifest.YAML(group))))
		}
		text = append(text, "groups: ["+strings.Join(names, ", ")+"]\n"...)
	}
	text = appendYAML(text, manifest.Delete(manifest.Delete(layer, "groups"), "config"), nil, "", Layout{})
	if config := manifest.Fields(layer, "config"); len(config) > 0 {
		text = appendYAML(append(text, "config:\n"...), config, nil, "  ", layout)
	}
	if len(text) == 0 {
		text = []byte("# Takes every default.\n")
	}
	if data, needsJSON := withExponents(layer); needsJSON {
		text, _ = json.MarshalIndent(data, "", "  ") // it was JSON to Helm
		text, extension = append(text, '\n'), ".json"
	}
	f.Files["tenants/"+name+extension] = text
	return bytes.Count(text, []byte("\n"))
}

// withExponents marks the numbers that YAML would have in exponent form, which
// a layer refuses where the schema also takes a string. In JSON they are plain.
func withExponents(value any) (data any, found bool) {
	data = manifest.MapScalars(value, func(scalar any) any {
		if _, isFloat := scalar.(float64); isFloat && strings.Contains(cueValue(scalar), "e") {
			found = true
			return json.Number(cueValue(scalar))
		}
		return scalar
	})
	return data, found
}
