package kustomize

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

const (
	settings = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {mode: plain}\n"
	rootFile = "app/kustomization.yaml"
)

type tree = map[string]string

var declared = diag.Pos{File: "schema/app.cue", Line: 7}

func builderOf(files tree) *Builder {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys["schema/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	return NewBuilder(fsys)
}

func buildOnly(t *testing.T, files tree) diag.Diagnostic {
	t.Helper()
	objects, findings := builderOf(files).Build("schema/app", declared)
	if len(objects) != 0 || len(findings) != 1 || findings[0].Hint == "" {
		t.Fatalf("want one finding with a hint, got %d objects and:\n%v", len(objects), findings)
	}
	return findings[0]
}

func builtin(kind, fields string) string {
	return "{apiVersion: builtin, kind: " + kind + ", metadata: {name: x}, " + fields + "}"
}

func TestNothingRemoteIsLoaded(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()

	var cases []tree
	for _, field := range []string{
		"resources: [URL]", "RESOURCES: [URL]", "baſes: [URL]", "components: [URL]", "crds: [URL]", "configurations: [URL]",
		"generators: [URL]", "transformers: [URL]", "validators: [URL]", "patchesStrategicMerge: [URL]",
		"patches: [{Path: URL}]", "patchesJson6902: [{path: URL, target: {name: x}}]", "replacements: [{path: URL}]",
		"configMapGenerator: [{name: x, files: [URL]}]", "configMapGenerator: [{name: x, files: [key=URL]}]",
		"configMapGenerator: [{name: x, envs: [URL]}]", "secretGenerator: [{name: x, env: URL}]", "<<: {resources: [URL]}",
	} {
		cases = append(cases, tree{rootFile: field}, tree{rootFile: "resources: [../base]", "base/Kustomization": field})
	}
	for _, config := range []string{
		builtin("PatchTransformer", "path: URL"), builtin("PatchTransformer", "PATH: URL"),
		builtin("PatchJson6902Transformer", "target: {name: x}, path: URL"), builtin("PatchStrategicMergeTransformer", "paths: [URL]"),
		builtin("ReplacementTransformer", "replacements: [{path: URL}]"), builtin("ValueAddTransformer", "targetFilePath: URL"),
		builtin("ConfigMapGenerator", "files: [key=URL]"), builtin("SecretGenerator", "envs: [URL]"),
		"{apiVersion: v1, kind: List, items: [" + builtin("PatchTransformer", "path: URL") + "]}",
	} {
		cases = append(cases,
			tree{rootFile: "transformers: ['" + config + "']"},
			tree{rootFile: "generators: [config.yaml]", "app/config.yaml": config},
			tree{rootFile: "validators: [../configs]", "configs/kustomization.yaml": "resources: [config.yaml]", "configs/config.yaml": config})
	}
	// The address appears only once a kustomization has patched a local config.
	cases = append(cases, tree{
		rootFile:                     "transformers: [../configs]",
		"configs/kustomization.yaml": "resources: [config.yaml]\npatches: [{target: {name: x}, patch: '- {op: add, path: /path, value: URL}'}]",
		"configs/config.yaml":        `{apiVersion: builtin, kind: PatchTransformer, metadata: {name: x, annotations: {config.kubernetes.io/local-config: "true"}}}`,
	})
	for _, files := range cases {
		for _, address := range []string{server.URL + "/x.yaml", strings.ToUpper(server.URL) + "/x.yaml"} {
			filled := tree{}
			for name, text := range files {
				filled[name] = strings.ReplaceAll(text, "URL", address)
			}
			if d := buildOnly(t, filled); !strings.Contains(d.Message, "remote") || d.Line == 0 {
				t.Errorf("%v: got %s: %s", files, d.Pos, d.Message)
			}
		}
	}
	if n := requests.Load(); n != 0 {
		t.Errorf("the server got %d requests", n)
	}
}

func TestRemoteSpellings(t *testing.T) {
	for entry, want := range map[string]bool{
		"github.com/org/repo/base?ref=v1": true, "GitHub.com:org/repo": true, "git@example.com:org/repo.git": true,
		"ssh://example.com/org/repo": true, "git::example.com/org/repo": true, "file:///repo": true,
		"base": false, "../base": false, "icon@2x.png": false, "http-route.yaml": false, "role-app:reader.yaml": false,
	} {
		if got := remote().MatchString(entry); got != want {
			t.Errorf("%s: remote = %v", entry, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		files      tree
		at, saying string
	}{
		"openapi":          {tree{rootFile: "namePrefix: a\nopenapi: {version: v1.21.2}"}, rootFile + ":2:1", "openapi is not supported"},
		"openapi in base":  {tree{rootFile: "components: [../c]", "c/kustomization.yml": "kind: Component\nOpenAPI: {path: s.json}"}, "c/kustomization.yml:2:1", "openapi is not supported"},
		"managedByLabel":   {tree{rootFile: "buildMetadata:\n- managedByLabel"}, rootFile + ":2:3", "version"},
		"helmCharts":       {tree{rootFile: "HelmCharts: [{name: x}]"}, rootFile + ":1:1", "app.helm"},
		"old helm field":   {tree{rootFile: "helmChartInflationGenerator: [{chartName: x}]"}, rootFile + ":1:1", "app.helm"},
		"helm generator":   {tree{rootFile: "generators: ['" + builtin("HelmChartInflationGenerator", "name: x") + "']"}, rootFile + ":1:14", "app.helm"},
		"plugin":           {tree{rootFile: "generators: [g.yaml]", "app/g.yaml": "apiVersion: example.com/v1\nkind: Sops\nmetadata: {name: x}"}, "app/g.yaml:2:7", "plugin"},
		"out of the tree":  {tree{rootFile: "resources: [../../tenants]"}, rootFile + ":1:13", "leads out of schema/"},
		"out and back in":  {tree{rootFile: "resources: [../../schema/base]", "base/kustomization.yaml": "namePrefix: a"}, rootFile + ":1:13", "leads out of schema/"},
		"absolute":         {tree{rootFile: "resources: [/schema/app/a.yaml]", "app/a.yaml": settings}, rootFile + ":1:13", "leads out of schema/"},
		"above the folder": {tree{rootFile: "resources: [../a.yaml]", "a.yaml": settings}, rootFile + ":1:13", "own folder"},
		"missing file":     {tree{rootFile: "resources: [setings.yaml]", "app/settings.yaml": settings}, rootFile + ":1:13", `did you mean "settings.yaml"?`},
		"missing folder":   {tree{"apps/kustomization.yaml": "namePrefix: a"}, "app.cue:7", `no kustomization.yaml in schema/app did you mean "apps"?`},
		"two files":        {tree{rootFile: "namePrefix: a", "app/Kustomization": "namePrefix: a"}, "app/Kustomization", "keep one"},
		"circle":           {tree{rootFile: "resources: [../b]", "b/kustomization.yaml": "resources: [../app]"}, "b/kustomization.yaml:1:13", "includes itself"},
		"misspelt field":   {tree{rootFile: "namePrefix: a\nresorces: []"}, rootFile + ":2:1", `did you mean "resources"?`},
		"wrong type":       {tree{rootFile: "images:\n- name: a\n  newTag: 1.1"}, rootFile + ":3:3", "the field images.newTag cannot take this number"},
		"bad YAML":         {tree{rootFile: "resources: [a.yaml]", "app/a.yaml": settings + "---\nkind: a\n\tb: c\n"}, "app/a.yaml:7", "not valid YAML"},
		"repeated key":     {tree{rootFile: "resources: [a.yaml]", "app/a.yaml": settings + "data: {}\n"}, "app/a.yaml:5", "already defined"},
		"key read twice":   {tree{rootFile: "patches: [{path: p.yaml}]", "app/p.yaml": `[{op: add, path: /data, value: {80: a, "80": b}}]`}, "app/p.yaml", `both read as "80"`},
		"the same inline":  {tree{rootFile: `patches: [{patch: '[{op: add, path: /data, value: {on: a, "true": b}}]'}]`}, rootFile + ":1:19", `both read as "true"`},
		"no name":          {tree{rootFile: "resources: [a.yaml]", "app/a.yaml": "apiVersion: v1\nkind: Service\n"}, rootFile, "missing metadata.name"},
		"twice":            {tree{rootFile: "resources: [a.yaml, b.yaml]", "app/a.yaml": settings, "app/b.yaml": settings}, rootFile, "already registered id"},
		"library panic":    {tree{rootFile: "transformers: ['" + builtin("PatchJson6902Transformer", "jsonOp: x") + "']"}, rootFile + ":1:16", "cannot handle"},
		"in a base":        {tree{rootFile: "resources: [../b]", "b/kustomization.yaml": "patches: [{path: p.yaml}]", "b/p.yaml": settings}, "b/kustomization.yaml:1:18", "this: no resource matches"},
		"second of three":  {tree{rootFile: "resources: [a.yaml]\npatches:\n- path: a.yaml\n- {path: p.yaml, target: {name: settings}}\n- path: ./a.yaml", "app/a.yaml": settings, "app/p.yaml": "- {op: remove, path: /gone}"}, rootFile + ":4:10", "/gone"},
		"replicas":         {tree{rootFile: "resources: [a.yaml]\nreplicas:\n- {name: gone, count: 1}", "app/a.yaml": settings}, rootFile + ":3:3", "gone"},
		"old JSON patch":   {tree{rootFile: "resources: [a.yaml]\npatchesJson6902:\n- {path: p.yaml, target: {name: settings}}", "app/a.yaml": settings, "app/p.yaml": "- {op: remove, path: /gone}"}, rootFile + ":3:10", "/gone"},
		"in a component":   {tree{rootFile: "components: [../b]", "b/kustomization.yaml": "kind: Component\npatches: [{path: p.yaml}]", "b/p.yaml": settings}, "b/kustomization.yaml:2:18", "this: no resource matches"},
	} {
		t.Run(name, func(t *testing.T) {
			d := buildOnly(t, c.files)
			if d.String() != "schema/"+c.at || !strings.Contains(d.Message+" "+d.Hint, c.saying) {
				t.Errorf("got %s: %s (%s)", d.Pos, d.Message, d.Hint)
			}
			if strings.Contains(d.Message, "\n") || strings.Contains(d.Message, "accumulat") || strings.Contains(d.Message, "Go ") {
				t.Errorf("the library shows through: %s", d.Message)
			}
		})
	}
}

func TestAliasesAreBounded(t *testing.T) {
	bomb := []byte("{kind: A, metadata: {name: a}, a0: &a0 [x, x]")
	for i := range 40 {
		bomb = fmt.Appendf(bomb, ", a%d: &a%d [*a%d, *a%d]", i+1, i+1, i, i)
	}
	for _, text := range []string{string(bomb) + "}", "{kind: A, metadata: {name: a}, a: &a [*a]}"} {
		for _, kustomization := range []string{
			"resources: [a.yaml]", "patches: [{path: a.yaml}]", "transformers: [a.yaml]", "patchesStrategicMerge: [a.yaml]",
			"patches: [{patch: 'TEXT'}]", "generators: ['TEXT']", "patchesStrategicMerge: ['TEXT']", "TEXT",
			"transformers: ['" + builtin("PatchTransformer", `patch: "TEXT"`) + "']",
		} {
			d := buildOnly(t, tree{rootFile: strings.ReplaceAll(kustomization, "TEXT", text), "app/a.yaml": text})
			if !strings.Contains(d.Message, "alias") && !strings.Contains(d.Message, "contains itself") {
				t.Errorf("%s: got %s", kustomization, d.Message)
			}
		}
	}
}

func TestFailuresHideSecrets(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n"
	for _, files := range []tree{
		{rootFile: "secretGenerator: [{name: db, literals: [a=hunter2, hunter2]}]"},
		{rootFile: "secretGenerator: [{name: db, literals: [a=hunter2, a=hunter2]}]"},
		{rootFile: "secretGenerator: [{name: db, envs: [db.env]}]", "app/db.env": "a=hunter2\xff"},
		{rootFile: "resources: [s.yaml]", "app/s.yaml": "apiVersion: v1\nkind: Secret\nstringData: {a: hunter2}\n"},
		{rootFile: "patches: [{patch: '{kind: Secret, stringData: {a: hunter2}}'}]"},
		{rootFile: "resources: [s.yaml]\npatches: [{path: p.yaml}]", "app/s.yaml": secret + "stringData: {a: b}", "app/p.yaml": secret + "stringData: [hunter2]"},
	} {
		d := buildOnly(t, files)
		if text := d.Message + d.Hint; strings.Contains(text, "hunter2") || strings.Contains(text, "104 117 110") {
			t.Errorf("%v: got %s: %s", files, d.Pos, d.Message)
		}
	}
}

var overlay = tree{
	"base/kustomization.yaml": "namePrefix: base-\nresources: [all objects.yaml]\nconfigMapGenerator:\n- name: env\n  literals: [a=b]\n",
	"base/all objects.yaml":   "# Settings\n" + settings + "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n",
	rootFile: "bases: [../base]\nnameSuffix: -eu\ncommonLabels: {team: a}\npatchesStrategicMerge: [patch.yaml]\n" +
		"vars: [{name: UNUSED, objref: {apiVersion: v1, kind: ConfigMap, name: settings}}]\n",
	"app/patch.yaml": strings.Replace(settings, "{mode: plain}", "{$patch: replace, level: high}", 1),
}

func TestBuildGivesOrigins(t *testing.T) {
	objects, findings := builderOf(overlay).Build("schema/app", declared)
	var got []string
	for _, o := range objects {
		got = append(got, fmt.Sprint(o.Name(), " ", o.Origin, " ", o.Data["data"], " ", manifest.Get(o.Data, "metadata", "annotations")))
	}
	want := []string{
		"shop schema/base/all objects.yaml:7 <nil> <nil>",
		"base-env-eu-4h2mbtbbt6 schema/base/kustomization.yaml:4:9 map[a:b] <nil>",
		"base-settings-eu schema/base/all objects.yaml:2 map[level:high] <nil>",
	}
	if diff := cmp.Diff(want, got); diff != "" || len(findings) > 0 {
		t.Errorf("%s%v", diff, findings)
	}
}

func BenchmarkBuild(b *testing.B) {
	for b.Loop() {
		if _, findings := builderOf(overlay).Build("schema/app", declared); len(findings) > 0 {
			b.Fatal(findings)
		}
	}
}
