package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var exampleSession = regexp.MustCompile("(?m)^\\$ fleetgen (-C docs/example-(?:rollout|platform)\\b.*)\n((?:[^$`\n].*\n|\n)*)")

func TestRolloutPagesShowWhatTheExamplePrints(t *testing.T) {
	for _, page := range []string{"rollout.md", "deploying.md", "sync.md"} {
		text, err := os.ReadFile(filepath.Join(checkout, "docs", page))
		sessions := exampleSession.FindAllStringSubmatch(string(text), -1)
		if len(sessions) == 0 {
			t.Fatalf("%s has no example (%v)", page, err)
		}
		for _, session := range sessions {
			cmd := exec.Command("fleetgen", strings.Fields(session[1])...)
			cmd.Dir, cmd.Env = checkout, append(os.Environ(), "FLEETGEN_CACHE="+t.TempDir())
			if got, err := cmd.CombinedOutput(); err != nil || string(got) != session[2] {
				t.Errorf("%s: fleetgen %s printed (%v)\n%s", page, session[1], err, got)
			}
		}
	}
}
