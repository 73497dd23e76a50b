//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

func TestPreCommitHooks(t *testing.T) {
	url, commit := publishCheckout(t)
	config := func(hook string) string {
		return fmt.Sprintf("repos:\n- repo: %s\n  rev: %s\n  hooks:\n  - %s\n", url, commit, hook)
	}
	installed := "PATH=" + filepath.Dir(binary(t)) + string(os.PathListSeparator) + os.Getenv("PATH")
	t.Run("built from source", func(t *testing.T) {
		// pre-commit sets a GOPATH of its own, where Go would fetch and build every module again.
		modules := strings.TrimSpace(mustRun(t, repoRoot, "go", "env", "GOMODCACHE"))
		checkHookGuardsCommits(t, config("id: fleetgen"), ".", "GOMODCACHE="+modules)
	})
	t.Run("installed, with the fleet in a folder", func(t *testing.T) {
		checkHookGuardsCommits(t, config("{id: fleetgen-system, args: [-C, deploy, --strict]}"), "deploy", installed)
	})
	t.Run("installed, with fleets that it must find", func(t *testing.T) {
		checkHookGuardsCommits(t, config("id: fleetgen-system"), "apps/shop", installed)
	})
}

func checkHookGuardsCommits(t *testing.T, config, folder string, env ...string) {
	repo := invocation{dir: t.TempDir(), env: append(env, "PRE_COMMIT_HOME="+t.TempDir())}
	fleet := filepath.Join(repo.dir, folder)
	git := func(args ...string) string { return repo.run(t, "git", args...).must(t) }
	mustRefuse := func(want string, args ...string) {
		t.Helper()
		got := repo.run(t, "git", append([]string{"commit", "--message", "Break the fleet"}, args...)...)
		if got.status == 0 || !strings.Contains(got.stdout+got.stderr, want) {
			t.Fatalf("want the commit refused, naming %s; got %s", want, got)
		}
		git("reset", "--hard")
	}

	const good, bad = "groups: [small]\n", "config:\n  replicas: 0\n"
	writeFiles(t, repo.dir, map[string]string{".pre-commit-config.yaml": config})
	writeFiles(t, fleet, map[string]string{
		"schema/app.cue": `package app
fleet: {name: "shop", kubeVersion: "1.34"}
#Config: replicas: *2 | int & >=1
app: objects: settings: {apiVersion: "v1", kind: "ConfigMap", metadata: name: "shop", data: replicas: "\(config.replicas)"}
`,
		"tenants/_groups/small.yaml": "config:\n  replicas: 1\n",
		"tenants/acme.yaml":          good,
	})
	git("init")
	repo.run(t, "pre-commit", "install").must(t)
	git("add", "--all")
	git("commit", "--message", "Start a fleet")

	// What counts is what is staged, whatever the work tree holds.
	writeFiles(t, fleet, map[string]string{"tenants/acme.yaml": bad})
	git("add", "--all")
	writeFiles(t, fleet, map[string]string{"tenants/acme.yaml": good})
	mustRefuse(" " + path.Join(folder, "tenants/acme.yaml:2"))

	// "commit --all" stages into an index file of its own.
	writeFiles(t, fleet, map[string]string{"tenants/acme.yaml": bad})
	mustRefuse("tenants/acme.yaml:2", "--all")

	git("rm", filepath.Join(folder, "tenants", "_groups", "small.yaml"))
	mustRefuse("tenants/acme.yaml:1")

	// pre-commit hides unstaged edits from a hook, but not untracked files.
	writeFiles(t, fleet, map[string]string{"tenants/globex.yaml": good, "tenants/draft.yaml": bad})
	git("add", filepath.Join(folder, "tenants", "globex.yaml"))
	git("commit", "--message", "Add a tenant")
}
