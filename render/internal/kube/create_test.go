package kube

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

func TestCreate(t *testing.T) {
	for _, c := range []struct {
		name, object string
		want         []string
	}{
		{"headless service", named("v1", "Service", "spec: {clusterIP: None}"), nil},
		{"fractional cpu", webDeployment("", "", "resources: {limits: {cpu: 0.5}}"), nil},
		{"role name with a colon", "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: 'app:reader', annotations: null}}", nil},
		{"namespace on a cluster-scoped kind", "{apiVersion: v1, kind: Namespace, metadata: {name: a, namespace: b}}", nil},
		{"IPv6 service", named("v1", "Service", "spec: {ipFamilies: [IPv6], ports: [{port: 80}]}"), nil},
		{"every problem in one run", webDeployment("replicas: '3', pausd: true", "", "ports: [{containerPort: 0}]"), []string{
			`spec.pausd: unknown field "pausd" (did you mean "paused"?)`,
			`spec.replicas: replicas must be a whole number, but is "3" (remove the quotes)`,
			"ports[0].containerPort: containerPort is required",
		}},
		{"indented too little", webDeployment("containers: []", "image: web", ""), []string{"it belongs under template.spec", "it belongs under containers or"}},
		{"indented too much", webDeployment("", "", "volumes: []"), []string{"it belongs beside containers"}},
		{"number out of range", webDeployment("replicas: 2147483648", "", ""), []string{"fits in 32 bits"}},
		{"endless quantity", webDeployment("", "", "resources: {limits: {cpu: '1e999999999'}}"), []string{"must be a quantity"}},
		{"generated name", "{apiVersion: v1, kind: ConfigMap, metadata: {generateName: a-}}", []string{"api-invalid metadata.name: name is required: an object with only generateName"}},
		{"bad namespace", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: A}}", []string{"api-invalid metadata.namespace"}},
		{"copied from a cluster", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, resourceVersion: '7'}}", []string{"api-warning metadata.resourceVersion"}},
		{"not stored", named("authentication.k8s.io/v1", "TokenReview", "spec: {token: a}"), []string{"cannot be applied"}},
		{"node port", named("v1", "Service", "spec: {type: NodePort, ports: [{port: 80, nodePort: 80}]}"), []string{"spec.ports[0].nodePort: nodePort 80 is invalid: the range of valid ports is 30000-32767"}},
		{"pod priority", named("v1", "Pod", "spec: {priority: 5, containers: [{name: a, image: a}]}"), []string{"spec.priority: priority is forbidden"}},
		{"pod security label", "{apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {pod-security.kubernetes.io/enforce: strict}}}", []string{"api-invalid metadata.labels[pod-security.kubernetes.io/enforce]"}},
		{"over 1 MiB", named("v1", "ConfigMap", "data: {a: "+strings.Repeat("x", 1<<20+1)+"}"), []string{"api-invalid : the object is too long"}},
		{"deprecated API", named("v1", "Endpoints", ""), []string{"api-warning apiVersion: v1 Endpoints is deprecated"}},
		{"server's warning", webDeployment("", "", "env: [{name: A}, {name: A}]"), []string{"api-warning spec.template.spec.containers[0].env[1]"}},
	} {
		t.Run(c.name, func(t *testing.T) { expect(t, serverAt(34).Create(parse(t, c.object)), c.want...) })
	}
}

func TestGeneratedNames(t *testing.T) {
	server := Server{Version: Version{Minor: 34}, GeneratesNames: true}
	prefixed := func(kind string, length int) manifest.Object {
		return parse(t, fmt.Sprintf("{apiVersion: batch/v1, kind: %s, metadata: {generateName: %s}}", kind, strings.Repeat("a", length)))
	}
	job := manifest.Fields(parse(t, named("batch/v1", "Job", "spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}")).Data, "spec")
	cron := manifest.Map{"schedule": "@daily", "jobTemplate": manifest.Map{"spec": job}}
	const warned = "api-warning metadata.generateName"
	expect(t, server.Create(prefixed("Job", 70).With(job, "spec")), warned)
	expect(t, server.Create(prefixed("CronJob", 47).With(cron, "spec")), warned)
	expect(t, server.Create(prefixed("CronJob", 48).With(cron, "spec")), "no more than 52 characters", warned)
}

