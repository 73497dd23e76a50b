package check

import (
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/kube"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// MissingSecrets lists, in order, the Secrets that a tenant's objects refer to and do not provide.
func MissingSecrets(namespace string, objects []manifest.Object) (names []string) {
	inv := newInventory(Tenant{Deployer: kube.Deployer{Namespace: namespace}}, objects)
	for _, o := range objects {
		for _, r := range referencesOf(o) {
			_, exists := inv.find(r.address)
			if r.kind == "Secret" && !exists && !slices.Contains(inv.presumed, r.address) && (r.namespace == o.Namespace() || r.namespace == namespace) {
				names = append(names, r.name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
