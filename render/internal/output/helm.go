package output

import (
	"path"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/wrapper"
)

// IsWrapper reports whether the file is part of the chart around a tenant's objects.
func (e Entry) IsWrapper() bool { return e.ID == manifest.ID{} }

// isChart reports whether the tenant's folder is a chart.
func (t IndexedTenant) isChart() bool { return t.HelmRelease != "" }

func (t IndexedTenant) helmRelease() compile.HelmRelease {
	return compile.HelmRelease{Cluster: t.Cluster, Namespace: t.Namespace, Name: t.HelmRelease}
}

// folderOf returns the folder that is deployed to apply a file. In a chart, that
// is not the file's own.
func (x *index) folderOf(file string, owners []string) string {
	if t := x.tenants[owners[0]]; t.isChart() && strings.HasPrefix(file, t.Path+"/") {
		return t.Path
	}
	return path.Dir(file)
}

// isHook reports whether a file is among the hooks of a chart.
func (x *index) isHook(e Entry) bool {
	t := x.tenants[e.Tenants[0]]
	return t.isChart() && path.Dir(e.Path) == path.Join(t.Path, wrapper.HooksFolder)
}

func holdsHook(content []byte, file string) bool {
	object, err := manifest.ParseFile(content, file)
	return err == nil && object.IsHook()
}

// renamedReleases finds the tenants that would leave a Helm release behind.
func (c *comparison) renamedReleases() (findings diag.List) {
	for _, move := range c.plan.Moved {
		if from, to := move.From, move.To; from.isChart() && to.isChart() && from.HelmRelease != to.HelmRelease {
			d := diag.New(diag.Removal, diag.Pos{}, "the Helm release changes from %s to %s, which leaves the old release and its data behind", from.HelmRelease, to.HelmRelease).
				WithHint("set \"helmRelease: %s\" to keep it; if the change is meant, waive removal or render with --allow-removal", from.HelmRelease)
			d.Tenants = []string{to.Name}
			findings = append(findings, d)
		}
	}
	return findings
}

// releaseCollisions finds a Helm release that is also that of a tenant which was
// left out of this run, or of another fleet's tenant.
func (c *comparison) releaseCollisions() (findings diag.List, err error) {
	var rendered []IndexedTenant
	others := map[compile.HelmRelease]string{}
	for _, t := range c.plan.next.sortedTenants() {
		if t.isChart() && c.isLeftOut(t.Name) {
			others[t.helmRelease()] = t.Name
		} else if t.isChart() {
			rendered = append(rendered, t)
		}
	}
	if rendered == nil {
		return nil, nil
	}
	fleets, err := c.otherFleets()
	if err != nil {
		return nil, err
	}
	for _, other := range fleets {
		for _, t := range other.sortedTenants() {
			others[t.helmRelease()] = t.Name + " of the fleet " + other.header.Fleet
		}
	}
	for _, t := range rendered {
		if other, taken := others[t.helmRelease()]; taken {
			findings = append(findings, t.helmRelease().Collision(diag.Pos{}, other+" too", t.Name))
		}
	}
	return findings, nil
}
