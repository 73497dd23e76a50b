package output

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var push = Branch{Push: true}

func TestPush(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			c := newSource(t, "--object-format="+format)
			remote := c.newRemote()
			trial := c.publish(Branch{}, twoTenants("1"))
			expect(t, "the commit that was tried locally", c.publish(push, twoTenants("1")).Commit, trial.Commit)

			c.publish(Branch{}, twoTenants("never to be published"))
			c.commit("tenants/acme.yaml", "# changed")
			pushed := c.publish(push, twoTenants("2"))
			expect(t, "remote history", remote.git("rev-list", "rendered"), pushed.Commit+"\n"+trial.Commit)
			expect(t, "local branch", c.git("rev-parse", "rendered"), pushed.Commit)
			expect(t, "a second commit", c.publish(Branch{Push: true, Remote: remote.url()}, twoTenants("2")).Committed, false)
			expect(t, "shallow", c.git("rev-parse", "--is-shallow-repository"), "false")
		})
	}
}

func TestPushElsewhereSendsOnlyTheSelection(t *testing.T) {
	c, customer := newSource(t), checkout{t, t.TempDir()}
	c.newRemote()
	customer.git("init", "--bare")
	whole := c.publish(push, twoTenants("1"))
	c.publish(Branch{Push: true, Remote: customer.dir}, selection(tenant("acme", configMap("a", "1"))))
	expect(t, "files", customer.files(), []string{".fleetgen/shop.index", "acme/configmap-a.yaml", "hydrator.metadata"})
	expect(t, "commits", customer.git("rev-list", "--count", "--all"), "1")
	expect(t, "local branch", c.git("rev-parse", "rendered"), whole.Commit)
}

func TestPushKeepsALocalCommitOfTheUsers(t *testing.T) {
	c := newSource(t)
	c.newRemote()
	c.publish(push, twoTenants("1"))
	c.git("switch", "rendered")
	readme := c.commit("README.md", "")
	c.git("switch", "main")
	expect(t, "diverged", errors.Is(c.publish(push, twoTenants("2")).LocalBranchErr, ErrUnpushedCommits), true)
	expect(t, "local branch", c.git("rev-parse", "rendered"), readme)
}

func TestStaleSource(t *testing.T) {
	c := newSource(t)
	for i := range 3 {
		c.commit("tenants/acme.yaml", fmt.Sprint("# ", i))
		c.git("branch", fmt.Sprint("v", i))
	}
	c.git("switch", "-c", "side", "v0")
	c.commit("tenants/side.yaml", "")
	c.git("switch", "main")
	c.commit("tenants/acme.yaml", "# newest")
	remote := c.newRemote()
	pipeline := func(branch string) checkout {
		clone := remote.clone("--depth=1", "--branch", branch)
		clone.git("checkout", "--detach")
		return clone
	}

	pipeline("v0").publish(push, twoTenants("1"))
	// The manifests are as before, but v1 must not get in after v2.
	tip := pipeline("v2").publish(push, twoTenants("1")).Commit
	for _, late := range []checkout{pipeline("v1"), pipeline("side"), remote.clone("--branch", "v1")} {
		outcome, err := late.try(push, twoTenants("stale"))
		refused(t, outcome, err, "the source is stale")
	}
	expect(t, "tip", remote.git("rev-parse", "rendered"), tip)

	next := pipeline("main")
	next.publish(push, twoTenants("2"))
	expect(t, "commits fetched to judge a parent", next.git("rev-list", "--count", "HEAD"), "1")
	pipeline("side").publish(Branch{Push: true, AllowStale: true}, twoTenants("3"))
	expect(t, "commits", remote.commits(), "4")
	remote.git("fsck", "--strict")
}

func TestEightPublishers(t *testing.T) {
	for name, c := range map[string]struct {
		branch   Branch
		oneClone bool
	}{"from eight clones": {push, false}, "from one shallow clone": {push, true}, "to a local branch": {Branch{}, true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			remote := newSource(t).newRemote()
			clone := remote.clone("--depth=1")
			var publishers []Branch
			for range 8 {
				if !c.oneClone {
					clone = remote.clone("--depth=1")
				}
				publishers = append(publishers, Branch{Repo: clone.open(), Name: "rendered", Push: c.branch.Push, Source: clone.source()})
			}
			var all []testTenant
			var runs sync.WaitGroup
			for i, publisher := range publishers {
				one := tenant(fmt.Sprint("t", i), configMap("a", "1")).sharing(clusterRole("1"))
				all = append(all, one)
				runs.Go(func() {
					if outcome, err := publisher.Publish(t.Context(), selection(one)); err != nil || outcome.Plans[0].Findings != nil {
						t.Error(outcome, err)
					}
				})
			}
			runs.Wait()
			if !c.branch.Push {
				remote = clone
			}
			expect(t, "commits", remote.commits(), "8")
			expect(t, "anything left to do", clone.publish(c.branch, fleetOf(all...)).Committed, false)
		})
	}
}

