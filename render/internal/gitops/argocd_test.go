package gitops

import (
	"path"
	"testing"

	"github.com/gobwas/glob"
)

// Argo CD matches destinations with this library.
func TestArgoGlobAdmitsTheSameNames(t *testing.T) {
	names := []string{"pay-a", "pay-m", "pay-z", "pay-7", "pay--", "pay-ab", "pay-", "web", "eu.1", "EU_1"}
	for _, pattern := range []string{"*", "pay-*", "pay-?", "pay-[a-m]", "pay-[a-c0-9]", "pay-[^a]", "pay-[^a-z]", "pay-[m]", "[pw]*", "[A-Z]*_[0-9]", "eu.1"} {
		theirs, err := glob.Compile(argoGlob(pattern))
		if err != nil {
			t.Fatalf("%s became %s: %v", pattern, argoGlob(pattern), err)
		}
		for _, name := range names {
			if ours, _ := path.Match(pattern, name); theirs.Match(name) != ours {
				t.Errorf("%s matches %s: %v, but %s differs", pattern, name, ours, argoGlob(pattern))
			}
		}
	}
}
