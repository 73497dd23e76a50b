package git

import (
	"io/fs"
	"path"
	"slices"
	"sync"

	"github.com/fleetgen/fleetgen/render/internal/mount"
)

// RecordingFS is a fleet's folder that records what is opened outside the source
// folders, through a link or a layer's "files". Those files are source too.
type RecordingFS struct {
	FS     fs.FS
	opened sync.Map
}

// ExtraInputs returns the recorded paths, without those inside a recorded folder.
func (r *RecordingFS) ExtraInputs() []string {
	var paths []string
	for key := range r.opened.Range {
		covered := false
		for dir := path.Dir(key.(string)); dir != "." && !covered; dir = path.Dir(dir) {
			_, covered = r.opened.Load(dir)
		}
		if !covered {
			paths = append(paths, key.(string))
		}
	}
	slices.Sort(paths)
	return paths
}

func (r *RecordingFS) record(name string) {
	if name != "." && fs.ValidPath(name) && !isSource(name) {
		r.opened.Store(name, true)
	}
}

// Mount implements mount.Mounter. All of the folder is source.
func (r *RecordingFS) Mount(dir string) error {
	err := mount.Add(r.FS, dir)
	if err == nil {
		r.opened.Store(dir, true)
	}
	return err
}

// Open implements fs.FS.
func (r *RecordingFS) Open(name string) (fs.File, error) {
	r.record(name)
	return r.FS.Open(name)
}

// Stat implements fs.StatFS.
func (r *RecordingFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(r.FS, name) }

// Lstat implements fs.ReadLinkFS. It records a missing file, which may be one that
// is not committed yet.
func (r *RecordingFS) Lstat(name string) (fs.FileInfo, error) {
	info, err := fs.Lstat(r.FS, name)
	if err != nil {
		r.record(name)
	}
	return info, err
}

// ReadLink implements fs.ReadLinkFS.
func (r *RecordingFS) ReadLink(name string) (string, error) {
	r.record(name)
	return fs.ReadLink(r.FS, name)
}