func TestHookRefusalIsNotRetried(t *testing.T) {
	c := newSource(t)
	remote := c.newRemote()
	tip := c.publish(push, twoTenants("1")).Commit
	remote.hook("pre-receive", "echo called >> calls; echo 'frozen until Monday' >&2; exit 1")
	_, err := c.try(push, twoTenants("2"))
	expect(t, "error", fmt.Sprint(err), "origin refused the push to rendered: [remote rejected] (pre-receive hook declined); remote: frozen until Monday")
	calls, err := os.ReadFile(filepath.Join(remote.dir, "calls"))
	must(t, err)
	expect(t, "calls", string(calls), "called\n")
	expect(t, "tips", []string{remote.git("rev-parse", "rendered"), c.git("rev-parse", "rendered")}, []string{tip, tip})
}

func TestLostRaceIsJudgedAgainstTheWinner(t *testing.T) {
	c := newSource(t)
	remote := c.newRemote()
	c.publish(push, twoTenants("1"))
	winner := c.publish(Branch{}, selection(tenant("initech", claim("data")))).Commit
	c.git("push", "origin", "rendered:refs/heads/winner")
	checkout{t, filepath.Join(c.dir, ".git")}.hook("pre-push", "git --git-dir='"+filepath.ToSlash(remote.dir)+"' update-ref refs/heads/rendered winner")
	outcome, err := c.try(push, twoTenants("2"))
	refused(t, outcome, err, "error[removal]")
	expect(t, "tip", remote.git("rev-parse", "rendered"), winner)
}

func TestCredentialsAreNeverPrinted(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	t.Setenv("no_proxy", "*")
	host := strings.TrimPrefix(server.URL, "http://")
	c := newSource(t)
	for _, url := range []string{"http://bot:s3cret@" + host + "/x", "http://s3cret@" + host + "/x", "http://" + host + "/x?token=s3cret"} {
		_, err := c.try(Branch{Push: true, Remote: url}, twoTenants("1"))
		if err == nil || strings.Contains(err.Error(), "s3cret") || !strings.Contains(err.Error(), host) {
			t.Errorf("%s: got %v", url, err)
		}
	}
}

func TestReadBranch(t *testing.T) {
	c := newSource(t)
	remote := c.newRemote()
	tipSeenFrom := func(c checkout, remote string) string {
		previous, err := ReadBranch(t.Context(), c.open(), "rendered", remote, "shop")
		must(t, err)
		expect(t, "exists", previous.Exists, previous.Commit != "")
		if previous.Exists {
			expect(t, "source", previous.Source, c.git("rev-parse", "HEAD"))
		}
		return previous.Commit
	}
	expect(t, "before the first publish", tipSeenFrom(c, ""), "")
	first := c.publish(push, twoTenants("1")).Commit
	expect(t, "in a fresh shallow clone", tipSeenFrom(remote.clone("--depth=1"), ""), first)

	second := remote.clone().publish(push, twoTenants("2")).Commit
	expect(t, "the local branch, with no fetch", tipSeenFrom(c, ""), first)
	expect(t, "a remote that is named", tipSeenFrom(c, "origin"), second)
	expect(t, "the local branch being behind", tipSeenFrom(c, ""), second)

	offline := remote.clone()
	must(t, os.RemoveAll(remote.dir))
	expect(t, "offline", tipSeenFrom(offline, ""), second)
	if _, err := ReadBranch(t.Context(), offline.open(), "other", "", "shop"); err == nil {
		t.Error("a remote that cannot be reached was taken to lack the branch")
	}
}

func TestMissingCredentialsNameTheWayOut(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	for name, value := range map[string]string{"no_proxy": "*", "GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": ""} {
		t.Setenv(name, value)
	}
	_, err := ReadBranch(t.Context(), newSource(t).open(), "rendered", server.URL, "shop")
	if err == nil || !strings.Contains(err.Error(), "let the checkout keep its credentials") {
		t.Errorf("got %v", err)
	}
}
