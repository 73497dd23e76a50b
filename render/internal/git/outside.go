package git

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/mount"
)

// lister lists the files at or below some paths, in one version of a repository.
type lister func(r *Repo, paths ...string) ([]Entry, error)

// outside reads a folder that is not in the fleet, from the same version as the snapshot.
func (s *Snapshot) outside(ctx context.Context, r *Repo, list lister, dir string) (fs.FS, error) {
	if dir = path.Join(r.prefix, dir); !fs.ValidPath(dir) {
		return nil, mount.ErrOutsideRepository
	}
	here, err := filepath.EvalSymlinks(r.dir)
	if err != nil {
		return nil, err
	}
	top, err := open(ctx, filepath.Join(here, strings.Repeat("../", strings.Count(r.prefix, "/"))), r.env)
	if err != nil {
		return nil, err
	}
	defer top.Close()
	// The folders above dir may have settings files, or be a submodule.
	first, _, _ := strings.Cut(dir, "/")
	entries, err := list(top, append([]string{first}, settingsFiles...)...)
	if err != nil {
		return nil, err
	}
	files := &Snapshot{tree: treeFS{&node{name: ".", mode: Folder}, s.tree.failure}}
	if err := files.fill(ctx, top, files.tree.root, ".", entries, func(file string) bool { return strings.HasPrefix(file, dir+"/") }); err != nil {
		return nil, err
	}
	return fs.Sub(files.tree, dir)
}