func TestSecretValuesStayOutOfFindings(t *testing.T) {
	for _, fields := range []string{
		"data: {a: 'QQQ!'}", "data: QQQ", "data: [QQQ]", "stringData: {a: 777}", "stringData: {a: [QQQ]}", "stringData: {'a/b': QQQ}",
		"type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: QQQ}", "immutable: true, stringData: {a: QQQ}",
	} {
		before := parse(t, named("v1", "Secret", "immutable: true, stringData: {a: QQQ2}"))
		after := parse(t, named("v1", "Secret", fields))
		findings := append(serverAt(34).Create(after), serverAt(34).Update(before, after)...)
		if text := fmt.Sprintf("%+v", []diag.Diagnostic(findings)); !findings.HasErrors() || strings.ContainsAny(text+findings.Error(), "Q7") {
			t.Errorf("%s: %s", fields, findings.Error())
		}
	}
}

// The memo and the process-wide gates must not carry one answer over to another question.
func TestVersionsSideBySide(t *testing.T) {
	service := parse(t, "{apiVersion: v1, kind: Service, metadata: {name: 1st}, spec: {ports: [{port: 80}]}}")
	var group sync.WaitGroup
	for i := range 200 {
		group.Go(func() {
			minor := 33 + i%5
			o := service.With(fmt.Sprint(i/10), "metadata", "labels", "round")
			if refused, want := serverAt(minor).Create(o).HasErrors(), minor < 36; refused != want {
				t.Errorf("a Service name that starts with a digit in 1.%d: refused is %t", minor, refused)
			}
		})
	}
	group.Wait()
}

func TestEventDependsOnItsNamespace(t *testing.T) {
	event := parse(t, named("v1", "Event", "involvedObject: {namespace: a}"))
	expect(t, serverAt(34).Create(event.With("a", "metadata", "namespace")))
	expect(t, serverAt(34).Create(event.With("b", "metadata", "namespace")), "involvedObject.namespace")
}

func TestObjectsAreNotChanged(t *testing.T) {
	server := withDatabases(t)
	pairs := [][2]manifest.Object{{database(t, "engine: a"), database(t, "engine: b, typo: 1")}}
	for _, c := range readRecorded(t, "updates") {
		pairs = append(pairs, [2]manifest.Object{c.object(t), c.changed(t)})
	}
	for _, pair := range pairs {
		before, after := pair[0], pair[1].With("unseen", "metadata", "labels", "memo")
		want := digestOf([]any{before.Data, after.Data})
		if _ = server.Apply(before, after); digestOf([]any{before.Data, after.Data}) != want {
			t.Errorf("%s was changed", after.ID())
		}
	}
}

func fiveObjects(b *testing.B) []manifest.Object {
	return []manifest.Object{
		parse(b, webDeployment("replicas: 2", "serviceAccountName: web, volumes: [{name: conf, configMap: {name: web}}]", `
    ports: [{name: http, containerPort: 8080}], env: [{name: MODE, value: fast}], volumeMounts: [{name: conf, mountPath: /etc/web}],
    resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {memory: 1Gi}},
    livenessProbe: {httpGet: {path: /, port: http}}, readinessProbe: {httpGet: {path: /, port: http}}`)),
		parse(b, named("v1", "Service", "spec: {selector: {app: web}, ports: [{name: http, port: 80, targetPort: http}]}")),
		parse(b, named("v1", "ServiceAccount", "")),
		parse(b, named("v1", "ConfigMap", "data: {app.ini: a=1}")),
		parse(b, named("networking.k8s.io/v1", "Ingress",
			"spec: {rules: [{host: a.example.com, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}")),
	}
}

// BenchmarkTenant gives the cost for five objects, which differ from other
// tenants' in a label or only in the namespace.
func BenchmarkTenant(b *testing.B) {
	server, objects, serial := serverAt(34), fiveObjects(b), 0
	run := func(name string, check func(before, after manifest.Object) diag.List, path ...string) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				serial++
				for _, o := range objects {
					if findings := check(o, o.With(fmt.Sprint("t", serial), path...)); len(findings) > 0 {
						b.Fatal(findings)
					}
				}
			}
		})
	}
	create := func(_, o manifest.Object) diag.List {
		if reason := server.Forbids(Deployer{Rights: "edit", Namespace: o.Namespace()}, o, RolesIn(objects)); reason != "" {
			b.Fatal(reason)
		}
		return append(server.Create(o), server.PodSecurity("baseline", o)...)
	}
	run("distinct", create, "metadata", "labels", "tenant")
	run("alike", create, "metadata", "namespace")
	run("update", server.Update, "metadata", "labels", "tenant")
}
