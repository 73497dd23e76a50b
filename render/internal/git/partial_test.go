package git

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAPartialCloneFetchesInOneRequest(t *testing.T) {
	all := files{".gitattributes": "*.txt eol=crlf\n"}
	for i := range 20 {
		all[fmt.Sprintf("tenants/t%d.yaml", i)] = fmt.Sprintln("# tenant", i)
		all[fmt.Sprintf("schema/%d.txt", i)] = fmt.Sprintln("converted", i)
	}
	origin := newCheckout(t, all)
	origin.git("config", "uploadpack.allowFilter", "true")
	want := maps.Clone(all)
	for name := range want {
		if strings.HasSuffix(name, ".txt") {
			want[name] = strings.ReplaceAll(want[name], "\n", "\r\n")
		}
	}
	clone := checkout{t, t.TempDir()}
	clone.git("clone", "--quiet", "--no-checkout", "--filter=blob:none", "file://"+filepath.ToSlash(origin.dir), ".")

	trace := filepath.Join(t.TempDir(), "trace")
	t.Setenv("GIT_TRACE", trace)
	// One request is for the attributes, one for plain files and one for converted ones.
	// The second round finds all in the clone.
	for range 2 {
		expect(t, "the files", contents(t, clone.at("HEAD")), want)
		calls, err := os.ReadFile(trace)
		must(t, err)
		expect(t, "the requests", strings.Count(string(calls), "built-in: git fetch"), 3)
	}
}
