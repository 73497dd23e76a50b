package compile

import (
	"maps"
	"path"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/check"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/kube"
	"github.com/fleetgen/fleetgen/render/internal/limit"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/plan"
	"github.com/fleetgen/fleetgen/render/internal/secret"
)

// outcome is all that is kept of a tenant once it has been rendered. It holds
// text rather than objects, so that a large fleet fits in memory.
type outcome struct {
	path      string // "" for a tenant that yielded nothing
	pathPos   diag.Pos
	own       []File
	shared    []sharedFile
	claims    []check.Claim
	sync      []syncClaim
	external  []External
	quotaUses []kube.QuotaUse
	policies  []plan.PolicyUse
	// imageRules are those that matched an image.
	imageRules []manifest.Image
	// helmRelease is "" unless the deployer is helm.
	helmRelease string
	// findings have not been through the fleet's levels and waivers.
	findings diag.List
	// acrossFleets are the findings that only a run over several fleets makes. They are never cached.
	acrossFleets diag.List
	secret       bool // a file may hold a secret
	// unstored goes in the cache once the tenant is known to be within the limits.
	unstored *cacheEntry
}

// sharedFile is a file outside the tenant's folder, which others may yield too.
type sharedFile struct {
	File
	digest digest
	claims []check.Claim
}

func (w *worker) outcomeOf(t *fleet.Tenant) *outcome {
	if t.Retired {
		return &outcome{findings: slices.Clone(t.Findings)}
	}
	key, cacheable := w.cacheKey(t)
	if cacheable {
		if o := w.recall(key); o != nil {
			return o
		}
	}
	r := w.renderTenant(t)
	r.findings = append(r.findings, w.checkTeamSettings(r)...)
	r.findings = append(r.findings, w.warnOfReplacedTags(r)...)
	r.findings = append(r.findings, w.checkUnusedValues(r)...)
	r.findings = append(r.findings, w.adaptHooksToArgoCD(r)...)
	known := r.secrets()
	o := w.conclude(r, known)
	if cacheable {
		w.remember(key, o, known)
	}
	w.keepFiles(o)
	return o
}

func (w *worker) conclude(r *rendering, known *secret.Values) *outcome {
	o := &outcome{findings: w.explain(r, known), secret: !known.IsEmpty() || slices.ContainsFunc(r.objects, hasPayload)}
	o.imageRules = r.matchedImageRules()
	if !r.complete {
		return o
	}
	o.policies = r.plan.PolicyUses
	own, findings := w.ownFiles(r)
	o.own, o.findings, o.helmRelease = own, append(o.findings, findings...), r.plan.HelmRelease
	size := 0
	for _, file := range o.own {
		size += len(file.Data)
	}
	share := func(folder string, objects []manifest.Object) {
		for _, object := range objects {
			file := w.fileOf(folder, "", object)
			size += len(file.Data)
			o.shared = append(o.shared, sharedFile{file, w.texts.digestOf(file.Data), check.Claims([]manifest.Object{object})})
		}
	}
	share(path.Join("_cluster", r.tenant.Cluster, w.fleet.Name), r.admin)
	w.shareSync(r, share)
	if limit.Size(size) > w.limits.Output {
		return &outcome{findings: append(o.findings, diag.New(diag.Limit, r.plan.Pos, "the tenant's output is more than %s", w.limits.Output).
			WithHint("keep bulk data out of manifests; %s", limit.HowToRaise("output")))}
	}
	o.findings = append(o.findings, r.checkFolderNames(o.shared)...)
	o.quotaUses, o.sync = r.quotaUses, r.syncClaims()
	o.path, o.pathPos, o.claims = r.plan.Path, r.plan.PathPos, check.Claims(r.own)
	for _, kind := range slices.Sorted(maps.Keys(r.plan.External)) {
		for _, name := range r.plan.External[kind] {
			o.external = append(o.external, External{kind, name})
		}
	}
	return o
}
