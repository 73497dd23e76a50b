//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// platformExample returns a copy of docs/example-platform, in a repository with a remote.
func platformExample(t *testing.T) (dir, remote string) {
	t.Helper()
	dir, remote = t.TempDir(), t.TempDir()
	copyFromRepo(t, "docs/example-platform", dir)
	startRepository(t, dir, remote)
	pushSource(t, dir)
	return dir, remote
}

func TestPlatformExamplePublishesTwoAppsTogether(t *testing.T) {
	t.Parallel()
	dir, remote := platformExample(t)
	git := func(args ...string) string { return strings.TrimSpace(mustRun(t, remote, "git", args...)) }
	fleetgen(t, dir, "validate", "--strict").must(t)
	fleetgen(t, dir, "render", "--push").must(t)
	first := git("rev-parse", "rendered")

	const scaled = "config: {replicas: 5}\n"
	writeFiles(t, dir, map[string]string{"shop/tenants/payments/payments-live.yaml": scaled, "ledger/tenants/search/search-edge.yaml": scaled})
	pushSource(t, dir)
	fleetgen(t, dir, "render", "--push").must(t)
	second := git("rev-parse", "rendered")
	changed := strings.Fields(git("diff", "--name-only", first, second, "--", "*.yaml"))
	want := []string{"edge-1/search-edge/ledger/60-deployment-ledger.yaml", "eu-1/payments-live/shop/60-deployment-shop.yaml"}
	if commits := git("rev-list", "--count", second); commits != "2" || !slices.Equal(changed, want) {
		t.Fatalf("two runs made %s commits, and the second changed %v", commits, changed)
	}

	// The change to ledger is sound, and must not be published either.
	writeFiles(t, dir, map[string]string{"shop/tenants/payments/spy.yaml": "namespace: search-spare\n", "ledger/tenants/search/search-live.yaml": scaled})
	pushSource(t, dir)
	r := fleetgen(t, dir, "render", "--push")
	if r.status != 1 || !strings.Contains(r.stderr, `team payments may not deploy into namespace "search-spare"`) || !strings.Contains(r.stderr, "shop/tenants/payments/spy.yaml:1") {
		t.Errorf("a team deployed into another's namespace: %s", r)
	}
	if git("rev-parse", "rendered") != second {
		t.Error("a refused run changed the output branch")
	}
}

// fluxBuild returns the objects that Flux makes of the folder that a Kustomization names, without Flux's own labels.
func fluxBuild(t *testing.T, out, file string) (objects []map[string]any) {
	t.Helper()
	var k struct {
		Metadata struct{ Name, Namespace string }
		Spec     struct{ Path string }
	}
	if err := yaml.Unmarshal(readPlatformFile(t, file), &k); err != nil {
		t.Fatal(err)
	}
	objects = documentsOf(t, mustRun(t, out, "flux", "build", "kustomization", k.Metadata.Name, "--namespace", k.Metadata.Namespace,
		"--path", k.Spec.Path, "--kustomization-file", file, "--dry-run"))
	for _, o := range objects {
		metadata := o["metadata"].(map[string]any)
		want := map[string]any{"kustomize.toolkit.fluxcd.io/name": k.Metadata.Name, "kustomize.toolkit.fluxcd.io/namespace": k.Metadata.Namespace}
		if !reflect.DeepEqual(metadata["labels"], want) {
			t.Errorf("Flux labels an object of %s with %v", k.Metadata.Name, metadata["labels"])
		}
		delete(metadata, "labels")
	}
	return objects
}

var documentStart = regexp.MustCompile(`(?m)^---$`)

func documentsOf(t *testing.T, stream string) (objects []map[string]any) {
	t.Helper()
	for _, text := range documentStart.Split(stream, -1) {
		var o map[string]any
		if err := yaml.Unmarshal([]byte(text), &o); err != nil {
			t.Fatal(err)
		}
		if o != nil {
			objects = append(objects, o)
		}
	}
	return objects
}

