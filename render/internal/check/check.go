// Package check finds what would go wrong when a tenant's objects are applied.
//
// Package kube judges one object at a time. This package adds what takes
// several: references that nothing provides, and claims. A claim is something
// that only one object in a cluster may hold, such as a name or a node port.
// Claims are plain data, so they can be cached with a tenant's result and
// compared across the fleet on every run.
package check

import (
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/kube"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// Tenant is what the checks need to know of a tenant.
type Tenant struct {
	Server      kube.Server
	Deployer    kube.Deployer
	PodSecurity string
	// NoClientSideApply says that the deployer is known, and is not kubectl.
	NoClientSideApply bool
	// External lists by kind the names that exist without being rendered.
	External map[string][]string
	// Neighbours are the objects that other fleets render in the tenant's namespaces.
	Neighbours []manifest.Object
	// ByHelm says that Helm runs the hooks, each only on its own events.
	ByHelm bool
	// A sync tool applies the objects again and again.
	ByArgoCD, ByFlux bool
}

// SplitByRights parts the objects that the deployer may apply from those that
// need the cluster's administrator.
func SplitByRights(t Tenant, objects []manifest.Object) (own, admin []manifest.Object, findings diag.List) {
	roles := kube.RolesIn(objects)
	for _, o := range objects {
		reason := t.Server.Forbids(t.Deployer, o, roles)
		if reason == "" {
			own = append(own, o)
			continue
		}
		admin = append(admin, o)
		findings = append(findings, o.Diagnose(diag.NeedsClusterAdmin, nil, "%s goes to _cluster/: %s", o.ID(), reason).
			WithHint("have the cluster's administrator apply that folder first, or set the tenant's rights if its deployer has more"))
	}
	return own, admin, findings
}

// Objects runs every check that concerns one tenant, on its own objects and the
// administrator's together.
func Objects(t Tenant, objects []manifest.Object) diag.List {
	var findings diag.List
	provided := newInventory(t, objects)
	workloads := newWorkloads(provided)
	podSecurity := func(o manifest.Object) diag.List { return t.Server.PodSecurity(t.PodSecurity, o) }
	for _, o := range objects {
		if undecrypted := Ciphertext(o); undecrypted != nil {
			findings = append(findings, undecrypted...)
			continue
		}
		verdict := WithoutStandInWarnings(o, withoutEchoes(o, blame(o, t.Server.Create)))
		findings = append(append(findings, verdict...), blame(o, podSecurity)...)
		if !verdict.HasErrors() {
			findings = append(findings, tooLargeFor(t, o)...)
		}
		if !slices.ContainsFunc(verdict, isRefusal) {
			findings = append(append(findings, blame(o, t.Server.CreateMade)...), workloads.cannotWork(o)...)
		}
		findings = append(findings, plaintextSecret(o)...)
		findings = append(findings, provided.exposedCredentials(o)...)
		findings = append(findings, provided.dangling(o)...)
		findings = append(findings, provided.idleService(o)...)
		findings = append(findings, provided.missingRoutePort(o)...)
	}
	return append(findings, duplicates(t, objects)...)
}

func isRefusal(d diag.Diagnostic) bool { return d.Severity == diag.Error && d.Code != diag.UnknownKind }

func duplicates(t Tenant, objects []manifest.Object) diag.List {
	var findings diag.List
	type identity struct {
		manifest.ID
		hookEvents string
	}
	first := make(map[identity]int, len(objects))
	for i, o := range objects {
		id := identity{ID: o.ID()}
		if t.ByHelm { // a hook may have the name of an ordinary object, or of a hook for other events
			id.hookEvents = o.Annotation(manifest.HookAnnotation)
		}
		earlier, seen := first[id]
		switch {
		case !seen:
			first[id] = i
		case o.Name() != "":
			name := fieldpath.Of("metadata", "name")
			findings = append(findings, o.Diagnose(diag.Collision, name, "%s is rendered twice", o.ID()).
				WithHint("rename or remove one of them; to change an object, use a patch").
				WithNoteAt(objects[earlier].OriginOf(name), "the other comes from"))
		}
	}
	return findings
}
