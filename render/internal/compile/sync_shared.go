package compile

import (
	"cmp"
	"crypto/sha256"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// syncClaim is one tenant's version of a sync object.
type syncClaim struct {
	id manifest.ID
	// cluster holds the object. It is "" for an Argo CD that may serve every cluster.
	cluster string
	// digest is zero if the tenant leaves the object out, and still refers to it.
	digest digest
	// patched is where a layer changes the object. It is zero if none does.
	patched diag.Pos
	origin  diag.Pos
}

func (r *rendering) syncClaims() (claims []syncClaim) {
	for _, o := range r.sync {
		claim := syncClaim{id: o.ID(), cluster: o.Cluster, origin: o.Origin}
		if o.Patch != nil {
			claim.patched = o.Patch.KeyPos
		}
		if !o.LeftOut {
			claim.digest = sha256.Sum256(o.YAML())
		}
		if !o.LeftOut || o.IsReferredTo {
			claims = append(claims, claim)
		}
	}
	return claims
}

func (c *codec) syncClaim(claim *syncClaim) {
	c.text(&claim.id.Group, &claim.id.Kind, &claim.id.Namespace, &claim.id.Name, &claim.cluster)
	c.digest(&claim.digest)
	c.pos(&claim.patched)
	c.pos(&claim.origin)
}

// syncHolder is a tenant with its sync objects.
type syncHolder struct {
	tenant, cluster string
	claims          []syncClaim
}

// syncCollisions reports each sync object that tenants share, but do not agree on.
func syncCollisions(holders []syncHolder) (findings diag.List) {
	type place struct {
		cluster string
		id      manifest.ID
	}
	type version struct {
		syncClaim
		tenant string
	}
	first := map[place]version{}
	for _, holder := range holders {
		for _, claim := range holder.claims {
			// Whichever Argo CD it is for, a cluster's folder has room for only one version.
			for _, at := range slices.Compact([]place{{holder.cluster, claim.id}, {claim.cluster, claim.id}}) {
				if earlier, found := first[at]; !found {
					first[at] = version{claim, holder.tenant}
				} else if earlier.digest != claim.digest {
					d := syncCollision(earlier.syncClaim, claim)
					d.Tenants = []string{earlier.tenant, holder.tenant}
					findings = append(findings, d)
					break
				}
			}
		}
	}
	return findings
}

var syncCollisionHints = map[string]string{
	fleet.AppProject: "give all of the team's tenants the same patch, with no placeholder that differs between them; " +
		"where their Applications differ in repository or namespace, list all in spec.sourceRepos and spec.sourceNamespaces",
	fleet.GitRepository: `give all tenants of the namespace the same patch, or give each a source of its own, with metadata: {name: "{tenant}"}`,
}

func syncCollision(a, b syncClaim) diag.Diagnostic {
	pos := cmp.Or(b.patched, a.patched, b.origin)
	d := diag.New(diag.Collision, pos, "%s in namespace %s differs between the tenants that share it", a.id, a.id.Namespace)
	if a.digest == (digest{}) || b.digest == (digest{}) {
		d = d.WithNote("one tenant leaves it out, and another writes it")
	}
	if other := a.patched; other.File != "" && other != pos {
		d = d.WithNoteAt(other, "also patched at")
	}
	d.Kind, d.Name, d.Subject = a.id.Kind, a.id.Name, a.id.Name
	return d.WithHint("%s", cmp.Or(syncCollisionHints[a.id.Kind], "give each tenant's a name of its own, with {tenant} in metadata.name"))
}
