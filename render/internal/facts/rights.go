package facts

import (
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/kube"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// levels are the values of the layer field "rights", weakest first.
var levels = []string{"edit", "admin", "cluster-admin"}

func allowsApply(rules []rbacv1.PolicyRule, group, resource string, names ...string) bool {
	covered, _ := validation.Covers(rules, []rbacv1.PolicyRule{
		{APIGroups: []string{group}, Resources: []string{resource}, ResourceNames: names, Verbs: []string{"create", "patch"}},
	})
	return covered
}

// level returns the nearest value of "rights".
func (r *Rights) level() string {
	switch {
	case allowsApply(r.Cluster, rbacv1.GroupName, "clusterrolebindings") && allowsApply(r.Cluster, "apiextensions.k8s.io", "customresourcedefinitions"):
		return "cluster-admin"
	case allowsApply(slices.Concat(r.Namespace, r.Cluster), rbacv1.GroupName, "rolebindings"):
		return "admin"
	}
	return "edit"
}

// Rights compares what a deployer may do with what its tenant states. The stated rights
// have already decided which objects are its own, and the findings are about those
// that it cannot apply after all.
func (f *Facts) Rights(server kube.Server, stated kube.Deployer, own, all []manifest.Object) (findings diag.List, disagreements []Disagreement) {
	rights, actual := f.probe.Rights, stated
	if rights != nil && (!rights.Incomplete || slices.Index(levels, rights.level()) > slices.Index(levels, stated.Rights)) {
		actual.Rights = rights.level()
	}
	if actual.Rights != stated.Rights {
		disagreements = append(disagreements, disagree("rights", f.probe.pos, "set rights: "+actual.Rights,
			"rights is %s, but the deployer has those of %s", stated.Rights, actual.Rights))
	}
	var denied []string
	roles := kube.RolesIn(all)
	for _, o := range own {
		reason, hint := server.Forbids(actual, o, roles), "set rights: "+actual.Rights
		if server.Forbids(stated, o, roles) != "" {
			hint = "put its CustomResourceDefinition in schema/crds/" // only the facts gave its scope
		}
		switch allowed, known := f.mayApply(server, o); {
		case allowed && o.Group() != rbacv1.GroupName: // a role may still grant too much
			reason = ""
		case known && !allowed && reason == "":
			kind := schema.GroupKind{Group: o.Group(), Kind: o.Kind()}.String()
			reason, hint = fmt.Sprintf("it has no right to write a %s", o.Kind()), fmt.Sprintf("add %s to deniedKinds", kind)
			denied = append(denied, kind)
		}
		if reason != "" {
			findings = append(findings, o.Diagnose(diag.NeedsClusterAdmin, nil, "%s is in the tenant's folder, but the deployer cannot apply it: %s", o.ID(), reason).
				WithHint("to move it to _cluster/, %s", hint))
		}
	}
	slices.Sort(denied)
	if denied = slices.Compact(denied); denied != nil {
		disagreements = append(disagreements, disagree("deniedKinds", f.probe.pos, "add to deniedKinds: "+strings.Join(denied, ", "),
			"the deployer may not write %s, which deniedKinds lacks", diag.Some(denied, len(denied))))
	}
	return findings, disagreements
}

// mayApply asks the probed rules about one object.
func (f *Facts) mayApply(server kube.Server, o manifest.Object) (allowed, known bool) {
	rights := f.probe.Rights
	resource, resolved := server.Resource(o)
	if rights == nil || !resolved {
		return false, false
	}
	namespaced, _ := server.CRDs.Namespaced(o.Group(), o.Kind())
	rules, isProbed := rights.Cluster, !namespaced
	if namespaced && o.Namespace() == f.tenant.Namespace {
		rules, isProbed = slices.Concat(rights.Namespace, rules), true
	}
	if allowsApply(rules, o.Group(), resource, o.Name()) {
		return true, true
	}
	// The rights to a new custom kind may come with its CRD.
	_, isInstalled := f.probe.APIs[o.APIVersion()]
	return false, isProbed && !rights.Incomplete && (isInstalled || len(f.probe.APIs) == 0)
}
