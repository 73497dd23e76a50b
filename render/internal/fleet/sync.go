package fleet

import (
	"net/url"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// ArgoCD is fleet.sync.argocd.
type ArgoCD struct {
	URL, Namespace, Project string
	Prune                   bool
	Pos                     diag.Pos
}

// Flux is fleet.sync.flux.
type Flux struct {
	URL, SecretRef, DecryptionSecret, ServiceAccount, Interval string
	Prune, Onboard                                             bool
	Pos                                                        diag.Pos
}

// fluxURL is what Flux's CRD takes. git's own user@host:path is not.
var fluxURL = regexp.MustCompile(`^(https?|ssh)://.`)

// readSync also refuses what the tools' CRDs would, which are not at hand.
func (s *Settings) readSync(sync *node.Node) (findings diag.List) {
	if argo := sync.Get("argocd"); argo != nil {
		s.ArgoCD = &ArgoCD{
			URL: argo.Get("url").Text(), Namespace: argo.Get("namespace").Text(), Project: argo.Get("project").Text(),
			Prune: argo.Get("prune").Bool(), Pos: argo.Pos,
		}
		findings = append(CheckNoPassword(argo.Get("url")), CheckObjectNames(argo.Get("project"))...)
	}
	if flux := sync.Get("flux"); flux != nil {
		s.Flux = &Flux{
			URL: flux.Get("url").Text(), SecretRef: flux.Get("secretRef").Text(), ServiceAccount: flux.Get("serviceAccount").Text(),
			Interval: flux.Get("interval").Text(), Prune: flux.Get("prune").Bool(), DecryptionSecret: flux.Get("decryptionSecret").Text(), Pos: flux.Pos,
			Onboard: flux.Get("onboard").Bool(),
		}
		findings = append(findings, CheckFluxURL(flux.Get("url"))...)
		findings = append(findings, CheckObjectNames(flux.Get("secretRef"), flux.Get("decryptionSecret"), flux.Get("serviceAccount"))...)
	}
	return findings
}

// CheckFluxURL refuses a repository's URL that Flux does not take, or that holds a password.
func CheckFluxURL(address *node.Node) (findings diag.List) {
	if address.Text() != "" && !fluxURL.MatchString(address.Text()) {
		findings = diag.List{diag.New(diag.Input, address.Pos, "Flux takes only a URL that starts with https://, http:// or ssh://").
			WithHint("write git@HOST:PATH as ssh://git@HOST/PATH")}
	}
	return append(findings, CheckNoPassword(address)...)
}

// CheckNoPassword refuses a repository's URL that holds a password.
func CheckNoPassword(address *node.Node) diag.List {
	parsed, err := url.Parse(strings.TrimSpace(address.Text()))
	if err != nil {
		return nil // user@host:path
	}
	if _, has := parsed.User.Password(); !has {
		return nil
	}
	return diag.List{diag.New(diag.Input, address.Pos, "the URL holds a password, which would be written to the output").
		WithHint("give the credentials to Argo CD as a repository, or to Flux by secretRef")}
}

// CheckObjectNames refuses the texts that cannot name a Kubernetes object.
func CheckObjectNames(names ...*node.Node) (findings diag.List) {
	for _, name := range names {
		if name.Text() != "" && validation.IsDNS1123Subdomain(name.Text()) != nil {
			findings = append(findings, diag.New(diag.Input, name.Pos, "%q cannot be the name of a Kubernetes object", name.Text()).
				WithHint("use lower-case letters, digits, hyphens and dots, as in %q", SuggestName(name.Text())))
		}
	}
	return findings
}
