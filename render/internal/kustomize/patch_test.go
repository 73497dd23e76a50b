package kustomize

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

const shop = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: acme, labels: {app: web, tier: front}, annotations: {owner: sales}}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%}}
  template:
    metadata: {labels: {app: web}}
    spec:
      initContainers: [{name: wait, image: "busybox@sha256:abc"}]
      containers:
      - name: web
        image: registry.example.com:5000/shop:1.0
        args: [--port, "8080"]
        env: [{name: A, value: "1"}, {name: B, value: "no"}, {name: C, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
        ports: [{name: http, containerPort: 8080, protocol: TCP}, {name: dns, containerPort: 53, protocol: UDP}]
        resources: {limits: {cpu: 0.5, memory: 1Gi}}
        readinessProbe: {httpGet: {path: /, port: http}}
        volumeMounts: [{name: config, mountPath: /etc/web}]
      - {name: proxy, image: nginx}
      volumes: [{name: config, configMap: {name: web, defaultMode: 288}}, {name: tmp, emptyDir: {}}, {name: oci, image: {reference: "nginx:1"}}]
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: acme, labels: {app: web}, finalizers: [a, b]}
spec: {selector: {app: web}, ports: [{name: http, port: 80, targetPort: http}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web-config, namespace: acme}
data: {country: "NO", mode: "0440", day: "2024-01-02", text: "a\n---\nb \n"}
---
apiVersion: example.com/v1
kind: Worker
metadata: {name: mail, namespace: acme, labels: {tier: back}}
spec: {pod: {containers: [{name: mail, image: "nginx:2"}, {name: other, image: nginx-exporter}]}, size: 1}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: web}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
`

var layer = diag.Pos{File: "tenants/acme.yaml", Line: 4}

func parse(t testing.TB, text string) []manifest.Object {
	t.Helper()
	objects, findings := manifest.Parse([]byte(text), diag.Pos{File: "schema/shop.yaml", Line: 1})
	if len(findings) > 0 {
		t.Fatal(findings)
	}
	return objects
}

func byID(objects []manifest.Object) map[manifest.ID]string {
	texts := map[manifest.ID]string{}
	for _, o := range objects {
		texts[o.ID()] = string(o.YAML())
	}
	return texts
}

const webPatch = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: %s}"

func TestPatchKeepsAllElse(t *testing.T) {
	const odd = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: acme, creationTimestamp: null}, spec: {
  big: 9007199254740993, day: "2024-01-02", none: null, replicas: %d,
  template: {spec: {containers: [{name: web, env: [{name: A, value: "no"}, {name: A, value: "0440"}], image: %s}]}}}}`
	for _, patch := range []manifest.Patch{
		{Text: fmt.Sprintf(webPatch, "{replicas: 3, template: {spec: {containers: [{name: web, image: b}]}}}")},
		{Text: "[{op: replace, path: /spec/replicas, value: 3}, {op: add, path: /spec/template/spec/containers/0/image, value: b}]", Target: &manifest.Target{Name: "web"}},
	} {
		patch.Pos = layer
		before := parse(t, fmt.Sprintf(odd, 1, "a")+"\n---\n"+settings)
		after, findings := testPatcher.Patch(before, []manifest.Patch{patch})
		if diff := cmp.Diff(parse(t, fmt.Sprintf(odd, 3, "b"))[0].Data, after[0].Data); diff != "" || len(findings) > 0 {
			t.Errorf("%s%v", diff, findings)
		}
		if after[0].OriginOf(fieldpath.Parse("spec.replicas")) != layer || after[0].OriginOf(fieldpath.Parse("spec.big")) == layer || after[1].Before != nil {
			t.Error("the patch is not the origin of just what it changed")
		}
	}
}

func TestNullRemovesLabelsWithATargetToo(t *testing.T) {
	patch := manifest.Patch{Text: "metadata: {labels: {tier: null}, annotations: {owner: null}}", Target: &manifest.Target{Kind: "Deployment"}}
	after, findings := testPatcher.Patch(parse(t, shop), []manifest.Patch{patch})
	want := manifest.Map{"name": "web", "namespace": "acme", "labels": manifest.Map{"app": "web"}}
	if diff := cmp.Diff(want, after[0].Data["metadata"]); diff != "" || len(findings) > 0 {
		t.Errorf("%s%v", diff, findings)
	}
}

