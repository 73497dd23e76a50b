// Package mount lets a fleet's files reach a folder outside the fleet, for fleet.shared.
// The files there keep their true paths from the fleet, such as ../customers/acme.yaml,
// so findings can name them as they name any other file.
package mount

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"sync"
)

// ErrOutsideRepository is the error for a folder that no commit of the fleet could hold.
var ErrOutsideRepository = errors.New("it is outside the repository")

// Mounter is a fleet's files that can reach another folder. One that wraps others passes the call on.
type Mounter interface {
	Mount(dir string) error
}

// Add makes a folder readable through fsys. dir is a clean path that starts with "../".
func Add(fsys fs.FS, dir string) error {
	if m, ok := fsys.(Mounter); ok {
		return m.Mount(dir)
	}
	return errors.New("it is outside the files that were given")
}

// Within returns a clean path relative to a folder that is it or holds it.
func Within(dir, name string) (rest string, ok bool) {
	if dir == name {
		return ".", true
	}
	if rest, ok = strings.CutPrefix(name, dir+"/"); dir == "." {
		rest, ok = name, true
	}
	return rest, ok && fs.ValidPath(rest)
}

// FS is a fleet's own files, and the folders that have been mounted.
type FS struct {
	own     fs.FS
	open    func(dir string) (fs.FS, error)
	mounted sync.Map // of fs.FS, by folder
}

// New returns files that call open for a folder to mount.
func New(own fs.FS, open func(dir string) (fs.FS, error)) *FS { return &FS{own: own, open: open} }

// Mount implements Mounter.
func (m *FS) Mount(dir string) error {
	if _, done := m.mounted.Load(dir); done {
		return nil
	}
	files, err := m.open(dir)
	if err == nil {
		m.mounted.Store(dir, files)
	}
	return err
}

// route leaves any other path outside the fleet to own, which refuses it.
func (m *FS) route(name string) (fs.FS, string) {
	for dir := name; strings.HasPrefix(dir, "../"); dir = path.Dir(dir) {
		if files, ok := m.mounted.Load(dir); ok {
			rest, _ := Within(dir, name)
			return files.(fs.FS), rest
		}
	}
	return m.own, name
}

// Open implements fs.FS.
func (m *FS) Open(name string) (fs.File, error) {
	files, name := m.route(name)
	return files.Open(name)
}

// Stat implements fs.StatFS.
func (m *FS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(m.route(name)) }

// Lstat implements fs.ReadLinkFS.
func (m *FS) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(m.route(name)) }

// ReadLink implements fs.ReadLinkFS.
func (m *FS) ReadLink(name string) (string, error) { return fs.ReadLink(m.route(name)) }

// ReadDir implements fs.ReadDirFS.
func (m *FS) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(m.route(name)) }
