package check

import (
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// address is how a reference names an object. Few references give a group.
type address struct{ kind, namespace, name string }

// inventory is what will exist once a tenant's objects are applied.
type inventory struct {
	tenant  Tenant
	objects []manifest.Object
	// provided holds nil for an object that a controller will make, whose keys
	// and ports are unknown.
	provided map[address]*manifest.Object
	// presumed holds the Secrets that an operator probably makes.
	presumed []address
	// byKind and byName list the rendered objects. A key of byName has no namespace.
	byKind map[string][]manifest.Object
	byName map[address][]*manifest.Object
	// withPods has the objects that have a pod or a pod template.
	withPods *labelIndex[manifest.Object]
	// names lists what is provided. A key has no name.
	names map[address][]string
	// parts remembers the keys or ports of the objects that are referred to.
	parts map[*manifest.Object]offeredParts
	// searches counts the searches for a hint.
	searches *int
}

// mostSearches limits the hints that compare something missing with all that the tenant has.
// A tenant can have thousands of both.
const mostSearches = 50

// maySearch counts one search for a hint, and reports whether it is within the limit.
func (inv inventory) maySearch() bool {
	*inv.searches++
	return *inv.searches <= mostSearches
}

func newInventory(t Tenant, objects []manifest.Object) inventory {
	inv := inventory{tenant: t, objects: objects, provided: make(map[address]*manifest.Object, len(objects))}
	inv.parts, inv.searches = map[*manifest.Object]offeredParts{}, new(int)
	inv.byKind, inv.byName, inv.withPods = map[string][]manifest.Object{}, map[address][]*manifest.Object{}, new(labelIndex[manifest.Object])
	for i, o := range objects {
		named := address{kind: o.Kind(), name: o.Name()}
		inv.byKind[o.Kind()], inv.byName[named] = append(inv.byKind[o.Kind()], o), append(inv.byName[named], &objects[i])
		if pod := podOf(o); pod != nil {
			inv.withPods.add(o, manifest.Fields(pod, "metadata", "labels"))
		}
		at := address{o.Kind(), o.Namespace(), o.Name()}
		if o.Group() == "" || inv.provided[at] == nil { // a core Service, not Knative's
			inv.provided[at] = &objects[i]
		}
	}
	others := t.Neighbours
	for _, o := range others {
		if pod := podOf(o); pod != nil {
			inv.withPods.add(o, manifest.Fields(pod, "metadata", "labels"))
		}
	}
	if t.Server.Existing != nil {
		others = slices.Concat(others, t.Server.Existing(t.Deployer.Namespace))
	}
	for _, o := range others {
		if at := (address{o.Kind(), o.Namespace(), o.Name()}); inv.provided[at] == nil {
			inv.provided[at] = &o
		}
	}
	for _, o := range slices.Concat(objects, t.Neighbours) {
		for _, name := range secretsMadeFor(o) {
			inv.provided[address{"Secret", o.Namespace(), name}] = nil
		}
		inv.presumed = append(inv.presumed, presumedSecrets(o, t.Deployer.Namespace)...)
	}
	inv.names = map[address][]string{}
	for at := range inv.provided {
		key := address{kind: at.kind, namespace: at.namespace}
		inv.names[key] = append(inv.names[key], at.name)
	}
	return inv
}

// find returns whether an object will exist, and the object if it is rendered or among the facts.
func (inv inventory) find(at address) (o *manifest.Object, exists bool) {
	if o, exists = inv.provided[at]; exists {
		return o, true
	}
	return nil, slices.Contains(inv.tenant.External[at.kind], at.name) ||
		at.kind == "ServiceAccount" && at.name == "default" ||
		at.kind == "ConfigMap" && at.name == "kube-root-ca.crt" ||
		at.kind == "PersistentVolumeClaim" && inv.isReplicaClaim(at)
}

// isReplicaClaim recognises TEMPLATE-STATEFULSET-ORDINAL.
func (inv inventory) isReplicaClaim(at address) bool {
	stem := strings.TrimRight(at.name, "0123456789")
	for _, o := range slices.Concat(inv.byKind["StatefulSet"], inv.tenant.Neighbours) {
		for _, template := range claimTemplates(o) {
			if o.Namespace() == at.namespace && stem != at.name && stem == template+"-"+o.Name()+"-" {
				return true
			}
		}
	}
	return false
}

func claimTemplates(o manifest.Object) (names []string) {
	if o.Is("apps", "StatefulSet") {
		for _, template := range manifest.Items(o.Data, "spec", "volumeClaimTemplates") {
			names = append(names, manifest.String(template, "metadata", "name"))
		}
	}
	return names
}

// namesLike lists what a reference could have meant.
func (inv inventory) namesLike(at address) []string {
	return slices.Concat(inv.tenant.External[at.kind], inv.names[address{kind: at.kind, namespace: at.namespace}])
}
