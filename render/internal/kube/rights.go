package kube

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-helpers/auth/rbac/validation"
	"k8s.io/kubernetes/plugin/pkg/auth/authorizer/rbac/bootstrappolicy"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/memo"
)

// Deployer is who applies a tenant's objects.
type Deployer struct {
	// Rights is "cluster-admin", or the role held in Namespace: "admin" or "edit".
	Rights, Namespace string
	// DeniedKinds are named as "Kind" or "Kind.group".
	DeniedKinds []string
}

func (d Deployer) denies(kind schema.GroupKind) bool {
	return slices.ContainsFunc(d.DeniedKinds, func(denied string) bool {
		return strings.EqualFold(denied, kind.Kind) || strings.EqualFold(denied, kind.String())
	})
}

// Roles are a tenant's Roles and ClusterRoles, by name.
type Roles map[string][]manifest.Object

// RolesIn returns the roles among some objects.
func RolesIn(objects []manifest.Object) Roles {
	roles := Roles{}
	for _, o := range objects {
		if o.Is(rbacv1.GroupName, "Role") || o.Is(rbacv1.GroupName, "ClusterRole") {
			roles[o.Name()] = append(roles[o.Name()], o)
		}
	}
	return roles
}

// Forbids says why the deployer may not apply an object, or returns "". A binding's
// role is looked for among rendered.
func (s Server) Forbids(d Deployer, o manifest.Object, rendered Roles) (reason string) {
	kind := schema.GroupKind{Group: o.Group(), Kind: o.Kind()}
	d.Rights = cmp.Or(d.Rights, "admin")
	namespaced, known := s.CRDs.Namespaced(kind.Group, kind.Kind)
	switch {
	case d.denies(kind):
		return fmt.Sprintf("%s is in deniedKinds", kind.Kind)
	case d.Rights == "cluster-admin":
		return ""
	case known && !namespaced:
		return fmt.Sprintf("%s is cluster-scoped", kind.Kind)
	case o.Namespace() != "" && o.Namespace() != d.Namespace:
		return fmt.Sprintf("it is in another namespace, %s", o.Namespace())
	}
	apis := apisOf()[kind]
	if len(apis) == 0 {
		return ""
	}
	roles := builtInRoles(s.Version.Minor)
	if !allows(roles[d.Rights], apis[0], "create") || !allows(roles[d.Rights], apis[0], "patch") {
		return fmt.Sprintf("the %s role may not write %s", d.Rights, apis[0].resource)
	}
	switch {
	case o.Is(rbacv1.GroupName, "Role"):
		return s.escalation(d, "it", rulesOf(o))
	case o.Is(rbacv1.GroupName, "RoleBinding"):
		return s.forbidsBinding(d, o, rendered)
	}
	return ""
}

// NotGranted returns the built-in kinds, among some objects, that some bindings give no right to apply.
// It returns none if a role is out of sight.
func (s Server) NotGranted(bindings []manifest.Object, rendered Roles, objects []manifest.Object) (kinds []string) {
	var held []rbacv1.PolicyRule
	for _, binding := range bindings {
		kind, name := manifest.String(binding.Data, "roleRef", "kind"), manifest.String(binding.Data, "roleRef", "name")
		rules, isBuiltIn := builtInRoles(s.Version.Minor)[name]
		if i := slices.IndexFunc(rendered[name], func(role manifest.Object) bool { return role.Kind() == kind && role.Data["aggregationRule"] == nil }); i >= 0 {
			rules = rulesOf(rendered[name][i])
		} else if !isBuiltIn || kind != "ClusterRole" {
			return nil
		}
		held = append(held, rules...)
	}
	for _, o := range objects {
		apis := apisOf()[schema.GroupKind{Group: o.Group(), Kind: o.Kind()}]
		if len(apis) == 0 || slices.Contains(kinds, o.Kind()) {
			continue
		}
		apply := rbacv1.PolicyRule{APIGroups: []string{apis[0].group}, Resources: []string{apis[0].resource}, ResourceNames: []string{o.Name()}, Verbs: []string{"create", "patch"}}
		if covered, _ := validation.Covers(held, []rbacv1.PolicyRule{apply}); !covered {
			kinds = append(kinds, o.Kind())
		}
	}
	return kinds
}

func allows(rules []rbacv1.PolicyRule, a api, verb string) bool {
	return slices.ContainsFunc(rules, func(rule rbacv1.PolicyRule) bool {
		return slices.Contains(rule.Resources, a.resource) && slices.Contains(rule.APIGroups, a.group) && slices.Contains(rule.Verbs, verb)
	})
}

