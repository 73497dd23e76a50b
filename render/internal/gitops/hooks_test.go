package gitops

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// object makes one from "apiVersion Kind name", its annotations and the rest of its YAML.
func object(t *testing.T, id, annotations, rest string) manifest.Object {
	t.Helper()
	words := strings.Fields(id)
	text := fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s, namespace: acme, annotations: {%s}}\n%s\n", words[0], words[1], words[2], annotations, rest)
	objects, findings := manifest.Parse([]byte(text), diag.Pos{})
	if findings != nil {
		t.Fatal(findings)
	}
	return objects[0]
}

func TestHooksWithDataBecomeOrdinary(t *testing.T) {
	const (
		claim    = "v1 PersistentVolumeClaim data"
		job      = "batch/v1 Job migrate"
		install  = "helm.sh/hook: pre-install"
		mounting = "spec: {template: {spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}}"
	)
	weight := func(number int) string { return fmt.Sprintf(`%s, helm.sh/hook-weight: "%d"`, install, number) }
	// Each object is its id, annotations and body, and then the phases and the wave in which Argo CD applies it.
	for name, objects := range map[string][][4]string{
		"a claim that only the app mounts": {
			{claim, weight(-5), "", "[] 0"}, {job, weight(1), "", "[PreSync] 1"}, {"apps/v1 Deployment web", "", mounting, "[] 0"},
		},
		"a claim that a hook mounts": {
			{claim, weight(-5), "", "[] -4"}, {"v1 ServiceAccount hooks", weight(-1), "", "[Sync] -7"}, {job, weight(2), mounting, "[Sync] -4"},
			{"batch/v1 Job twice", `helm.sh/hook: "pre-upgrade,post-upgrade", helm.sh/hook-weight: "3"`, "", "[Sync PostSync] -3"},
			{"batch/v1 Job after", "helm.sh/hook: post-upgrade", "", "[PostSync] 0"},
			{"v1 Service early", `argocd.argoproj.io/sync-wave: "-2"`, "", "[] -2"},
		},
		"a claim that only a later hook mounts": {
			{claim, "helm.sh/hook: post-install", "", "[] 4"}, {job, "helm.sh/hook: post-upgrade", mounting, "[Sync] 4"},
			{"batch/v1 Job sooner", `helm.sh/hook: post-upgrade, helm.sh/hook-weight: "-1"`, "", "[Sync] 3"},
			{"batch/v1 Job before", install, "", "[PreSync] 0"}, {"v1 Service late", `argocd.argoproj.io/sync-wave: "2"`, "", "[] 2"},
		},
		"a claim for a workload in a later wave": {
			{claim, install, "", "[] 5"}, {"apps/v1 Deployment web", `argocd.argoproj.io/sync-wave: "5"`, mounting, "[] 5"},
		},
		"a database": {
			{"apps/v1 StatefulSet db", weight(0), "spec: {volumeClaimTemplates: [{}]}", "[] -2"}, {job, weight(1), "", "[Sync] -1"},
		},
		"an operator's database":     {{"postgresql.cnpg.io/v1 Cluster db", install, "", "[] -1"}},
		"a custom task":              {{"argoproj.io/v1alpha1 Workflow check", "helm.sh/hook: pre-upgrade", "", "[PreSync] 0"}},
		"a Secret to keep":           {{"v1 Secret key", install + ", helm.sh/resource-policy: keep", "", "[] -1"}},
		"a claim for after":          {{claim, "helm.sh/hook: post-install", "", "[] 0"}},
		"a claim with both tools'":   {{claim, install + ", argocd.argoproj.io/hook: PreSync", "", "[] 0"}},
		"scratch space":              {{claim, install + ", helm.sh/hook-delete-policy: hook-succeeded", "", "[PreSync] 0"}},
		"a CRD, whatever its policy": {{"apiextensions.k8s.io/v1 CustomResourceDefinition a.b.c", install + ", helm.sh/hook-delete-policy: hook-succeeded", "", "[] -1"}},
	} {
		t.Run(name, func(t *testing.T) {
			var given []manifest.Object
			var got, want []string
			for _, o := range objects {
				given, want = append(given, object(t, o[0], o[1], o[2])), append(want, o[3])
			}
			for _, o := range keepData(given) {
				got = append(got, fmt.Sprint(phases(o), wave(o)))
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestChecksumFollowsHooksButNotSecrets(t *testing.T) {
	const hook = "helm.sh/hook: pre-upgrade"
	marker := func(changed string) string {
		var objects []manifest.Object
		for _, id := range []string{"batch/v1 Job migrate", "v1 ConfigMap script", "v1 Secret login"} {
			objects = append(objects, object(t, id, hook, fmt.Sprint("changed: ", strings.Contains(id, changed))))
		}
		objects, _ = AdaptHooks(objects, "shop", "acme", "acme", true)
		return string(objects[slices.IndexFunc(objects, func(o manifest.Object) bool { return !o.IsHook() })].YAML())
	}
	for kind, want := range map[string]bool{"Job": true, "ConfigMap": true, "Secret": false} {
		if got := marker(kind) != marker("nothing"); got != want {
			t.Errorf("a change to the %s changes the checksum: %v", kind, got)
		}
	}
}

func TestMarkerNeverReplacesTheAppsConfigMap(t *testing.T) {
	given := []manifest.Object{object(t, "batch/v1 Job migrate", "helm.sh/hook: pre-upgrade", ""), object(t, "v1 ConfigMap shop-acme-hooks", "", "")}
	if got, findings := AdaptHooks(given, "shop", "acme", "acme", true); len(got) != len(given) || len(findings) != 1 || findings[0].Code != diag.Hook {
		t.Errorf("got %d objects and %v", len(got), findings)
	}
}
