package check

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// Need is an object that must be in the cluster before a tenant is deployed. Its JSON form is a public format.
type Need struct {
	Namespace string `json:"namespace"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	// Keys are those of a Secret or ConfigMap that a pod asks for by name.
	Keys []string `json:"keys,omitempty"`
	// Declared says that the tenant lists the object under external.
	Declared bool `json:"declared"`
}

// Needs lists what a tenant declares as external, and what else its objects refer to
// and do not provide.
func Needs(t Tenant, objects []manifest.Object) []Need {
	declared := t.External
	t.External = nil
	inv, needs := newInventory(t, objects), map[address]*Need{}
	need := func(at address) *Need {
		if _, exists := inv.find(at); exists {
			return &Need{}
		}
		if needs[at] == nil {
			needs[at] = &Need{Namespace: at.namespace, Kind: at.kind, Name: at.name, Declared: slices.Contains(declared[at.kind], at.name)}
		}
		return needs[at]
	}
	for _, o := range objects {
		for _, r := range referencesOf(o) {
			if slices.Contains(inv.presumed, r.address) && !slices.Contains(declared[r.kind], r.name) {
				continue
			}
			found := need(r.address)
			for _, key := range r.parts {
				if r.kind == "Secret" || r.kind == "ConfigMap" {
					found.Keys = append(found.Keys, key.name)
				}
			}
		}
	}
	for kind, names := range declared {
		for _, name := range names {
			if !slices.ContainsFunc(slices.Collect(maps.Keys(needs)), func(at address) bool { return at.kind == kind && at.name == name }) {
				need(address{kind, t.Deployer.Namespace, name})
			}
		}
	}
	var sorted []Need
	for _, found := range needs {
		slices.Sort(found.Keys)
		found.Keys = slices.Compact(found.Keys)
		sorted = append(sorted, *found)
	}
	slices.SortFunc(sorted, func(a, b Need) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return sorted
}
