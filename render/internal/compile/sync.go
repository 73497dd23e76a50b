package compile

import (
	"path"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/gitops"
	"github.com/fleetgen/fleetgen/render/internal/kube"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// makeSyncObjects makes what fleet.sync asks for, for the tools that deploy the tenant.
func (w *worker) makeSyncObjects(r *rendering) (findings diag.List) {
	r.sync, findings = gitops.Objects(&w.fleet.Settings, r.tenant, r.plan.Path)
	return findings
}

// checkSyncObjects checks the patched objects against the tools' CRDs, if the fleet has those.
func (r *rendering) checkSyncObjects(server kube.Server) (findings diag.List) {
	for _, o := range r.sync {
		if _, known := server.CRDs.Namespaced(o.Group(), o.Kind()); known && o.Patch != nil && !o.LeftOut {
			for _, d := range server.Create(o.Object) {
				d.Pos = o.PosOf(d.Field)
				findings = append(findings, d)
			}
		}
	}
	return findings
}

// shareSync hands over each object with its folder.
func (w *worker) shareSync(r *rendering, share func(folder string, objects []manifest.Object)) {
	for _, o := range r.sync {
		if !o.LeftOut {
			share(path.Join("_sync", string(o.Tool), r.tenant.Cluster, w.fleet.Name), []manifest.Object{o.Object})
		}
	}
}

// onboard gives the administrator the account that Flux acts as. Flux could not
// create it, and would lock itself out if it pruned it.
func (w *worker) onboard(r *rendering, server kube.Server) diag.List {
	if w.fleet.Flux == nil || !w.fleet.Flux.Onboard {
		return nil
	}
	isOfAccount, missing, bindings := gitops.Account(r.sync, r.tenant, r.objects)
	var own []manifest.Object
	for _, o := range r.own {
		if isOfAccount[o.ID()] {
			r.admin = append(r.admin, o)
		} else {
			own = append(own, o)
		}
	}
	r.onlyOnboards = len(own) == 0 && len(isOfAccount) > 0
	r.own, r.admin, r.objects = own, append(r.admin, missing...), slices.Concat(r.objects, missing)
	if bindings == nil {
		return nil
	}
	// fleetgen adds no binding beside the app's own, which may be narrow on purpose.
	refused := server.NotGranted(bindings, kube.RolesIn(r.objects), r.own)
	if refused == nil {
		return nil
	}
	return diag.List{bindings[0].Diagnose(diag.NeedsClusterAdmin, nil, "the app's bindings do not let Flux apply %s", diag.Some(refused, 3)).
		WithHint("add these kinds to the role, or also bind the account to the ClusterRole %s", r.tenant.Rights)}
}

// emptyKustomization keeps the folder of a tenant that only onboards. Git keeps
// no empty folder, and Flux fails on a path that does not exist.
func (c *compiler) emptyKustomization(r *rendering) File {
	const text = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: []\n"
	return File{Path: path.Join(r.plan.Path, "kustomization.yaml"), Data: []byte(text), Origin: c.fleet.Flux.Pos}
}

// checkArgoProject finds what a team's tenant has the rights to apply, but its
// AppProject has not.
func (r *rendering) checkArgoProject() (findings diag.List) {
	if !gitops.RefusesClusterScope(r.sync) {
		return nil
	}
	for _, o := range r.own {
		if o.Namespace() == "" {
			findings = append(findings, o.Diagnose(diag.Team, nil, "Argo CD would refuse %s: the AppProject of team %s allows no cluster-scoped kind", o.ID(), r.tenant.Team.Name).
				WithHint("give the team's tenants \"rights: admin\", so that the object goes to _cluster/"))
		}
	}
	return findings
}

// adaptHooksToArgoCD comes after the checks, which are about what the user wrote.
func (w *worker) adaptHooksToArgoCD(r *rendering) (findings diag.List) {
	if t := r.tenant; t.DeployedBy(fleet.ByArgoCD) {
		r.own, findings = gitops.AdaptHooks(r.own, w.fleet.Name, t.Name, t.Namespace, !slices.Contains(t.DeniedKinds, "ConfigMap"))
		findings = append(findings, gitops.CheckOwnHooks(r.own)...)
	}
	return findings
}
