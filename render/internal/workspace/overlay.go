package workspace

import (
	"cmp"
	"io/fs"
	"slices"
	"testing/fstest"

	"github.com/fleetgen/fleetgen/render/internal/mount"
)

// Overlay returns a fleet with some files added or replaced.
func Overlay(fsys fs.FS, files fstest.MapFS) fs.FS { return overlay{fsys, files} }

type overlay struct {
	under fs.FS
	over  fstest.MapFS
}

func (o overlay) holder(name string) fs.FS {
	if _, err := o.over.Stat(name); err == nil {
		return o.over
	}
	return o.under
}

func (o overlay) Mount(dir string) error                 { return mount.Add(o.under, dir) }
func (o overlay) Open(name string) (fs.File, error)      { return o.holder(name).Open(name) }
func (o overlay) Stat(name string) (fs.FileInfo, error)  { return fs.Stat(o.holder(name), name) }
func (o overlay) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(o.holder(name), name) }
func (o overlay) ReadLink(name string) (string, error)   { return fs.ReadLink(o.holder(name), name) }

func (o overlay) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(o.under, name)
	added, absent := o.over.ReadDir(name)
	if absent != nil {
		return entries, err
	}
	entries = append(added, entries...)
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), nil
}
