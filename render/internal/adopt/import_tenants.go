package adopt

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/fleetgen/fleetgen/render/internal/adopt/factor"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
)

// clusterName is #Cluster of fleetgen's definitions.
var clusterName = regexp.MustCompile(`^[A-Za-z0-9]([-._A-Za-z0-9]{0,98}[A-Za-z0-9])?$`)

// sourceTenant is a tenant with the files that its values came from, its own last.
type sourceTenant struct {
	factor.ChartRelease
	files []*valuesFile
}

func (t sourceTenant) own() *valuesFile { return t.files[len(t.files)-1] }

// sharedFile lies beneath the tenants in and below a folder, or beneath all.
type sharedFile struct {
	*valuesFile
	folder string
	// top is the folder above the first wildcard of the pattern that found the file.
	top string
}

// readTenants reads every values file, reporting all that is wrong with them,
// and sets the app's folders, and its patterns for namespaces, release names and clusters.
func (s ImportSource) readTenants(app *factor.App) (tenants []sourceTenant, findings diag.List) {
	shared, findings := s.readShared()
	seen := map[string]bool{}
	for _, file := range shared {
		seen[file.onDisk] = true
	}
	fileOf := map[string]string{}
	for _, pattern := range s.Values {
		matches, problems := s.find("--values", pattern)
		findings = append(findings, problems...)
		for _, m := range matches {
			if seen[s.absolute(m.name)] {
				continue
			}
			own, problems := readValuesFile(m.name, s.absolute(m.name))
			findings = slices.Concat(findings, problems, checkTenantName(m, fileOf[m.tenant]))
			seen[own.onDisk], fileOf[m.tenant] = true, cmp.Or(fileOf[m.tenant], m.name)
			tenants = append(tenants, stackFiles(m.tenant, shared, own))
		}
	}
	if tenants == nil && !findings.HasErrors() {
		return nil, diag.List{diag.New(diag.Input, diag.Pos{}, "--values matches only the shared files").WithHint("it takes a file per tenant")}
	}
	if findings.HasErrors() {
		return nil, findings
	}
	slices.SortFunc(tenants, func(a, b sourceTenant) int { return cmp.Compare(a.Name, b.Name) })
	keepOwnComments(tenants, app.Docs)
	keepStructure(app, shared, tenants)

	namespaces := naming{flag: "--namespace", usual: factor.NameMark, valid: fleet.IsName, rule: "at most 63 lower-case letters, digits and inner hyphens"}
	releases := naming{flag: "--release-name", usual: app.Name, rule: "at most 53 lower-case letters, digits, and inner hyphens and dots",
		valid: func(name string) bool { return chartutil.ValidateReleaseName(name) == nil }}
	clusters := naming{flag: "--cluster", usual: factor.NameMark, valid: clusterName.MatchString, rule: "at most 100 letters, digits, and inner dots, hyphens and underscores"}
	findings = slices.Concat(findings, namespaces.read(s.Namespaces, tenants), releases.read(s.ReleaseNames, tenants), clusters.read(s.Clusters, tenants))
	app.Namespace, app.ReleaseName, app.Cluster = namespaces.usual, releases.usual, clusters.usual
	for i, t := range tenants {
		tenants[i].Namespace, tenants[i].ReleaseName, tenants[i].Cluster = namespaces.of(t.Name), releases.of(t.Name), clusters.of(t.Name)
	}
	return tenants, findings
}

func (s ImportSource) absolute(name string) string {
	absolute, err := filepath.Abs(s.onDisk(name))
	if err != nil {
		return s.onDisk(name)
	}
	return absolute
}

func (s ImportSource) readShared() (shared []sharedFile, findings diag.List) {
	for _, pattern := range s.Shared {
		matches, problems := s.find("--shared", pattern)
		findings = append(findings, problems...)
		for _, m := range matches {
			file, problems := readValuesFile(m.name, s.absolute(m.name))
			shared, findings = append(shared, sharedFile{valuesFile: file}), append(findings, problems...)
			if folder := path.Dir(filepath.ToSlash(pattern)); strings.ContainsAny(folder, wildcards) {
				shared[len(shared)-1].top = s.absolute(path.Dir(folder[:strings.IndexAny(folder, wildcards)+1]))
				shared[len(shared)-1].folder = filepath.Dir(file.onDisk) + string(filepath.Separator)
			}
		}
	}
	return shared, findings
}

func stackFiles(name string, shared []sharedFile, own *valuesFile) sourceTenant {
	t := sourceTenant{ChartRelease: factor.ChartRelease{Name: name}}
	for _, file := range shared {
		if strings.HasPrefix(own.onDisk, file.folder) {
			t.files = append(t.files, file.valuesFile)
		}
	}
	t.files = append(t.files, own)
	for _, file := range t.files {
		t.Values = factor.Merge(t.Values, file.values)
	}
	return t
}

func checkTenantName(m match, earlier string) diag.List {
	pos := diag.Pos{File: m.name}
	switch {
	case !fleet.IsName(m.tenant):
		return diag.List{diag.New(diag.Input, pos, "the tenant's name %q is not a DNS label", m.tenant).
			WithHint("rename it with at most 63 lower-case letters, digits and inner hyphens, as in %q", fleet.SuggestName(m.tenant))}
	case earlier != "":
		return diag.List{diag.New(diag.Input, pos, "%s and %s are both tenant %s", earlier, m.name, m.tenant).
			WithHint("rename one, or put a wildcard where the paths differ: a tenant is named after all that the wildcards match")}
	}
	return nil
}
