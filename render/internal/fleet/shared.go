package fleet

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/mount"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// openShared sets Shared, and makes that folder readable.
func (f *Fleet) openShared(setting *node.Node) diag.List {
	if setting == nil {
		return nil
	}
	dir := path.Clean(strings.ReplaceAll(setting.Text(), `\`, "/"))
	top, _, _ := strings.Cut(dir, "/")
	var err error
	switch {
	case path.IsAbs(dir) || strings.Contains(dir, ":"):
		err = errors.New("it is not a relative path")
	case strings.Trim(dir, "./") == "":
		err = errors.New("it holds the fleet itself")
	case slices.Contains([]string{"schema", tenantsDir, "releases"}, top):
		err = errors.New("it is part of the fleet itself")
	case slices.Contains(strings.Split(dir, "/"), ".git"):
		err = mount.ErrOutsideRepository
	case top == "..":
		err = mount.Add(f.fsys, dir)
	}
	if err == nil {
		f.Shared = dir
		err = f.checkShared()
	}
	if err == nil {
		return nil
	}
	f.Shared = ""
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("there is no such folder")
	}
	return diag.List{diag.New(diag.Input, setting.Pos, "cannot share %q: %v", setting.Text(), err).
		WithHint(`name a folder of this repository by its path from the folder that holds schema/, such as "../customers"`)}
}

func (f *Fleet) checkShared() error {
	actual, info, err := f.resolve(f.Shared)
	if err != nil {
		return err
	} else if !info.IsDir() {
		return errors.New("it is not a folder")
	}
	// Without its layers, every tenant would silently get another cluster and namespace.
	if entries, err := fs.ReadDir(f.fsys, actual); err != nil || len(entries) > 0 {
		return err
	}
	return errors.New(`it is empty; if it is a submodule, run "git submodule update --init"`)
}

// layerFolders lists the folders that hold layers and facts, weakest first.
func (f *Fleet) layerFolders() []string {
	if f.Shared == "" {
		return []string{tenantsDir}
	}
	return []string{f.Shared, tenantsDir}
}

// boundaryOf returns the folder that a path and its links must stay in: the fleet's, or
// a shared one outside it. ok is false for a path that is in neither.
func (f *Fleet) boundaryOf(name string) (dir string, ok bool) {
	if _, isShared := mount.Within(f.Shared, name); isShared && !fs.ValidPath(name) && f.Shared != "" {
		return f.Shared, true
	}
	return ".", fs.ValidPath(name)
}

func (f *Fleet) holds(name string) bool {
	_, ok := f.boundaryOf(name)
	return ok
}

func (f *Fleet) resolve(name string) (string, fs.FileInfo, error) {
	boundary, _ := f.boundaryOf(name)
	return resolveIn(f.fsys, boundary, name)
}

func (f *Fleet) walk(dir string, skip func(path string) bool) *walker {
	w := &walker{fsys: f.fsys, skip: skip, limit: 4 * maxTenants} // room for a folder and a _defaults each
	w.boundary, _ = f.boundaryOf(dir)
	w.walk(dir)
	return w
}

// refuseFleetFields keeps out of a shared layer what has a meaning in only one fleet.
func (l *layer) refuseFleetFields() {
	for _, field := range []string{"config", "wave", "release", "retired", "when"} {
		if n := l.root.Get(field); n != nil {
			l.findings = append(l.findings, diag.New(diag.Input, n.KeyPos, "a shared layer cannot set %s", field).
				WithHint("each fleet has its own settings and releases; move it to a layer in that fleet's tenants/"))
			l.root = l.root.Replace(fieldpath.Of(field), nil)
		}
	}
}

// checkTeamName keeps a team from taking the rights, files and Secrets of another's
// customer, by giving a tenant that customer's name.
func (f *Fleet) checkTeamName(t *Tenant) diag.List {
	team, file := f.teamOf(t.File), f.shared.tenants[t.Name]
	if team == nil || file == nil {
		return nil
	}
	layers, _, _ := f.withGroups(f.shared.chain(t.Name, nil))
	owner, namespace := f.actualTeamFolders.of(file.file), stackOf(layers).Merged("namespace")
	if (owner == nil || owner.Name == team.Name) && (namespace == nil || anyGlob(team.Namespaces, namespace.Text())) {
		return nil
	}
	return diag.List{team.refuse(diag.Pos{File: t.File}, "use the shared layers of %s", t.Name).
		WithNoteAt(diag.Pos{File: file.file}, "they are for another team or namespace, in").WithHint("give the tenant another name")}
}

// SharedTenants returns the tenants' files in the shared folder, by name.
func (f *Fleet) SharedTenants() map[string]string {
	files := map[string]string{}
	for name, l := range f.shared.tenants {
		files[name] = l.file
	}
	return files
}