func TestPatchFindings(t *testing.T) {
	type target = manifest.Target
	const replicas, remove = "spec: {replicas: 1}", "[{op: remove, path: /spec/gone}]"
	objects := parse(t, shop+"---\n{apiVersion: v1, kind: Service, metadata: {name: web, namespace: other}}")
	for _, c := range []struct {
		text   string
		target *target
		code   diag.Code
		saying string
	}{
		{replicas, &target{Kind: "Deploymnet"}, diag.PatchUnmatched, `did you mean "Deployment"?`},
		{replicas, &target{Kind: "Deployment", Name: "wbe"}, diag.PatchUnmatched, `did you mean "web"?`},
		{replicas, &target{Name: "mail", Namespace: "acne"}, diag.PatchUnmatched, `did you mean "acme"?`},
		{replicas, &target{Kind: "Worker", LabelSelector: "tier=front"}, diag.PatchUnmatched, "metadata of Worker mail"},
		{"{apiVersion: v1, kind: Deployment, metadata: {name: web}}", nil, diag.PatchUnmatched, "of apiVersion apps/v1?"},
		{"{apiVersion: v1, kind: Service, metadata: {name: web}}", nil, diag.Render, "more than one namespace"},
		{replicas, &target{}, diag.Render, "target is empty"},
		{replicas, &target{Name: "("}, diag.Render, "cannot read the patch's target"},
		{replicas, &target{LabelSelector: "a in"}, diag.Render, "cannot read the patch's target"},
		{replicas, nil, diag.Render, "needs apiVersion, kind and metadata.name"},
		{replicas + "\n---\n" + replicas, &target{Name: "web"}, diag.Render, "one document"},
		{remove, nil, diag.Render, "needs a target"},
		{remove, &target{Name: "mail"}, diag.Render, "/spec/gone"},
		{"[{op: delete, path: /spec}]", &target{Name: "mail"}, diag.Render, "operation 1 needs an op"},
		{`[{op: add, path: /spec, value: {on: a, "true": b}}]`, &target{Name: "mail"}, diag.Render, `both read as "true"`},
		{"[{op: remove, path: spec.size}]", &target{Name: "mail"}, diag.Render, "operation 1 needs a path"},
		{"[{op: remove, path: /kind}]", &target{Name: "mail"}, diag.Render, "no apiVersion or kind"},
		{"spec: {pod: [a]}", &target{Name: "mail"}, diag.Render, "found a list where a map belongs"},
		{"spec: {$patch: erase}", &target{Name: "mail"}, diag.Render, "unknown patch strategy"},
		{"spec: {size: .inf}", &target{Name: "mail"}, diag.Render, "not finite"},
		{"# nothing", nil, diag.Render, "empty"},
		{"patch.yaml", nil, diag.Render, "neither a map nor a list"},
		{"a: [", nil, diag.Render, "cannot read the patch"},
		{"a: &a [*a]", nil, diag.Render, "cannot read the patch"},
	} {
		for _, optional := range []bool{false, true} {
			after, findings := testPatcher.Patch(objects, []manifest.Patch{{Text: c.text, Target: c.target, Optional: optional, Pos: layer}})
			switch {
			case !cmp.Equal(byID(objects), byID(after)):
				t.Errorf("%s changed the objects", c.text)
			case optional && c.code == diag.PatchUnmatched:
				if len(findings) > 0 {
					t.Errorf("optional: %v", findings)
				}
			case len(findings) != 1 || findings[0].Code != c.code || findings[0].Pos != layer || !strings.Contains(findings[0].Message+findings[0].Hint, c.saying):
				t.Errorf("%s: want %q, got %#v", c.text, c.saying, findings)
			}
		}
	}
}

func TestFailedPatchHidesSecrets(t *testing.T) {
	objects := parse(t, "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {a: hunter2}}")
	for _, text := range []string{"stringData: [hunter2]", "stringData: {a: {b: hunter2}}", "[{op: test, path: /stringData/a, value: hunter2b}]"} {
		_, findings := testPatcher.Patch(objects, []manifest.Patch{{Text: text, Target: &manifest.Target{Name: "db"}}})
		if len(findings) != 1 || strings.Contains(findings[0].Message, "hunter2") {
			t.Errorf("%s: got %#v", text, findings)
		}
	}
}

func BenchmarkPatch(b *testing.B) {
	objects := parse(b, shop)
	const containers = "{replicas: %d, template: {spec: {containers: [{name: web, env: [{name: D, value: d}], resources: {limits: {memory: 2Gi}}}]}}}"
	for _, c := range []struct {
		name, text string
		target     *manifest.Target
	}{
		{"scalar", fmt.Sprintf(webPatch, "{replicas: %d}"), nil},
		{"container", fmt.Sprintf(webPatch, containers), nil},
		{"json6902", "[{op: replace, path: /spec/replicas, value: %d}]", &manifest.Target{Kind: "Deployment"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			loadSchema()
			b.ReportAllocs()
			for tenant := 0; b.Loop(); tenant++ { // each has a patch of its own, which must be parsed
				if _, findings := testPatcher.Patch(objects, []manifest.Patch{{Text: fmt.Sprintf(c.text, tenant), Target: c.target}}); len(findings) > 0 {
					b.Fatal(findings)
				}
			}
		})
	}
}

// testPatcher is shared, so that a result that is wrongly reused fails a test.
var testPatcher = NewPatcher()
