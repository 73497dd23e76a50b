package gitops

import (
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// fluxObjects puts both objects in the tenant's namespace: Flux looks for the
// service account there, and a locked-down Flux for the source too.
func (b *builder) fluxObjects() []Object {
	flux, t := b.settings.Flux, b.tenant
	spec := manifest.Map{"url": flux.URL, "ref": manifest.Map{"branch": b.settings.Branch}, "interval": flux.Interval}
	if flux.SecretRef != "" {
		spec["secretRef"] = manifest.Map{"name": flux.SecretRef}
	}
	source := b.patched(fleet.ByFlux, newObject("source.toolkit.fluxcd.io/v1", fleet.GitRepository, t.Namespace, b.settings.Name, spec, flux.Pos))
	b.findings = append(b.findings, fleet.CheckFluxURL(source.Patch.Get("spec", "url"))...)

	spec = manifest.Map{
		"sourceRef": manifest.Map{"kind": fleet.GitRepository, "name": source.Name()}, "path": "./" + b.folder,
		"serviceAccountName": flux.ServiceAccount, "interval": flux.Interval, "prune": flux.Prune, "deletionPolicy": "Orphan",
	}
	if len(t.SecretFiles) > 0 { // Flux fails where the key is missing, even with nothing to decrypt
		spec["decryption"] = manifest.Map{"provider": "sops", "secretRef": manifest.Map{"name": flux.DecryptionSecret}}
	}
	kustomization := b.patched(fleet.ByFlux, newObject("kustomize.toolkit.fluxcd.io/v1", fleet.Kustomization, t.Namespace, name(b.settings.Name, t.Name), spec, flux.Pos))
	b.findings = append(b.findings, fleet.CheckObjectNames(kustomization.Patch.Get("spec", "serviceAccountName"))...)

	reference := func(key string) string { return manifest.String(kustomization.Data, "spec", "sourceRef", key) }
	if reference("kind") == fleet.GitRepository && reference("name") == source.Name() {
		if source.Namespace() != kustomization.Namespace() && !kustomization.sets("spec", "sourceRef", "namespace") {
			kustomization.Object = kustomization.With(source.Namespace(), "spec", "sourceRef", "namespace")
		}
		source.IsReferredTo = !kustomization.LeftOut && (reference("namespace") == source.Namespace() || reference("namespace") == "" && kustomization.Namespace() == source.Namespace())
	}
	b.require(source, "url", "interval")
	b.require(kustomization, "sourceRef.kind", "sourceRef.name", "interval", "prune")
	return []Object{source, kustomization}
}
