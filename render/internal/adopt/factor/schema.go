package factor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cuelang.org/go/cue/format"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

const (
	sharedFile = "schema/values.yaml"
	namedFile  = "schema/values.cue"
)

const appTemplate = `// The app that every tenant runs. config.cue has the settings.
package app

fleet: {
	name: %s
	// Objects are checked as an API server of this version would check them.
	kubeVersion: %s
}

app: helm: %s: %s
`

// writeSchema writes schema/, without the chart.
func (f *factoring) writeSchema() error {
	shared, named := f.baseValues()
	release := []string{"chart: " + cueValue(f.Chart)}
	if name := f.releaseName(); name != cueValue(f.Name) {
		release = append(release, "releaseName: "+name)
	}
	release = append(release, "// Merged in this order, as Helm merges values files.")
	if len(shared) > 0 {
		f.Files[sharedFile] = appendYAML([]byte("# Helm values for every tenant, beneath its config.\n"), shared, nil, "", f.CommonLayout)
		release = append(release, `valueFiles: ["values.yaml"]`)
	}

	sources := map[string]string{"schema/config.cue": configHeader + f.structOf(f.root) + "\n"}
	declarations, values := f.namedValues(named)
	if len(values) > 0 {
		sources[namedFile] = "// Helm values that are built from the tenant's name, beneath its config.\npackage app\n" + declarations
		release = append(release, "values: [\n"+strings.Join(values, ",\n")+",\nconfig,\n]")
	} else {
		release = append(release, "values: config")
	}
	sources["schema/app.cue"] = fmt.Sprintf(appTemplate, cueValue(f.Name), cueValue(f.KubeVersion), cueLabel(f.Name), cueStruct(release))

	for _, file := range slices.Sorted(maps.Keys(sources)) {
		text, err := format.Source([]byte(sources[file]))
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", file, err)
		}
		f.Files[file] = text
	}
	return nil
}

// baseValues returns what lies beneath every tenant's config: the shared values
// and the defaults that #Config cannot hold, without and with the tenant's name.
func (f *factoring) baseValues() (plain, named manifest.Map) {
	plain, named = manifest.Map{}, manifest.Map{}
	for setting := range f.root.all() {
		switch {
		case setting.shared:
			value := setting.samples()[0]
			put(plain, setting.path, value)
			f.Shared += countValues(value)
		case setting.fallback == nil || setting.defaultInConfig():
		case setting.fallback.named:
			put(named, setting.path, setting.fallback.value)
		default:
			put(plain, setting.path, setting.fallback.value)
		}
	}
	return plain, named
}

// namedValues returns the fields of namedFile, and the items that use them in
// the release's values. A layer is data, so it cannot hold these itself.
func (f *factoring) namedValues(forAll manifest.Map) (declarations string, items []string) {
	if len(forAll) > 0 {
		declarations, items = "\n// For every tenant.\nnamedValues: "+cueValue(forAll)+"\n", []string{"namedValues"}
	}
	byGroup := manifest.Map{}
	for _, g := range f.groups {
		if values := g.values(true); len(values) > 0 {
			byGroup[g.name] = values
		}
	}
	if len(byGroup) > 0 {
		declarations += "\n// For the members of each group.\ngroupValues: " + cueValue(byGroup) + "\n"
		items = append(items, "for group in tenant.groups if groupValues[group] != _|_ {groupValues[group]}")
	}
	return declarations, items
}

func (f *factoring) releaseName() string {
	if slices.ContainsFunc(f.tenants, func(t ChartRelease) bool { return t.ReleaseName != Expand(f.ReleaseName, t.Name) }) {
		return "*tenant.tags." + releaseTag + " | " + cuePattern(f.ReleaseName)
	}
	return cuePattern(f.ReleaseName)
}

func countValues(value any) (n int) {
	for _, inner := range manifest.Fields(value) {
		n += countValues(inner)
	}
	return max(n, 1)
}
