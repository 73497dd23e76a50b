//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const helmfileOfThree = `releases:
  - name: shop
    namespace: acme-prod
    kubeContext: eu-1
    chart: ./chart
    labels: {customer: acme}
    values: [common.yaml.gotmpl, {replicaCount: 3}]
  - name: store
    namespace: globex
    kubeContext: eu-1
    chart: ./chart
    labels: {customer: globex}
    values: [common.yaml.gotmpl]
  - name: shop
    namespace: shop
    kubeContext: arn:aws:eks:us-east-1:123456789012:cluster/prod
    chart: ./chart
    labels: {customer: initech}
    values: [common.yaml.gotmpl, {image: {tag: "1.10"}}]
`

func TestImportByTheHelmfileRecipe(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(repoRoot, "docs", "recipes.md"))
	if err != nil {
		t.Fatal(err)
	}
	recipe := regexp.MustCompile("(?s)## Come from a helmfile\n.*?```sh\n(.*?)```").FindSubmatch(page)
	if recipe == nil {
		t.Fatal("docs/recipes.md has no recipe for a helmfile")
	}
	dir := t.TempDir()
	mustRun(t, dir, "helm", "create", "chart")
	writeFiles(t, dir, map[string]string{"helmfile.yaml": helmfileOfThree, "common.yaml.gotmpl": "podAnnotations: {home: '{{ .Release.Namespace }}'}\n"})
	path := "PATH=" + filepath.Dir(binary(t)) + string(os.PathListSeparator) + os.Getenv("PATH")
	if summary := (invocation{dir: dir, env: []string{path}}).run(t, "sh", "-ec", string(recipe[1])).must(t); !strings.Contains(summary, "3 of 3 identical") {
		t.Error(summary)
	}

	fleetgen(t, dir, "-C", "fleet", "render").must(t)
	for _, want := range []struct{ tenant, cluster, namespace, release string }{
		{"acme", "eu-1", "acme-prod", "shop"}, {"globex", "eu-1", "globex", "store"}, {"initech", "arn-aws-eks-us-east-1-123456789012-cluster-prod", "shop", "shop"},
	} {
		listed := fleetgen(t, dir, "-C", "fleet", "list", "--tenant", want.tenant, "--format", "json").must(t)
		for field, value := range map[string]string{"cluster": want.cluster, "namespace": want.namespace, "helmRelease": want.release} {
			if !regexp.MustCompile(`"` + field + `": ?"` + value + `"`).MatchString(listed) {
				t.Errorf("%s is not %s in %s", field, value, listed)
			}
		}
		byHelmfile := helmObjects(t, want.namespace, mustRun(t, dir, "helmfile", "--selector", "customer="+want.tenant, "template", "--skip-tests"))
		got := helmObjects(t, want.namespace, catFiles(t, dir, "fleet/out/"+want.tenant+"/objects/*.yaml"))
		if diff := cmp.Diff(byHelmfile, got); diff != "" || len(got) == 0 {
			t.Errorf("%s: -helmfile +fleetgen:\n%s", want.tenant, diff)
		}
	}
}
