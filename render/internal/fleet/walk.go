package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/mount"
)

var (
	errLeavesFleet = errors.New("a symbolic link leads out of the fleet")
	errLinkLoop    = errors.New("symbolic links form a loop")
	errNotAFile    = errors.New("it is neither a file nor a folder")
)

// danglingLink is the error for a symbolic link to something missing. It is not
// fs.ErrNotExist, which would make a broken link to releases/ look like no releases.
type danglingLink struct{ link, target string }

func (e danglingLink) Error() string {
	return fmt.Sprintf("%s is a symbolic link to %s, which does not exist", e.link, e.target)
}

// resolve follows every symbolic link in a path, within the fleet. It does not
// leave that to the file system, since not every fs.FS stops at its root.
func resolve(fsys fs.FS, name string) (string, fs.FileInfo, error) { return resolveIn(fsys, ".", name) }

// resolveIn is resolve within any folder.
func resolveIn(fsys fs.FS, boundary, name string) (string, fs.FileInfo, error) {
	const mostLinks = 40
	if boundary != "." {
		name, _ = mount.Within(boundary, name)
	}
	done, rest := boundary, strings.Split(name, "/")
	var link, target string  // the last link that was followed
	afterLink := math.MaxInt // how many names of the path follow that link
	for links := 0; len(rest) > 0; {
		next := path.Join(done, rest[0])
		rest = rest[1:]
		if _, inside := mount.Within(boundary, next); !inside {
			return "", nil, errLeavesFleet
		}
		info, err := fs.Lstat(fsys, next)
		if errors.Is(err, fs.ErrNotExist) && len(rest) >= afterLink {
			err = danglingLink{link, target}
		}
		if err != nil {
			return "", nil, err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			done = next
			continue
		}
		link, afterLink = next, min(afterLink, len(rest))
		if target, err = fs.ReadLink(fsys, next); err != nil {
			return "", nil, err
		}
		if target = strings.ReplaceAll(target, `\`, "/"); path.IsAbs(target) || strings.Contains(target, ":/") {
			return "", nil, errLeavesFleet
		}
		if links++; links > mostLinks {
			return "", nil, errLinkLoop
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	info, err := fs.Stat(fsys, done)
	if err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		err = errNotAFile
	}
	return done, info, err
}

// entry is a file as the user knows it, and where links say that it really is.
type entry struct{ path, actual string }

// walker lists the files below a folder in order.
type walker struct {
	fsys     fs.FS
	boundary string // the folder that links must stay in; "" for the fleet's
	skip     func(path string) bool
	limit    int
	visited  int
	files    []entry
	findings diag.List
}

func (w *walker) overflowed() bool { return w.visited > w.limit }

func (w *walker) walk(dir string) {
	actual, _, err := resolveIn(w.fsys, cmp.Or(w.boundary, "."), dir)
	if err != nil {
		w.findings = append(w.findings, unreadable(dir, err))
		return
	}
	w.enter(entry{dir, actual}, nil)
}

func (w *walker) enter(dir entry, above []string) {
	children, err := fs.ReadDir(w.fsys, dir.actual)
	if slices.Contains(above, dir.actual) {
		err = errLinkLoop
	}
	if err != nil {
		w.findings = append(w.findings, unreadable(dir.path, err))
		return
	}
	for _, child := range children {
		file := entry{dir.path + "/" + child.Name(), path.Join(dir.actual, child.Name())}
		if w.skip(file.path) {
			continue
		}
		if w.visited++; w.overflowed() {
			return
		}
		isDir := child.IsDir()
		if !isDir && !child.Type().IsRegular() {
			var info fs.FileInfo
			if file.actual, info, err = resolveIn(w.fsys, cmp.Or(w.boundary, "."), file.actual); err != nil {
				// Editors leave hidden links to nowhere as locks.
				if !errors.As(err, &danglingLink{}) || !strings.HasPrefix(child.Name(), ".") {
					w.findings = append(w.findings, unreadable(file.path, err))
				}
				continue
			}
			isDir = info.IsDir()
		}
		if isDir {
			w.enter(file, append(slices.Clip(above), dir.actual))
		} else {
			w.files = append(w.files, file)
		}
	}
}