func (s Server) forbidsBinding(d Deployer, binding manifest.Object, rendered Roles) string {
	kind, name := manifest.String(binding.Data, "roleRef", "kind"), manifest.String(binding.Data, "roleRef", "name")
	role := fmt.Sprintf("its %s %s", kind, name)
	for _, o := range rendered[name] {
		if o.Kind() == kind && (kind != "Role" || cmp.Or(o.Namespace(), d.Namespace) == d.Namespace) {
			if o.Data["aggregationRule"] != nil {
				return role + " gathers its rules from other roles, which the deployer may not hold"
			}
			return s.escalation(d, role, rulesOf(o))
		}
	}
	if rules, ok := builtInRoles(s.Version.Minor)[name]; ok && kind == "ClusterRole" {
		return s.escalation(d, role, rules)
	}
	return "" // a role that is already in the cluster is out of sight
}

// escalation applies the rule that nobody may grant a right that they lack.
func (s Server) escalation(d Deployer, subject string, granted []rbacv1.PolicyRule) string {
	var rights []string
	for _, rule := range s.lacking(d.Rights, granted) { // each has one verb, and one resource or URL
		if len(rule.Resources) == 0 {
			rights = append(rights, rule.Verbs[0]+" "+strings.Join(rule.NonResourceURLs, ""))
		} else if resource := (schema.GroupResource{Group: rule.APIGroups[0], Resource: rule.Resources[0]}); !s.holdsCustom(d, resource, rule.Verbs[0]) {
			rights = append(rights, rule.Verbs[0]+" "+resource.String())
		}
	}
	if len(rights) == 0 {
		return ""
	}
	slices.Sort(rights)
	return fmt.Sprintf("%s grants what the %s role does not hold: %s", subject, d.Rights, diag.Some(slices.Compact(rights), 3))
}

type grant struct {
	minor         int
	rights, rules string
}

// lacking returns the granted rules that a built-in role does not cover. Most tenants grant the same.
func (s Server) lacking(rights string, granted []rbacv1.PolicyRule) []rbacv1.PolicyRule {
	compare := func() []rbacv1.PolicyRule {
		roles := builtInRoles(s.Version.Minor)
		held := slices.Concat(roles[rights], roles["system:basic-user"], roles["system:discovery"], roles["system:public-info-viewer"])
		_, lacking := validation.Covers(held, granted)
		return lacking
	}
	if s.Cache == nil {
		return compare()
	}
	rules, _ := json.Marshal(granted) // only lists of strings
	return s.Cache.grants.Get(grant{s.Version.Minor, rights, string(rules)}, compare)
}

// holdsCustom takes the deployer to have the ordinary verbs on the namespaced
// custom kinds that it may apply.
func (s Server) holdsCustom(d Deployer, resource schema.GroupResource, verb string) bool {
	if !slices.Contains(bootstrappolicy.ReadWrite, verb) {
		return false
	}
	for kind, definition := range s.CRDs.all() {
		if kind.Group == resource.Group && manifest.String(definition.Data, "spec", "names", "plural") == resource.Resource {
			return definition.namespaced() && !d.denies(kind)
		}
	}
	return false
}

func rulesOf(role manifest.Object) []rbacv1.PolicyRule {
	var rules []rbacv1.PolicyRule
	d := decoder{minor: newestMinor} // Create reports what is malformed
	d.decode(role.Data["rules"], reflect.ValueOf(&rules).Elem())
	return rules
}

// rolesByMinor is a table of the library's own roles, the same for every run.
var rolesByMinor memo.Map[int, map[string][]rbacv1.PolicyRule]

// builtInRoles returns the rules of each ClusterRole that a server starts with.
func builtInRoles(minor int) map[string][]rbacv1.PolicyRule {
	return rolesByMinor.Get(minor, func() map[string][]rbacv1.PolicyRule { return readBuiltInRoles(minor) })
}

func readBuiltInRoles(minor int) map[string][]rbacv1.PolicyRule {
	roles := map[string][]rbacv1.PolicyRule{}
	emulate(minor, func() {
		for _, role := range append(bootstrappolicy.ClusterRoles(), bootstrappolicy.ControllerRoles()...) {
			roles[role.Name] = role.Rules
		}
	})
	// A controller does this aggregation in a cluster.
	for _, part := range []string{"system:aggregate-to-view", "system:aggregate-to-edit"} {
		roles[part] = rulesAsOf(minor, roles[part])
	}
	roles["view"] = roles["system:aggregate-to-view"]
	roles["edit"] = slices.Concat(roles["view"], roles["system:aggregate-to-edit"])
	roles["admin"] = slices.Concat(roles["edit"], roles["system:aggregate-to-admin"])
	return roles
}
