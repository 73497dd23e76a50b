package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"testing/fstest"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/staging"
)

// Change is the new content of a file under tenants/.
type Change struct {
	File          string
	Before, After []byte
	IsNew         bool
}

// Preview returns a fleet as it would be after some changes.
func Preview(fsys fs.FS, changes ...Change) fs.FS {
	files := fstest.MapFS{}
	for _, c := range changes {
		files[c.File] = &fstest.MapFile{Data: c.After, Mode: 0o644}
	}
	return Overlay(fsys, files)
}

// Write makes all of the changes or none. The caller must hold the lock.
func (w *Workspace) Write(changes ...Change) error {
	area, err := staging.New(filepath.Join(w.Root, "tenants"))
	if err != nil {
		return err
	}
	defer area.Remove()
	files := make([]stagedFile, len(changes))
	for i, c := range changes {
		files[i] = stagedFile{Change: c, area: area, name: strconv.Itoa(i), target: filepath.Join(w.Root, filepath.FromSlash(c.File))}
		if err := files[i].stage(); err != nil {
			return fmt.Errorf("cannot write %s: %w", c.File, err)
		}
	}
	// Checking a large fleet takes long enough for someone to save an edit.
	for _, file := range files {
		if now, err := os.ReadFile(file.target); file.IsNew != errors.Is(err, fs.ErrNotExist) || !bytes.Equal(now, file.Before) {
			return diag.List{diag.New(diag.Input, diag.Pos{File: file.File}, "the file changed while the edit was being checked").WithHint("run the command again")}
		}
	}
	for i, file := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(file.target), 0o777), os.Rename(area.Path(file.name), file.target)); err != nil {
			for _, written := range files[:i] {
				err = errors.Join(err, written.undo())
			}
			return fmt.Errorf("cannot write %s: %w", file.File, err)
		}
	}
	return nil
}

// stagedFile is a change whose content waits in an area, before and after.
type stagedFile struct {
	Change
	area         staging.Area
	name, target string
}

func (f *stagedFile) oldName() string { return path.Join("old", f.name) }

func (f *stagedFile) stage() (err error) {
	if err := errors.Join(f.area.Write(f.name, f.After), f.area.Sync(f.name)); err != nil || f.IsNew {
		return err
	}
	if f.target, err = filepath.EvalSymlinks(f.target); err != nil {
		return err
	}
	info, err := os.Stat(f.target)
	if err != nil {
		return err
	}
	mode := info.Mode().Perm()
	return errors.Join(f.area.Write(f.oldName(), f.Before), os.Chmod(f.area.Path(f.oldName()), mode), os.Chmod(f.area.Path(f.name), mode))
}

func (f *stagedFile) undo() error {
	if f.IsNew {
		return os.Remove(f.target)
	}
	return os.Rename(f.area.Path(f.oldName()), f.target)
}
