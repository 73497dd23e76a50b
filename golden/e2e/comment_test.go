//go:build e2e

package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// TestDiffComment follows one pull request through the command line. Package
// forge tests each host's API in detail.
func TestDiffComment(t *testing.T) {
	type comment struct {
		ID   int               `json:"id"`
		Body string            `json:"body"`
		User map[string]string `json:"user"`
	}
	account := map[string]string{"login": "fleet-bot"}
	var mutex sync.Mutex
	comments := []comment{}
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		sent := comment{ID: 1, User: account}
		_ = json.NewDecoder(r.Body).Decode(&sent)
		switch route := r.Method + " " + strings.TrimPrefix(r.URL.Path, "/repos/org/fleet/issues"); {
		case r.Header.Get("Authorization") != "Bearer good-t0ken":
			w.WriteHeader(http.StatusUnauthorized)
			_, _ = io.WriteString(w, `{"message": "Bad credentials"}`)
			return
		case route == "GET /user":
			_ = json.NewEncoder(w).Encode(account)
			return
		case route == "POST /7/comments":
			comments = append(comments, sent)
		case route == "PATCH /comments/1":
			comments[0] = sent
		}
		_ = json.NewEncoder(w).Encode(comments)
	}))
	defer host.Close()

	// The tests may themselves run for a pull request, which must get no comment.
	var env []string
	ofCI := regexp.MustCompile(`^(CI_|GITHUB_|GH_|GITLAB_|SYSTEM_|BUILD_|TF_|AZURE_|FLEETGEN_TOKEN)`)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); ofCI.MatchString(name) {
			env = append(env, name+"=")
		}
	}
	env = append(env, "GITHUB_API_URL="+host.URL, "GITHUB_REPOSITORY=org/fleet", "GITHUB_REF=refs/pull/7/merge")
	dir := reviewedFleet(t, 10, "hello")
	job := func(token string, status int, said, inComment string) {
		t.Helper()
		r := invocation{dir: dir, env: append(env, "GITHUB_TOKEN="+token)}.run(t, binary(t), "diff", "--dir", "out", "--comment")
		mutex.Lock()
		defer mutex.Unlock()
		if r.status != status || !strings.Contains(r.stderr, said) || !strings.Contains(r.stdout, "shop:2") || strings.Contains(r.String(), token) {
			t.Fatal(r)
		}
		if len(comments) != 1 || !strings.Contains(comments[0].Body, inComment) {
			t.Fatalf("want one comment with %q, got %v", inComment, comments)
		}
	}
	job("good-t0ken", 0, "posted the comment on GitHub pull request 7", "+ shop:2")
	writeFiles(t, dir, map[string]string{"tenants/t001.yaml": "config: {replicas: many}"})
	job("good-t0ken", 1, "updated the comment", "tenants/t001.yaml")
	job("stale-t0ken", 2, "the token in GITHUB_TOKEN was refused", "tenants/t001.yaml")

	// Several fleets share one comment, which is not that of any single fleet.
	dir = twoChangedFleets(t)
	invocation{dir: dir, env: append(env, "GITHUB_TOKEN=good-t0ken")}.run(t, binary(t), "diff", "--dir", "out", "--comment").must(t)
	mutex.Lock()
	defer mutex.Unlock()
	if len(comments) != 2 || strings.Count(comments[1].Body, "### fleetgen ") != 2 {
		t.Fatalf("want one more comment, about two fleets; got %v", comments)
	}
}
