package check

import (
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// UserOf returns one of some objects that refers to id, if any does.
func UserOf(objects []manifest.Object, id manifest.ID) (user manifest.ID, found bool) {
	for _, o := range objects {
		if slices.ContainsFunc(referencesOf(o), func(r reference) bool { return r.address == address{id.Kind, id.Namespace, id.Name} }) {
			return o.ID(), true
		}
	}
	return manifest.ID{}, false
}

// Dangling finds what the objects of one namespace refer to, and neither they nor external provide.
func Dangling(namespace string, external map[string][]string, objects []manifest.Object) (findings diag.List) {
	t := Tenant{External: external}
	t.Deployer.Namespace = namespace
	inv := newInventory(t, objects)
	for _, o := range objects {
		findings = append(findings, inv.dangling(o)...)
	}
	return findings
}

// Provides reports whether id is among some objects, or a controller makes it for one of them.
func Provides(objects []manifest.Object, id manifest.ID) bool {
	t := Tenant{}
	t.Deployer.Namespace = id.Namespace
	inv, at := newInventory(t, objects), address{id.Kind, id.Namespace, id.Name}
	_, exists := inv.find(at)
	return exists || slices.Contains(inv.presumed, at)
}
