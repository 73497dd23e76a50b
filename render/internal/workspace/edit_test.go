package workspace

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWriteChangesAllFilesOrNone(t *testing.T) {
	first := []Change{{File: "tenants/a.yaml", Before: []byte("old"), After: []byte("new")}, {File: "tenants/eu/b.yaml", IsNew: true}}
	for name, last := range map[string]Change{
		"saved meanwhile":   {File: "tenants/c.yaml", Before: []byte("older")},
		"created meanwhile": {File: "tenants/c.yaml", IsNew: true},
		"cannot be placed":  {File: "tenants/eu/b.yaml/d.yaml", IsNew: true},
	} {
		w := &Workspace{Root: t.TempDir()}
		if err := os.Mkdir(filepath.Join(w.Root, "tenants"), 0o777); err != nil {
			t.Fatal(err)
		}
		for _, file := range []string{"a.yaml", "c.yaml"} {
			if err := os.WriteFile(filepath.Join(w.Root, "tenants", file), []byte("old"), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		err := w.Write(first[0], first[1], last)
		text, _ := os.ReadFile(filepath.Join(w.Root, first[0].File))
		if _, absent := os.Stat(filepath.Join(w.Root, first[1].File)); err == nil || string(text) != "old" || absent == nil {
			t.Errorf("%s: got %v, with %q left", name, err, text)
		}
	}
}
