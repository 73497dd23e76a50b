package mount

import (
	"io/fs"
	"testing"
	"testing/fstest"
)

func TestOnlyAMountedFolderIsReadable(t *testing.T) {
	top := fstest.MapFS{"web/a": {Data: []byte("own")}, "customers/a": {Data: []byte("shared")}, "customers-old/a": {}, "secret": {}}
	own, _ := fs.Sub(top, "web")
	files := New(own, func(dir string) (fs.FS, error) { return fs.Sub(top, dir[len("../"):]) })
	if _, err := fs.ReadFile(files, "../customers/a"); err == nil {
		t.Error("a folder was read before it was mounted")
	}
	if err := Add(files, "../customers"); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"a": "own", "../customers/a": "shared", "../customers-old/a": "", "../customers/../secret": "", "../secret": ""} {
		if got, err := fs.ReadFile(files, name); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
	if Add(own, "../customers") == nil {
		t.Error("plain files took a mount")
	}
}
