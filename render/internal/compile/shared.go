package compile

import (
	"maps"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/check"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
)

// offer is one tenant's version of a shared file.
type offer struct {
	*sharedFile
	tenant *fleet.Tenant
}

// mergeShared makes one file of each path outside the tenants' folders.
// Identical versions merge, and the newest release's CRD wins.
func mergeShared(tenants []*fleet.Tenant, outcomes []*outcome) (files []File, holders []check.Holder, findings diag.List) {
	offers := map[string][]offer{}
	for i, o := range outcomes {
		for j := range o.shared {
			offers[o.shared[j].Path] = append(offers[o.shared[j].Path], offer{&o.shared[j], tenants[i]})
		}
	}
	for _, path := range slices.Sorted(maps.Keys(offers)) {
		rivals := offers[path]
		var owners []string
		for _, o := range rivals {
			owners = append(owners, o.tenant.Name)
		}
		if id := rivals[0].ID; id.Group == "apiextensions.k8s.io" && id.Kind == "CustomResourceDefinition" {
			newest := slices.MaxFunc(rivals, func(a, b offer) int { return a.tenant.Version().Compare(b.tenant.Version()) }).tenant.Version()
			rivals = slices.DeleteFunc(rivals, func(o offer) bool { return o.tenant.Version().LessThan(newest) })
		}
		winner := rivals[0]
		for _, rival := range rivals[1:] {
			// The same object twice in one tenant has been reported already, and syncCollisions covers _sync/.
			if rival.digest != winner.digest && rival.tenant != winner.tenant && !strings.HasPrefix(path, "_sync/") {
				findings = append(findings, clash(winner, rival))
			}
		}
		file := winner.File
		file.Tenants = slices.Compact(owners)
		files = append(files, file)
		holders = append(holders, check.Holder{Tenant: winner.tenant.Name, Cluster: winner.tenant.Cluster, Claims: winner.claims})
	}
	return files, holders, findings
}

func clash(winner, rival offer) diag.Diagnostic {
	d := diag.New(diag.Collision, rival.Origin, "%s differs between tenants of cluster %s, which can hold only one", rival.ID, rival.tenant.Cluster)
	d.Kind, d.Name, d.Subject = rival.ID.Kind, rival.ID.Name, rival.ID.Name
	d.Tenants = []string{winner.tenant.Name, rival.tenant.Name}
	return d.WithHint("make it the same for all of them, or put the tenant's name or namespace in its name")
}
