package compile

import (
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/check"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/gitops"
	"github.com/fleetgen/fleetgen/render/internal/images"
	"github.com/fleetgen/fleetgen/render/internal/kube"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/plan"
	"github.com/fleetgen/fleetgen/render/internal/transform"
)

// worker renders tenants, one at a time.
type worker struct {
	*compiler
	evaluator *plan.Evaluator
}

// rendering is a tenant's way through the pipeline.
type rendering struct {
	tenant *fleet.Tenant
	plan   *plan.Plan // nil if the tenant's settings were refused
	// objects are all there are so far. own and admin divide them, once final.
	objects, own, admin []manifest.Object
	gathered            []manifest.Object // before any patch
	encrypted           []manifest.Object // as their files have them
	sync                []gitops.Object
	images              []images.Use
	quotaUses           []kube.QuotaUse
	findings            diag.List
	complete            bool
	indexed             *objectIndex
	// onlyOnboards says that the app has nothing for Flux to apply but its account.
	onlyOnboards bool
}

// buildObjects is the pipeline for one tenant, up to the checks.
func (w *worker) buildObjects(t *fleet.Tenant) *rendering {
	r := &rendering{tenant: t}
	if r.plan, r.findings = w.evaluator.Plan(t); r.plan == nil {
		if len(t.Findings) == 0 {
			r.findings = append(r.findings, t.CheckTeam(nil, nil)...)
		}
		return r
	}
	r.complete = r.step(w.gather(t, r.plan)) && r.step(r.addEncrypted())
	r.gathered = r.objects
	hooks := hooksOf(t)
	r.complete = r.complete &&
		r.step(w.patcher.Patch(r.objects, r.plan.Patches)) &&
		r.step(w.refill(r), nil) &&
		r.step(r.placeEncrypted()) &&
		r.step(w.replaceImages(r)) &&
		r.step(hooks.Choose(r.objects)) &&
		r.step(transform.ConfigRollout(r.objects, r.plan.ConfigRollout, hooks, r.plan.ConfigRolloutKinds...)) &&
		r.step(hooks.Name(r.objects)) &&
		r.step(r.objects, r.requireObjects())
	if !r.complete {
		r.findings = append(r.findings, t.CheckTeam(nil, nil)...)
	}
	return r
}

// renderTenant builds a tenant's objects, and checks them.
func (w *worker) renderTenant(t *fleet.Tenant) *rendering {
	r, hooks := w.buildObjects(t), hooksOf(t)
	if !r.complete {
		return r
	}
	subject := check.Tenant{
		Server:      kube.Server{Version: t.KubeVersion, CRDs: w.crds.With(r.objects), APIVersions: t.APIVersions, Cache: w.serverCache},
		Deployer:    kube.Deployer{Rights: t.Rights, Namespace: t.Namespace, DeniedKinds: t.DeniedKinds},
		PodSecurity: t.PodSecurity, External: r.plan.External, Neighbours: w.neighboursOf(t), ByHelm: hooks.ByHelm,
		ByArgoCD: hooks.ByArgoCD, ByFlux: t.DeployedBy(fleet.ByFlux),
		NoClientSideApply: t.Deployer != "" && t.Deployer != fleet.ByKubectl,
	}
	subject.Server.AlwaysServerSide = subject.ByArgoCD || subject.ByFlux
	beyondRights, ofSync := r.splitByRights(subject), w.makeSyncObjects(r)
	ofAccount := w.onboard(r, subject.Server)
	actual, ofFacts := w.checkFacts(r, subject)
	r.findings = slices.Concat(r.findings, beyondRights, ofAccount, ofFacts, r.requireOwnObjects(), r.requireRightsToEncrypted(),
		check.Objects(actual, r.objects), r.plan.CheckPolicy(r.objects),
		checkEmptyKeys(actual.Server, r.plan.EmptyKeys, r.objects),
		t.CheckTeam(r.own, r.admin), w.checkTeamDeletions(r, subject), ofSync, r.checkSyncObjects(actual.Server), r.checkArgoProject())
	return r
}

// step takes a stage's result, and reports whether the next stage can run.
func (r *rendering) step(objects []manifest.Object, findings diag.List) bool {
	r.objects, r.findings = objects, append(r.findings, findings...)
	return !slices.ContainsFunc(findings, func(d diag.Diagnostic) bool { return d.Code.Fixed() })
}

// refill gives a namespace back to an object that a patch took it from.
func (w *worker) refill(r *rendering) []manifest.Object {
	if len(r.plan.Patches) == 0 {
		return r.objects
	}
	return transform.FillNamespace(r.objects, r.tenant.Namespace, w.crds.With(r.objects))
}

func (r *rendering) requireObjects() diag.List {
	if len(r.objects) > 0 {
		return nil
	}
	return diag.List{diag.New(diag.Render, r.plan.Pos, "the app yields no objects").
		WithHint("give app a chart, a kustomization or objects; to stop rendering a tenant, set \"retired: true\"")}
}
