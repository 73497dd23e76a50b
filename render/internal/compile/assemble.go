package compile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/check"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
)

// assemble puts the tenants' outcomes together, and checks them against each other.
func (c *compiler) assemble(tenants []*fleet.Tenant, outcomes []*outcome) *Result {
	result := &Result{Fleet: c.fleet.Name, Branch: c.fleet.Branch, Partial: c.Select.IsPartial(), Rules: c.fleet.Rules, CRDs: c.crds}
	result.Settings, result.source, result.factsOf = c.settingsOf, c.fsys, c.factsOf
	result.Loaded, result.Unreleased, result.Shared = c.fleet, c.fleet.Unreleased, c.fleet.Shared
	var findings, acrossFleets diag.List
	var holders []check.Holder
	var syncHolders []syncHolder
	var quotaUsers []check.QuotaUser
	for i, t := range tenants {
		o, owner := outcomes[i], []string{t.Name}
		result.Tenants = append(result.Tenants, TenantSummary{
			Name: t.Name, File: t.File, Cluster: t.Cluster, Namespace: t.Namespace, Path: o.path,
			Wave: t.Wave, Release: t.Release, Groups: t.Groups, Dirs: t.Dirs, Tags: t.Tags,
			External: o.external, RetiredElsewhere: t.RetiredElsewhere(),
			Deployer: t.Deployer, Tools: namedTools(t), HelmRelease: o.helmRelease,
			KubeVersion: t.KubeVersion, Retired: t.Retired, Hold: t.Hold, HoldPos: t.HoldPos, Failed: o.path == "" && !t.Retired,
		})
		for _, d := range o.findings {
			d.Tenants = owner
			findings = append(findings, d)
		}
		for _, file := range o.own {
			file.Tenants = owner
			result.Files = append(result.Files, file)
		}
		acrossFleets = append(acrossFleets, o.acrossFleets...)
		holders = append(holders, check.Holder{Tenant: t.Name, Cluster: t.Cluster, Claims: o.claims})
		syncHolders = append(syncHolders, syncHolder{tenant: t.Name, cluster: t.Cluster, claims: o.sync})
		quotaUsers = append(quotaUsers, check.QuotaUser{Tenant: t.Name, Cluster: t.Cluster, Uses: o.quotaUses})
	}
	result.ImageRules = imageRulesOf(outcomes)
	findings = dropOverridesUsedElsewhere(findings, result)
	shared, sharedHolders, clashes := mergeShared(tenants, outcomes)
	findings = append(findings, result.Scrub(slices.Concat(clashes, check.Collisions(append(holders, sharedHolders...)), overlappingFolders(tenants, outcomes),
		helmReleaseCollisions(result.Tenants), syncCollisions(syncHolders), check.SharedQuotas(quotaUsers), acrossFleets))...)
	if !result.Partial {
		findings = append(findings, c.strays(findings)...)
	}
	if !c.SkipFiles {
		result.Files = append(result.Files, shared...)
		slices.SortStableFunc(result.Files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
		// Two of one path have been reported as a collision, which may be waived.
		result.Files = slices.CompactFunc(result.Files, func(a, b File) bool { return a.Path == b.Path })
	}

	// Only a run that saw every object can tell that a policy or a waiver is unused.
	sawAll := c.isWholeFleet() && !slices.ContainsFunc(result.Tenants, func(t TenantSummary) bool { return t.Failed })
	if sawAll {
		findings = append(findings, c.unusedPolicies(tenants, outcomes)...)
	}
	findings, used := c.fleet.Rules.Apply(findings)
	if sawAll {
		findings = append(findings, unusedWaivers(c.fleet.Rules, used)...)
	}
	result.Diagnostics = findings.Merge()
	for i, d := range result.Diagnostics {
		result.Diagnostics[i] = c.atOwnLayer(d)
	}
	return result
}

// strays returns the fleet's findings that no tenant has reported as its own.
func (c *compiler) strays(reported diag.List) diag.List {
	return slices.DeleteFunc(slices.Clone(c.fleet.Findings), func(stray diag.Diagnostic) bool {
		return slices.ContainsFunc(reported, func(d diag.Diagnostic) bool {
			return d.Pos == stray.Pos && d.Reason == stray.Reason && d.Subject == stray.Subject
		})
	})
}

// atOwnLayer sends the user to a tenant's file for a setting that only that
// tenant lacks. Where many lack it, the schema's line stands for them all.
func (c *compiler) atOwnLayer(d diag.Diagnostic) diag.Diagnostic {
	if d.Code != diag.Config || len(d.Tenants) != 1 || strings.HasPrefix(d.File, "tenants/") {
		return d
	}
	d = d.WithNoteAt(d.WholeLine(), "required by")
	d.Pos = diag.Pos{File: c.fleet.Tenant(d.Tenants[0]).File, Line: 1}
	d.HideLine = true // the first line has nothing to show
	return d
}

func unusedWaivers(rules diag.Rules, used []bool) (findings diag.List) {
	for i, waiver := range rules.Waivers {
		// These two are found only against a previous output.
		if !used[i] && !waiver.Covers(diag.Removal) && !waiver.Covers(diag.ImmutableField) && waiver.Check != string(diag.UnusedWaiver) {
			findings = append(findings, diag.New(diag.UnusedWaiver, waiver.Pos, "the waiver of %s excuses nothing", waiver.Check).
				WithHint("remove it, or correct its tenant, kind or name"))
		}
	}
	findings, _ = rules.Apply(findings)
	return findings
}

// overlappingFolders refuses a folder that is or holds another tenant's, since
// applying it would apply both. Case is ignored, as some file systems do.
func overlappingFolders(tenants []*fleet.Tenant, outcomes []*outcome) (findings diag.List) {
	holder := make(map[string]int, len(tenants))
	for i, o := range slices.Backward(outcomes) {
		holder[strings.ToLower(o.path)] = i
	}
	for i, o := range outcomes {
		for folder := strings.ToLower(o.path); o.path != "" && folder != "."; folder = path.Dir(folder) {
			other, held := holder[folder]
			if !held || other == i {
				continue
			}
			d := diag.New(diag.Input, o.pathPos, "the output folder %s of %s is, or is inside, %s of %s", o.path, tenants[i].Name, outcomes[other].path, tenants[other].Name)
			d.Tenants, d.Subject = []string{tenants[i].Name, tenants[other].Name}, "overlap"
			findings = append(findings, d.WithHint("make app.path differ for every tenant, as with \\(tenant.name)"))
			break
		}
	}
	return findings
}
