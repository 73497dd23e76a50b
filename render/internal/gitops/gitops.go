// Package gitops makes the objects with which Argo CD and Flux deploy a tenant.
//
// They follow from one tenant's layers and the fleet's settings alone. Tenants
// that share an AppProject or a GitRepository each yield all of it, which is then
// right in a partial run and from the cache.
//
// A layer's patch has the last word on its object. A field that refers to another
// object follows that object's patch, unless it is patched itself.
//
// Unless a patch says so, deleting one of these objects deletes no workload. Renaming
// a fleet or leaving a tool would otherwise take every tenant's data with it.
package gitops

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/node"
	"github.com/fleetgen/fleetgen/render/internal/transform"
)

// Object is one of a tenant's sync objects.
type Object struct {
	manifest.Object
	Tool fleet.Deployer
	// Cluster holds the object. It is "" for an Argo CD that may serve every cluster.
	Cluster string
	// Patch is what the layers have for its kind, or nil.
	Patch *node.Node
	// LeftOut says that a layer has set false. IsReferredTo says that another of the tenant's objects names it.
	LeftOut, IsReferredTo bool
}

// Objects returns the sync objects of a tenant whose manifests are in folder.
func Objects(settings *fleet.Settings, t *fleet.Tenant, folder string) (objects []Object, findings diag.List) {
	b := &builder{settings: settings, tenant: t, folder: folder}
	if settings.ArgoCD != nil && t.DeployedBy(fleet.ByArgoCD) {
		objects = b.argoObjects()
	}
	if settings.Flux != nil && t.DeployedBy(fleet.ByFlux) {
		objects = append(objects, b.fluxObjects()...)
	}
	return objects, b.findings
}

type builder struct {
	settings *fleet.Settings
	tenant   *fleet.Tenant
	folder   string
	findings diag.List
}

// name fits a label's value, where both tools put it.
func name(fleetName, member string) string {
	return transform.Shortened(fleetName+"-"+member, validation.LabelValueMaxLength)
}

func newObject(apiVersion, kind, namespace, name string, spec manifest.Map, origin diag.Pos) manifest.Object {
	return manifest.Object{Origin: origin, Data: manifest.Map{
		"apiVersion": apiVersion, "kind": kind, "metadata": manifest.Map{"name": name, "namespace": namespace}, "spec": spec,
	}}
}

// find returns the zero value if there is no object of the kind.
func find(objects []Object, kind string) Object {
	if i := slices.IndexFunc(objects, func(o Object) bool { return o.Kind() == kind }); i >= 0 {
		return objects[i]
	}
	return Object{}
}
