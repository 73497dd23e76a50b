package compile

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/check"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
)

// checkAcross finds what the tenants of different fleets cannot all have. Each finding
// goes to one tenant's outcome, so that its fleet's levels, waivers and holds apply.
func checkAcross(members []*member) {
	type subject struct{ cluster, what string }
	first := map[subject]claimant{}
	for _, m := range members {
		for _, c := range m.claimants() {
			key := subject{c.cluster, c.What}
			if other, isTaken := first[key]; !isTaken {
				first[key] = c
			} else if other.member != m && (c.shared == nil || !bytes.Equal(c.shared, other.shared)) {
				collide(c, other)
			}
		}
	}
	checkFolders(members)
	for i, m := range members {
		m.checkQuotasWith(members[:i], false)
		m.checkQuotasWith(members[:i], true)
	}
}

// memberTenant is a tenant of one of several fleets.
type memberTenant struct {
	member *member
	index  int
}

func (t memberTenant) tenant() *fleet.Tenant { return t.member.tenants[t.index] }
func (t memberTenant) outcome() *outcome     { return t.member.outcomes[t.index] }
func (t memberTenant) isSelected() bool      { return t.index < t.member.selected }

func (t memberTenant) report(d diag.Diagnostic) {
	d.Tenants = []string{t.tenant().Name}
	t.outcome().acrossFleets = append(t.outcome().acrossFleets, d)
}

// toBlame chooses which of two tenants gets their finding: the first, unless the other is on
// hold, whose errors must block nobody. ok is false if that one is not selected.
func toBlame(first, second memberTenant) (blamed, other memberTenant, ok bool) {
	if second.tenant().Hold != "" || !first.isSelected() && first.tenant().Hold == "" {
		first, second = second, first
	}
	return first, second, first.isSelected()
}

type claimant struct {
	check.Claim
	memberTenant
	cluster string
	// shared is the content of a file in _cluster or _sync. Fleets may all have the same one.
	shared []byte
}

func (m *member) claimants() (all []claimant) {
	byName := map[string]memberTenant{}
	for i, t := range m.tenants {
		byName[t.Name] = memberTenant{m, i}
		claims := m.outcomes[i].claims
		if release := m.outcomes[i].helmRelease; release != "" {
			what := fmt.Sprintf("the Helm release %s in namespace %s", release, t.Namespace)
			claims = append(slices.Clip(claims), check.Claim{What: what, Pos: t.PosOf("helmRelease")})
		}
		for _, claim := range claims {
			all = append(all, claimant{claim, byName[t.Name], t.Cluster, nil})
		}
	}
	files, holders, _ := mergeShared(m.tenants, m.outcomes)
	for i, holder := range holders {
		var patched diag.Pos
		for _, sync := range m.outcomes[byName[holder.Tenant].index].sync {
			if sync.id == files[i].ID {
				holder.Cluster, patched = sync.cluster, sync.patched
			}
		}
		for _, claim := range holder.Claims {
			claim.Pos = cmp.Or(patched, claim.Pos)
			all = append(all, claimant{claim, byName[holder.Tenant], holder.Cluster, files[i].Data})
		}
	}
	return all
}

func collide(blamed, other claimant) {
	if chosen, _, ok := toBlame(blamed.memberTenant, other.memberTenant); !ok {
		return
	} else if chosen != blamed.memberTenant {
		blamed, other = other, blamed
	}
	d := diag.New(diag.Collision, blamed.Pos, "%s is also claimed by tenant %s of fleet %s", diag.Value(blamed.What), other.tenant().Name, other.member.Name()).
		WithHint("give each fleet a value of its own, or render it in only one")
	if blamed.shared != nil && other.shared != nil {
		d = diag.New(diag.Collision, blamed.Pos, "%s differs from the one that fleet %s renders", diag.Value(blamed.Kind+" "+blamed.Name), other.member.Name()).
			WithHint("make it the same in both, give each its own name, or render it in only one")
	}
	d.Subject, d.Kind, d.Name, d.Field = other.member.Name(), blamed.Kind, blamed.Name, blamed.Field
	if other.Pos.File != "" && path.Join(other.member.Dir, other.Pos.File) == path.Join(blamed.member.Dir, blamed.Pos.File) && blamed.shared == nil {
		d = d.WithHint("a shared layer gives this to every app; move it to the layers of one fleet")
	} else if other.Pos.File != "" {
		d = d.WithNoteAt(blamed.member.from(other.member.Loaded, other.Pos), "also claimed at")
	}
	blamed.report(d)
}

// checkQuotasWith reports the quotas that this fleet's tenants exceed together with those of earlier fleets.
// What they exceed only together with a tenant on hold is reported for that tenant.
func (m *member) checkQuotasWith(earlier []*member, withHeld bool) {
	var users []check.QuotaUser
	byName := map[string]memberTenant{}
	for _, of := range append([]*member{m}, earlier...) {
		for i, t := range of.tenants {
			if name := of.Name() + "/" + t.Name; t.Hold == "" || withHeld {
				users, byName[name] = append(users, check.QuotaUser{Tenant: name, Cluster: t.Cluster, Uses: of.outcomes[i].quotaUses}), memberTenant{of, i}
			}
		}
	}
	for _, d := range check.SharedQuotas(users) {
		spans := byName[d.Tenants[0]].member == m && byName[d.Tenants[len(d.Tenants)-1]].member != m
		mayBlame := func(name string) bool {
			return byName[name].isSelected() && withHeld == (byName[name].tenant().Hold != "")
		}
		if i := slices.IndexFunc(d.Tenants, mayBlame); spans && i >= 0 {
			blamed := byName[d.Tenants[i]]
			if blamed.member != m {
				d.Pos = blamed.member.from(m.Loaded, d.Pos)
			}
			blamed.report(d)
		}
	}
}