func readPlatformFile(t *testing.T, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func onlyFile(t *testing.T, pattern string) string {
	t.Helper()
	files, _ := filepath.Glob(pattern)
	if len(files) != 1 {
		t.Fatalf("%s matches %v", pattern, files)
	}
	return files[0]
}

func TestPlatformExampleUnderFlux(t *testing.T) {
	t.Parallel()
	dir, _ := platformExample(t)
	out := t.TempDir()
	fleetgen(t, dir, "render", "--out", out).must(t)

	t.Run("flux builds each tenant's objects from its folder", func(t *testing.T) {
		for _, app := range []string{"shop", "ledger"} {
			for _, tenant := range []string{"payments-edge", "search-edge"} {
				var want []map[string]any
				for _, name := range []string{"40-service-", "60-deployment-"} {
					want = append(want, documentsOf(t, string(readPlatformFile(t, filepath.Join(out, "edge-1", tenant, app, name+app+".yaml"))))...)
				}
				got := fluxBuild(t, out, onlyFile(t, filepath.Join(out, "_sync/flux/edge-1", app, "80-kustomization-"+app+"-"+tenant+"_*")))
				if !reflect.DeepEqual(got, want) {
					t.Errorf("%s of %s: Flux builds %v, want %v", app, tenant, got, want)
				}
			}
		}
	})

	t.Run("a server with Flux's CRDs takes the output", func(t *testing.T) {
		s := apiServer(t)
		var crds []string
		for _, text := range documentStart.Split(mustRun(t, dir, "flux", "install", "--export"), -1) {
			if strings.Contains(text, "\n  name: kustomizations.kustomize.toolkit.fluxcd.io\n") || strings.Contains(text, "\n  name: gitrepositories.source.toolkit.fluxcd.io\n") {
				crds = append(crds, text)
			}
		}
		writeFiles(t, dir, map[string]string{"crds.yaml": strings.Join(crds, "---")})
		s.kubectl(t, clusterAdmin, "apply", "--server-side", "-f", filepath.Join(dir, "crds.yaml")).must(t)
		s.kubectl(t, clusterAdmin, "wait", "--for=condition=Established", "--timeout=2m", "-f", filepath.Join(dir, "crds.yaml")).must(t)
		s.ensureNamespace(t, "payments-edge")
		s.ensureNamespace(t, "search-edge")
		s.kubectl(t, clusterAdmin, "apply", "--server-side", "--recursive", "-f", filepath.Join(out, "_cluster/edge-1"), "-f", filepath.Join(out, "_sync/flux/edge-1")).must(t)
	})
}

// The steps in docs/flux.md mark the account before it moves. A tenant with nothing else still has a folder.
func TestFluxOnboardingAsTheDocsSwitchItOn(t *testing.T) {
	t.Parallel()
	const app = `package app
fleet: {name: "shop", kubeVersion: "1.34", sync: flux: url: "https://example.com/fleet.git"}
app: objects: account: {apiVersion: "v1", kind: "ServiceAccount", metadata: name: "deployer"}
`
	_, step, _ := strings.Cut(string(readPlatformFile(t, filepath.Join(repoRoot, "docs", "flux.md"))), "   ```yaml\n")
	step, _, _ = strings.Cut(step, "   ```")
	dir := t.TempDir()
	out := filepath.Join(dir, "out")
	build := func(files map[string]string) []map[string]any {
		writeFiles(t, dir, files)
		fleetgen(t, dir, "render").must(t)
		return fluxBuild(t, out, onlyFile(t, filepath.Join(out, "_sync/flux/acme/shop/80-kustomization-*")))
	}
	marked := build(map[string]string{"schema/app.cue": app, "tenants/acme.yaml": "", "tenants/_defaults.yaml": step})
	want := map[string]any{"kustomize.toolkit.fluxcd.io/prune": "disabled"}
	if len(marked) != 1 || !reflect.DeepEqual(marked[0]["metadata"].(map[string]any)["annotations"], want) {
		t.Fatalf("after step 1, Flux builds %v", marked)
	}
	if left := build(map[string]string{"schema/app.cue": app + "fleet: sync: flux: onboard: true\n"}); len(left) != 0 {
		t.Errorf("after step 2, Flux builds %v", left)
	}
	onlyFile(t, filepath.Join(out, "_cluster/acme/shop/20-serviceaccount-deployer_*"))
}
