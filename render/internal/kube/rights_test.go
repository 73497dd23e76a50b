package kube

import (
	"strings"
	"testing"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

func TestForbids(t *testing.T) {
	const rbac = "rbac.authorization.k8s.io/v1"
	role := func(rule string) string { return named(rbac, "Role", "rules: [{"+rule+"}]") }
	binding := func(kind, name string) string {
		return named(rbac, "RoleBinding", "roleRef: {kind: "+kind+", name: "+name+"}")
	}
	nodeReader := role("apiGroups: [''], resources: [nodes], verbs: [get]")
	server, all := withDatabases(t), []manifest.Object{parse(t, nodeReader)}
	for _, c := range []struct{ rights, denied, object, want string }{
		{"edit", "", webDeployment("", "", ""), ""},
		{"edit", "", named("example.com/v1", "Database", ""), ""},
		{"edit", "Database.example.com", named("example.com/v1", "Database", ""), "deniedKinds"},
		{"edit", "", role(""), "the edit role may not write roles"},
		{"admin", "", named("v1", "ResourceQuota", ""), "may not write resourcequotas"},
		{"admin", "", named("events.k8s.io/v1", "Event", ""), "may not write events"},
		{"admin", "", named("v1", "Namespace", ""), "cluster-scoped"},
		{"admin", "", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: other}}", "another namespace"},
		{"admin", "", role("apiGroups: [''], resources: [pods], verbs: [get]"), ""},
		{"admin", "", role("apiGroups: [''], resources: [pods], verbs: ['*']"), "does not hold: * pods"},
		{"admin", "", role("apiGroups: [example.com], resources: [databases], verbs: [get, patch]"), ""},
		{"admin", "Database", role("apiGroups: [example.com], resources: [databases], verbs: [get]"), "get databases.example.com"},
		{"admin", "", role("resources: [pods], verbs: 1"), ""},
		{"admin", "", binding("Role", "web"), "its Role web grants what the admin role does not hold: get nodes"},
		{"admin", "", binding("ClusterRole", "view"), ""},
		{"admin", "", binding("ClusterRole", "cluster-admin"), "does not hold"},
		{"admin", "", binding("ClusterRole", "installed-by-others"), ""},
		{"cluster-admin", "", nodeReader, ""},
	} {
		got := server.Forbids(Deployer{Rights: c.rights, Namespace: "shop", DeniedKinds: strings.Fields(c.denied)}, parse(t, c.object), RolesIn(all))
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s applies %s: got %q, want %q", c.rights, c.object, got, c.want)
		}
	}
}

func TestPodSecurity(t *testing.T) {
	const hardened = "securityContext: {allowPrivilegeEscalation: false, runAsNonRoot: true, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}"
	const pod = "{containers: [{name: a, image: a}, {name: b, image: b, securityContext: {privileged: true}}]}"
	probeHost := webDeployment("", "", "livenessProbe: {httpGet: {host: other, port: 80}}")
	for _, c := range []struct {
		minor         int
		level, object string
		want          []string
	}{
		{34, "privileged", named("v1", "Pod", "spec: "+pod), nil},
		{34, "baseline", named("v1", "Pod", "spec: "+pod), []string{`pod-security spec.containers[1]: the baseline level forbids privileged: container "b"`}},
		{34, "baseline", named("batch/v1", "CronJob", "spec: {jobTemplate: {spec: {template: {spec: "+pod+"}}}}"), []string{"spec.jobTemplate.spec.template.spec.containers[1]"}},
		{34, "baseline", webDeployment("", "hostNetwork: true, volumes: [{name: a, hostPath: {path: /}}]", ""), []string{"spec.hostNetwork:", "spec.volumes[0]:"}},
		{34, "restricted", webDeployment("", "", ""), []string{"allowPrivilegeEscalation", "capabilities", "runAsNonRoot", "seccompProfile"}},
		{34, "restricted", webDeployment("", "volumes: [{name: defaulted}]", hardened), nil},
		{33, "baseline", probeHost, nil},
		{34, "baseline", probeHost, []string{"probe or lifecycle host"}},
	} {
		expect(t, serverAt(c.minor).PodSecurity(c.level, parse(t, c.object)), c.want...)
	}
}
