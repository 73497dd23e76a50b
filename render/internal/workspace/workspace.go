// Package workspace finds a fleet on disk, and opens the versions of it that git holds.
package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/git"
	"github.com/fleetgen/fleetgen/render/internal/mount"
)

// Workspace is a fleet's folder.
type Workspace struct {
	// Root is the folder's absolute path.
	Root string
	// Dir is its path from the folder that a run over several fleets started in, and otherwise "".
	Dir string
	// Files refuses any path or link that leaves the folder, except for the files of fleet.shared.
	Files fs.FS
	// Compile compiles Files, or another version of the fleet. A command
	// replaces it to add its cache and its progress bar.
	Compile func(context.Context, fs.FS, compile.Options) (*compile.Result, error)
}

// Find opens the nearest fleet at or above a folder. It stays open until the process ends.
func Find(start string) (*Workspace, error) {
	start, err := filepath.Abs(start)
	if err != nil {
		return nil, err
	}
	if dir := fleetAbove(start); dir != "" {
		return open(dir)
	}
	none := noFleet(start)
	if below, _ := fleetsBelow(start); below != nil { // only for the hint
		none[0] = none[0].WithHint("this command works on one fleet; name it with -C: %s", diag.Some(below, 5))
	}
	return nil, none
}

func noFleet(start string) diag.List {
	return diag.List{diag.New(diag.Input, diag.Pos{}, "no fleet in %s or above it", start).
		WithHint(`a fleet is a folder with schema/ and tenants/; "fleetgen init" writes one, and -C DIR points at one`)}
}

func isFleet(dir string) bool {
	return isDir(filepath.Join(dir, "schema")) && isDir(filepath.Join(dir, "tenants"))
}

// fleetAbove returns the nearest fleet at or above a folder, or "".
func fleetAbove(dir string) string {
	for ; !isFleet(dir); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

func open(dir string) (*Workspace, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &Workspace{Root: dir, Files: mount.New(root.FS(), func(shared string) (fs.FS, error) { return openOutside(dir, shared) }), Compile: compile.Compile}, nil
}

// openOutside opens a folder by its path from a fleet. It refuses what a commit could not hold in the same way.
func openOutside(fleet, dir string) (fs.FS, error) {
	fleet, err := filepath.EvalSymlinks(fleet)
	if err != nil {
		return nil, err
	}
	dir = filepath.Join(fleet, dir)
	if top := git.WorkTreeTop(fleet); top != "" {
		if fromTop, err := filepath.Rel(top, dir); err != nil || !filepath.IsLocal(fromTop) {
			return nil, mount.ErrOutsideRepository
		}
	}
	if actual, err := filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	} else if actual != dir {
		return nil, errors.New("its path has a symbolic link")
	}
	if !isDir(dir) {
		return nil, errors.New("it is not a folder")
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return root.FS(), nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Load reads the fleet, and renders nothing.
func (w *Workspace) Load(ctx context.Context) (*fleet.Fleet, error) {
	return compile.Load(ctx, w.Files)
}
