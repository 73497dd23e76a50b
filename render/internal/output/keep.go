package output

import (
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// keepCommands take an object away from a deployer. Each has a verb and an argument for kubectl.
var keepCommands = []struct {
	tool                 fleet.Deployer
	name, verb, argument string
}{
	{fleet.ByKubectl, "deploy.sh", "label", "applyset.kubernetes.io/part-of-"},
	{fleet.ByHelm, "Helm", "annotate", manifest.ResourcePolicy + "=keep"},
	{fleet.ByArgoCD, "Argo CD", "annotate", manifest.ArgoSyncOptions + "=Prune=false"},
	{fleet.ByFlux, "Flux", "annotate", manifest.FluxPrune + "=disabled --field-manager=flux-client-side-apply"},
}

// prunes reports whether a deployer deletes an object that it has applied, once that leaves its folder.
func prunes(tool fleet.Deployer, o manifest.Object) bool {
	switch tool {
	case fleet.ByHelm:
		return !o.IsMarkedToKeep() && !o.IsHook() && !o.IsCRD()
	case fleet.ByArgoCD:
		return !o.IsKeptByArgoCD()
	case fleet.ByFlux:
		return o.Annotation(manifest.FluxPrune) != "disabled"
	}
	return true
}

// becomesExternal reports whether a tenant still expects an object that leaves
// the output, in the same place.
func (c *comparison) becomesExternal(entry Entry) bool {
	return slices.ContainsFunc(entry.Tenants, func(name string) bool {
		was, now := c.previous.index.tenants[name], c.tenants[name]
		return now != nil && was.Cluster == now.Cluster && was.Namespace == now.Namespace &&
			slices.Contains(now.External, compile.External{Kind: entry.ID.Kind, Name: entry.ID.Name})
	})
}

// movesToAdministrator finds the objects that go from a tenant's folder to _cluster/, and that
// its deployer must not prune: those with data, and the account that Flux acts as.
func (c *comparison) movesToAdministrator() (findings diag.List) {
	ofAdministrator := map[placement]bool{}
	for _, entry := range c.plan.next.entries {
		if strings.HasPrefix(entry.Path, clusterFolder+"/") {
			ofAdministrator[c.plan.next.place(entry)] = true
		}
	}
	for _, entry := range c.plan.dropped {
		tenant := c.tenants[entry.Tenants[0]]
		if tenant == nil || tenant.Retired || entry.unfinished || isOutsideTenants(entry.Path) || !ofAdministrator[c.previous.index.place(entry)] {
			continue
		}
		if entry.ID.Contents() == "" && !c.isOnboarded(tenant, entry.ID) {
			continue
		}
		published, _ := manifest.ParseFile(c.old[entry.Path], entry.Path) // a damaged file has no mark
		if slices.ContainsFunc(tenant.Tools, func(tool fleet.Deployer) bool { return prunes(tool, published) }) {
			findings = append(findings, c.needsKeeping(entry, "%s moves from the tenant's folder to _cluster/, so a prune would delete it"))
		}
	}
	return findings
}

func (c *comparison) isOnboarded(tenant *compile.TenantSummary, id manifest.ID) bool {
	isAboutRights := id.Group == rbacv1.GroupName || id.Group == "" && id.Kind == rbacv1.ServiceAccountKind
	return isAboutRights && slices.Contains(tenant.Tools, fleet.ByFlux) && c.result.Loaded.Flux != nil && c.result.Loaded.Flux.Onboard
}

// needsKeeping reports an object that leaves its deployer, and says how to keep it in the cluster.
func (c *comparison) needsKeeping(entry Entry, format string) diag.Diagnostic {
	var tools []fleet.Deployer
	if tenant := c.tenants[entry.Tenants[0]]; tenant != nil { // a partial run may have left it out
		tools = tenant.Tools
	}
	hint := []string{"first keep it in each cluster, then waive removal or render with --allow-removal:"}
	for _, keep := range keepCommands {
		if slices.Contains(tools, keep.tool) || len(tools) == 0 && keep.tool != fleet.ByHelm {
			object := strings.ToLower(entry.ID.Kind) + "/" + entry.ID.Name
			hint = append(hint, fmt.Sprintf("with %-10s kubectl %s -n NAMESPACE %s %s", keep.name+":", keep.verb, object, keep.argument))
		}
	}
	d := diag.New(diag.Removal, diag.Pos{}, format, entry.ID).WithHint("%s", strings.Join(hint, "\n"))
	d.Tenants, d.Kind, d.Name = entry.Tenants, entry.ID.Kind, entry.ID.Name
	d.Subject = fmt.Sprint(generalName(entry.ID.Name, entry.Tenants[0]), tools)
	return d
}
