package compile

import (
	"path"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
)

// checkFolders finds the tenants whose folder is, or is inside, that of another fleet's tenant
// in one output. Deploying the outer one would deploy both, which only a plain apply to one cluster can do.
func checkFolders(members []*member) {
	type folder struct{ branch, path string }
	holders := map[folder][]memberTenant{}
	var all []memberTenant
	for _, m := range members {
		for i, o := range m.outcomes {
			if at := (folder{m.Fleet.Branch, strings.ToLower(o.path)}); o.path != "" {
				holders[at], all = append(holders[at], memberTenant{m, i}), append(all, memberTenant{m, i})
			}
		}
	}
	for _, inner := range all {
		own := strings.ToLower(inner.outcome().path)
		for dir := own; dir != "."; dir = path.Dir(dir) {
			for _, outer := range holders[folder{inner.member.Fleet.Branch, dir}] {
				if outer == inner {
					break // a later holder of the same folder reports it
				}
				mayShare := outer.isPlain() && (dir != own || inner.isPlain() && inner.tenant().Cluster == outer.tenant().Cluster)
				if blamed, other, ok := toBlame(inner, outer); ok && !mayShare && outer.member != inner.member {
					d := diag.New(diag.Collision, blamed.outcome().pathPos, "the output folder %s overlaps that of tenant %s of fleet %s, so deploying one would deploy both",
						diag.Value(blamed.outcome().path), other.tenant().Name, other.member.Name())
					d.Subject = other.member.Name()
					blamed.report(d.WithHint("give each fleet its own folders in app.path, such as \"\\(tenant.name)/%s\"", blamed.member.Name()))
				}
			}
		}
	}
}

// isPlain reports whether only kubectl applies the tenant's folder.
func (t memberTenant) isPlain() bool {
	return !slices.ContainsFunc(namedTools(t.tenant()), func(tool fleet.Deployer) bool { return tool != fleet.ByKubectl })
}
