package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/mount"
)

// Snapshot is the fleet's folder as a fresh and complete checkout would have it,
// with real links, submodules and filters. It does not depend on the work tree's
// state, and does not change. The source folders are read at once, and any other
// file only if it is opened.
type Snapshot struct {
	*mount.FS
	tree        treeFS
	takeArchive ArchiveRule

	mu       sync.Mutex
	archives map[string]bool
}

// ArchiveRule decides whether a snapshot takes a chart archive that git ignores
// from the work tree. The files and the path are those of the archive's repository.
// A nil rule takes none.
type ArchiveRule func(files fs.FS, path string) bool

// Err returns the first failure to read a file that was opened. A caller must check
// it after use, because some readers take a file that they cannot read for absent.
func (s *Snapshot) Err() error {
	if err := s.tree.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// notInClone says that git works, but this clone lacks what a file needs.
type notInClone struct{ cause, hint string }

func (e notInClone) Error() string { return e.cause }

// readFailure is a refusal if the user can complete the clone, and otherwise git's failure.
func readFailure(name string, err error) error {
	if missing, ok := errors.AsType[notInClone](err); ok {
		return diag.List{diag.New(diag.Input, diag.Pos{}, "cannot read %s from git: %s", name, missing.cause).WithHint("%s", missing.hint)}
	}
	return fmt.Errorf("cannot read %s from git: %w", name, err)
}

// Archives returns the chart archives that were read from the work tree.
func (s *Snapshot) Archives() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.archives))
}

func (r *Repo) snapshot(ctx context.Context, list lister, takeArchive ArchiveRule) (*Snapshot, error) {
	entries, err := list(r, r.pathsWithSettings()...)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{tree: newTreeFS(&node{name: ".", mode: Folder}), takeArchive: takeArchive, archives: map[string]bool{}}
	s.FS = mount.New(s.tree, func(dir string) (fs.FS, error) { return s.outside(ctx, r, list, dir) })
	return s, s.fill(ctx, r, s.tree.root, ".", entries, isSource)
}

// content is a file's data, or why it is not available.
type content struct {
	data []byte
	err  error
}

// fill puts a repository's entries under a folder, which is at dir in the snapshot.
func (s *Snapshot) fill(ctx context.Context, r *Repo, root *node, dir string, entries []Entry, readNow func(path string) bool) error {
	converter, err := r.newConverter(ctx, entries)
	if err != nil {
		return err
	}
	var files []Entry
	var nodes []*node
	for _, entry := range entries {
		if strings.HasPrefix(entry.Path, "../") { // only the converter needs it
			continue
		}
		switch n := root.add(entry.Path, entry.Mode); {
		case entry.Mode == Submodule:
			n.mode = Folder
			n.load = func() error { return s.fillSubmodule(ctx, r, n, path.Join(dir, entry.Path), entry) }
		case readNow(entry.Path):
			files, nodes = append(files, entry), append(nodes, n)
		default:
			n.load = func() error {
				contents, err := converter.read(ctx, []Entry{entry})
				if err != nil {
					return err
				}
				n.data = contents[0].data
				return contents[0].err
			}
		}
	}
	contents, err := converter.read(ctx, files)
	if err != nil {
		return err
	}
	for i, n := range nodes {
		n.data, n.err = contents[i].data, contents[i].err
	}
	return s.addArchives(ctx, r, root, dir)
}

// read returns files as a checkout would write them, in order.
func (c *converter) read(ctx context.Context, files []Entry) ([]content, error) {
	var converted []Entry
	var ids []string
	position := map[string]int{} // in ids. Releases are mostly copies of one another.
	for _, file := range files {
		if _, converts := c.conversions[file.Path]; converts {
			converted = append(converted, file)
		} else if _, listed := position[file.ID]; !listed {
			position[file.ID], ids = len(ids), append(ids, file.ID)
		}
	}
	blobs, err := c.repo.Read(ctx, ids)
	if err != nil {
		return nil, err
	}
	checkedOut, err := c.checkOut(ctx, converted)
	if err != nil {
		return nil, err
	}
	contents := make([]content, len(files))
	for i, file := range files {
		if _, converts := c.conversions[file.Path]; converts {
			contents[i], checkedOut = checkedOut[0], checkedOut[1:]
		} else {
			contents[i].data = blobs[position[file.ID]]
		}
	}
	return contents, nil
}

// addArchives adds what "helm dependency build" has fetched into the work tree.
func (s *Snapshot) addArchives(ctx context.Context, r *Repo, root *node, dir string) error {
	if s.takeArchive == nil {
		return nil
	}
	out, err := r.run(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", "*.tgz")
	if err != nil {
		return err
	}
	// root may be in the middle of its own load, so the rule gets a copy without it.
	files := newTreeFS(&node{name: ".", mode: Folder, children: root.children})
	taken := slices.DeleteFunc(records(out), func(archive string) bool {
		_, err := files.Lstat(archive)
		info, onDiskErr := os.Lstat(filepath.Join(r.dir, archive))
		return !errors.Is(err, fs.ErrNotExist) || onDiskErr != nil || !info.Mode().IsRegular() || !s.takeArchive(files, archive)
	})
	for _, archive := range taken {
		n := root.add(archive, File)
		n.load = func() (err error) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.archives[path.Join(dir, archive)] = true
			n.data, err = os.ReadFile(filepath.Join(r.dir, archive))
			return err
		}
	}
	return nil
}

// fillSubmodule reads a submodule from its checkout or, where it has since been
// moved or removed, from the copy that git keeps.
func (s *Snapshot) fillSubmodule(ctx context.Context, r *Repo, n *node, dir string, entry Entry) error {
	for _, gitDir := range []string{filepath.Join(r.dir, entry.Path, ".git"), filepath.Join(r.commonDir, "modules", r.prefix, entry.Path)} {
		if _, err := os.Stat(gitDir); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			continue
		}
		workTree := filepath.Dir(gitDir)
		sub, err := open(ctx, workTree, append(withoutRepository(r.env), "GIT_DIR="+gitDir, "GIT_WORK_TREE="+workTree))
		if err != nil {
			return err
		}
		if commit, err := sub.find(ctx, entry.ID); err != nil {
			return err
		} else if commit == "" {
			continue
		}
		entries, err := sub.list(ctx, entry.ID, ".")
		if err != nil {
			return err
		}
		defer sub.Close()
		return s.fill(ctx, sub, n, dir, entries, func(string) bool { return true })
	}
	return notInClone{
		fmt.Sprintf("the submodule %s lacks the commit %s", dir, Short(entry.ID)),
		`run "git submodule update --init --recursive", or fetch the commit in it`,
	}
}
