package output

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fleetgen/fleetgen/render/internal/compile"
)

func twoTenants(value string) *compile.Result {
	return fleetOf(tenant("acme", configMap("a", value), configMap("b", "1")), tenant("globex", configMap("a", "1")).at("eu/west/globex"))
}

func symlink(t *testing.T, target, link string) {
	t.Helper()
	must(t, os.RemoveAll(link))
	if err := os.Symlink(target, link); err != nil {
		t.Skip("no symbolic links here:", err)
	}
}

func TestFolderRewritesOnlyWhatDiffers(t *testing.T) {
	dir, past := t.TempDir(), time.Unix(1e9, 0)
	render(t, dir, twoTenants("1"))
	for path := range contents(t, dir) {
		must(t, os.Chtimes(filepath.Join(dir, path), past, past))
	}
	render(t, dir, twoTenants("2"))
	var touched []string
	for path := range contents(t, dir) {
		if info, err := os.Stat(filepath.Join(dir, path)); err != nil || !info.ModTime().Equal(past) {
			touched = append(touched, path)
		}
	}
	slices.Sort(touched)
	expect(t, "touched", touched, []string{"acme", "acme/configmap-a.yaml"})
}

func TestFolderRepairsHandEdits(t *testing.T) {
	dir := t.TempDir()
	render(t, dir, twoTenants("1"))
	want := contents(t, dir)
	writeFile(t, dir, "acme/configmap-a.yaml", want["acme/configmap-a.yaml"]+"#")
	writeFile(t, dir, "acme/configmap-b.yaml", "")
	must(t, os.RemoveAll(filepath.Join(dir, "eu")))
	expect(t, "findings", render(t, dir, twoTenants("1")).Plans[0].Findings, nil)
	expect(t, "output", contents(t, dir), want)
}

func TestFolderPrunesOnlyWhatItOwns(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "acme/mine.yaml", "mine")
	must(t, os.Mkdir(filepath.Join(dir, "empty"), 0o755))
	render(t, dir, named("blog", fleetOf(tenant("acme", configMap("blog", "1")))))
	want := contents(t, dir)
	render(t, dir, twoTenants("1"))
	render(t, dir, fleetOf(retired("acme"), retired("globex")))
	want[".fleetgen/shop.index"] = `{"format":1,"fleet":"shop"}` + "\n"
	expect(t, "output", contents(t, dir), want)
}

func TestFolderAdoptsIdenticalFiles(t *testing.T) {
	dir := t.TempDir()
	render(t, dir, twoTenants("1"))
	want := contents(t, dir)
	must(t, os.RemoveAll(filepath.Join(dir, indexFolder)))
	expect(t, "changes", render(t, dir, twoTenants("1")).Plans[0].Changes, nil)
	expect(t, "output", contents(t, dir), want)
}

func TestFolderRefusesAndWritesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(t *testing.T, dir, outside string)
		words   string
	}{
		"someone's file": {func(t *testing.T, dir, _ string) { writeFile(t, dir, "acme/configmap-b.yaml", "mine") }, "does not own acme/configmap-b.yaml"},
		"another fleet's file, though identical": {
			func(t *testing.T, dir, _ string) { render(t, dir, named("blog", twoTenants("1"))) }, `the fleet "blog" owns acme/configmap-a.yaml`,
		},
		"a file where a folder goes": {func(t *testing.T, dir, _ string) { writeFile(t, dir, "eu/west", "") }, "in the way at eu/west"},
		"a folder where a file goes": {func(t *testing.T, dir, _ string) { writeFile(t, dir, "acme/configmap-a.yaml/x", "") }, "in the way at acme/configmap-a.yaml"},
		"a linked folder":            {func(t *testing.T, dir, outside string) { symlink(t, outside, filepath.Join(dir, "eu")) }, "in the way at eu"},
		"a linked index folder":      {func(t *testing.T, dir, outside string) { symlink(t, outside, filepath.Join(dir, indexFolder)) }, "in the way at .fleetgen"},
		"a damaged index":            {func(t *testing.T, dir, _ string) { writeFile(t, dir, indexPath("shop"), indexListing("../x.yaml")) }, "damaged at line 3"},
		"a removal":                  {func(t *testing.T, dir, _ string) { render(t, dir, fleetOf(tenant("old", claim("x")))) }, "error[removal]"},
	} {
		t.Run(name, func(t *testing.T) {
			base := t.TempDir()
			dir, outside := filepath.Join(base, "out"), filepath.Join(base, "outside")
			must(t, os.Mkdir(dir, 0o755))
			must(t, os.Mkdir(outside, 0o755))
			c.prepare(t, dir, outside)
			want := contents(t, base)
			outcome, err := Folder{Dir: dir}.Write(t.Context(), twoTenants("1"))
			refused(t, outcome, err, c.words)
			expect(t, "files", contents(t, base), want)
		})
	}
}

func TestFolderFollowsNoLinkInAnOwnedPlace(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	render(t, dir, twoTenants("1"))
	writeFile(t, outside, "west/globex/configmap-a.yaml", "precious")
	want := contents(t, outside)
	symlink(t, filepath.Join(outside, "west/globex/configmap-a.yaml"), filepath.Join(dir, "acme/configmap-a.yaml"))
	symlink(t, outside, filepath.Join(dir, "eu"))

	next := fleetOf(tenant("acme", configMap("a", "2")), retired("globex"))
	render(t, dir, next)
	expect(t, "outside", contents(t, outside), want)
	must(t, os.Remove(filepath.Join(dir, "eu")))
	expect(t, "output", contents(t, dir), fromNothing(t, next))
}

func TestFolderKeepsClearOfTheSource(t *testing.T) {
	base := t.TempDir()
	fleet := filepath.Join(base, "fleet")
	writeFile(t, fleet, "schema/app.cue", "")
	symlink(t, filepath.Join(fleet, "schema"), filepath.Join(base, "link"))
	want := contents(t, base)
	for dir, words := range map[string]string{
		"fleet": "is the fleet itself", "fleet/tenants": "tenants/", "fleet/releases/a/b": "releases/", "link/out": "schema/", ".": "tenants/",
	} {
		_, err := Folder{Dir: filepath.Join(base, dir), Fleet: fleet}.Write(t.Context(), fleetOf(tenant("a", claim("x")).at("fleet/tenants")))
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: got %v", dir, err)
		}
	}
	expect(t, "files", contents(t, base), want)
	for _, dir := range []string{"fleet/out", "fleet/tenants-out", "."} {
		must(t, Folder{Dir: filepath.Join(base, dir), Fleet: fleet}.Check())
	}
}
