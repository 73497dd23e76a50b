package fleet

import (
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
)

// checkTeamRights refuses whatever loosens the limits that layers outside the team's
// folder set, whether the team does so in its own layers or by joining a group.
func (t *Tenant) checkTeamRights(s Stack) (findings diag.List) {
	team := t.Team
	outside, groups, _ := t.fleet.withGroups(slices.DeleteFunc(slices.Clone(t.chain), func(l *layer) bool { return team.contains(l.file) }))
	granted := stackOf(outside)
	for _, group := range groups {
		if !slices.Contains(t.Groups, group) {
			findings = append(findings, team.refuse(t.posOf(s.lastNull("groups")), "leave group %s", group))
		}
	}
	findings = slices.Concat(findings, t.checkTeamNulls(granted), t.checkTeamHold(s), t.checkTeamDeployer(s, granted), t.checkTeamSync(s, granted))
	looser := func(order []string, got, given string) bool {
		return slices.Index(order, got) > slices.Index(order, given)
	}
	if looser([]string{"edit", "admin", "cluster-admin"}, t.Rights, granted.Rights()) {
		findings = append(findings, team.refuse(t.posOf(s.origin("rights")), "raise rights from %s to %s", granted.Rights(), t.Rights))
	}
	if looser([]string{"restricted", "baseline", "privileged"}, t.PodSecurity, granted.PodSecurity()) {
		findings = append(findings, team.refuse(t.posOf(s.origin("podSecurity")), "lower podSecurity from %s to %s", granted.PodSecurity(), t.PodSecurity))
	}
	for _, kind := range granted.Merged("deniedKinds").Texts() {
		if !slices.Contains(t.DeniedKinds, kind) {
			findings = append(findings, team.refuse(t.posOf(s.origin("deniedKinds")), "take %s off deniedKinds", kind))
		}
	}
	return findings
}

// checkTeamNulls keeps what other layers add, such as a NetworkPolicy, in place.
func (t *Tenant) checkTeamNulls(granted Stack) (findings diag.List) {
	for _, block := range t.teamBlocks() {
		for _, field := range []string{"patches", "objects", "external", "secrets"} {
			if n := block.Get(field); n.IsNull() && granted.Merged(field) != nil {
				findings = append(findings, t.Team.refuse(n.Pos, "remove the %s that other layers set", strings.Replace(field, "external", "external objects", 1)))
			}
		}
		for _, field := range []string{"objects", "external"} {
			for _, name := range granted.Merged(field).Keys() {
				if n := block.Get(field, name); n.IsNull() {
					findings = append(findings, t.Team.refuse(n.Pos, "remove %s.%s, which another layer sets", field, name))
				}
			}
		}
	}
	return findings
}
