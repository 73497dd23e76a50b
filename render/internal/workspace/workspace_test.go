package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func writeFiles(t *testing.T, names ...string) string {
	t.Helper()
	files := fstest.MapFS{}
	for _, name := range names {
		files[name] = &fstest.MapFile{}
	}
	dir := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestFindTakesTheNearestFleet(t *testing.T) {
	top := writeFiles(t, ".git/HEAD", "schema/a.cue", "tenants/a.yaml", "apps/shop/schema/a.cue", "apps/shop/tenants/eu/a.yaml", "apps/half/schema/a.cue")
	for start, want := range map[string]string{".": "", "apps/shop/tenants/eu": "apps/shop", "apps/half": ""} {
		w, err := Find(filepath.Join(top, start))
		if err != nil {
			t.Fatal(err)
		}
		if w.Root != filepath.Join(top, want) || Alone(w).PathInRepository() != want {
			t.Errorf("from %s: got %s, at %q in the repository", start, w.Root, Alone(w).PathInRepository())
		}
	}
	if _, err := Find(writeFiles(t, "schema/a.cue")); err == nil || !strings.Contains(err.Error(), "no fleet in") {
		t.Errorf("got %v", err)
	}
}

func TestFilesStayInTheFleet(t *testing.T) {
	top := writeFiles(t, "outside", "fleet/schema/a.cue", "fleet/tenants/a.yaml")
	if err := os.Symlink("../../outside", filepath.Join(top, "fleet/tenants/b.yaml")); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	w, err := Find(filepath.Join(top, "fleet"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := fs.ReadFile(w.Files, "tenants/b.yaml"); err == nil {
		t.Error("a link led out of the fleet")
	}
	if path := Alone(w).PathInRepository(); path != "" {
		t.Errorf("outside a repository, the path is %q", path)
	}
}
