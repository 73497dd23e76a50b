package fleet

import "github.com/fleetgen/fleetgen/render/internal/diag"

// Deployer is the tool that applies a tenant's folder.
type Deployer string

// The deployers.
const (
	ByKubectl Deployer = "kubectl"
	ByHelm    Deployer = "helm"
	ByArgoCD  Deployer = "argocd"
	ByFlux    Deployer = "flux"
)

// DeployedBy reports whether a tool applies the tenant. If no layer names one,
// each tool in fleet.sync does, or else kubectl.
func (t *Tenant) DeployedBy(tool Deployer) bool {
	hasArgoCD, hasFlux := t.fleet.ArgoCD != nil, t.fleet.Flux != nil
	switch {
	case t.Deployer != "":
		return t.Deployer == tool
	case hasArgoCD || hasFlux:
		return tool == ByArgoCD && hasArgoCD || tool == ByFlux && hasFlux
	}
	return tool == ByKubectl
}

// Deployers names each tool that applies the tenant.
func (t *Tenant) Deployers() (tools []string) {
	if t.Deployer != "" {
		return []string{string(t.Deployer)}
	}
	for _, tool := range []Deployer{ByArgoCD, ByFlux, ByKubectl} {
		if t.DeployedBy(tool) {
			tools = append(tools, string(tool))
		}
	}
	return tools
}

func (t *Tenant) resolveDeployer(s Stack) {
	deployer, event := s.Merged("deployer"), s.Merged("hookEvent")
	t.Deployer, t.HookEvent = Deployer(deployer.Text()), event.Text()
	if t.Deployer == ByHelm && event != nil {
		t.Findings = append(t.Findings, diag.New(diag.Input, event.Pos, "hookEvent cannot be set for the deployer helm, which knows whether it installs or upgrades").
			WithNoteAt(deployer.Pos, "the deployer is set at").WithHint(`remove it, or write "hookEvent: null" where the deployer is set`))
	}
}

// checkTeamDeployer also covers a group that the team joins. The deployer decides
// whose rights apply the tenant, and the release decides what an upgrade deletes.
func (t *Tenant) checkTeamDeployer(s, granted Stack) (findings diag.List) {
	for _, field := range []string{"deployer", "helmRelease"} {
		at := s.origin(field)
		if at != nil && (t.Team.contains(at.Pos.File) || s.Merged(field).Text() != granted.Merged(field).Text()) {
			findings = append(findings, t.Team.refuse(at.Pos, "set %s", field).WithHint("have it set in a layer outside the team's folder"))
		}
	}
	return findings
}
