package output

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/git"
	"github.com/fleetgen/fleetgen/render/internal/staging"
)

// Folder is an output on disk.
type Folder struct {
	Dir string
	// Fleet is the folder of the fleet, or of several. The output must not write into their source.
	Fleet        string
	AllowRemoval bool
	// Waiting, if set, is called before waiting for another run to finish.
	Waiting func()
}

// Outcome is what a run did.
type Outcome struct {
	// Plans has a plan for each result.
	Plans []*Plan

	// Commit is the branch's tip afterwards, and Committed says that it is new.
	Commit    string
	Committed bool
	// LocalBranchErr says why the local branch was not moved after a successful push.
	LocalBranchErr error
}

// Findings returns the findings of all plans.
func (o *Outcome) Findings() (findings diag.List) {
	for _, plan := range o.Plans {
		findings = append(findings, plan.Findings...)
	}
	return findings
}

// Check refuses a folder whose files would mix with the fleet's source.
func (f Folder) Check() error { return f.checkApart(&compile.Result{}) }

func (f Folder) checkApart(result *compile.Result) error {
	if f.Fleet == "" {
		return nil
	}
	dir, fleet := realPath(f.Dir), realPath(filepath.Join(f.Fleet, result.Dir))
	if dir == fleet {
		return fmt.Errorf("the output %s is the fleet itself: name a folder of its own, such as out", f.Dir)
	}
	for _, source := range append(git.SourceFolders(), result.SharedFolders()...) {
		actual := realPath(filepath.Join(fleet, source))
		if _, ok := within(actual, dir); ok {
			return fmt.Errorf("the output %s is in the fleet's %s/, where it would be read as source: name another folder, such as out", f.Dir, source)
		}
		inOutput, ok := within(dir, actual)
		if i := slices.IndexFunc(result.Files, func(file compile.File) bool { return ok && strings.HasPrefix(file.Path, inOutput+"/") }); i >= 0 {
			return fmt.Errorf("%s in the output is in the fleet's %s/: change app.path, or name another folder", result.Files[i].Path, source)
		}
	}
	return nil
}

// Write brings the folder up to date with results that have no errors. If a
// comparison finds errors, it writes nothing and returns them.
func (f Folder) Write(ctx context.Context, results ...*compile.Result) (*Outcome, error) {
	for _, result := range results {
		if err := f.checkApart(result); err != nil {
			return nil, err
		}
	}
	if err := os.MkdirAll(f.Dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the output folder %s: %w", f.Dir, systemCause(err))
	}
	unlock, err := staging.Lock(ctx, f.Dir, f.Waiting)
	if err != nil {
		return nil, err
	}
	defer unlock()

	stores, previous := make([]folderStore, len(results)), make([]*Previous, len(results))
	for i, result := range results {
		stores[i].dir = f.Dir
		if previous[i], err = stores[i].open(result.Fleet); err != nil {
			return nil, err
		}
	}
	outcome, err := allowedPlans(previous, results, Options{AllowRemoval: f.AllowRemoval, WarnImmutable: true})
	for i := 0; err == nil && i < len(stores); i++ {
		err = stores[i].apply(ctx, outcome.Plans[i])
	}
	return outcome, err
}

// realPath resolves the links in as much of a path as exists.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

// within returns a path relative to a folder that is it or holds it.
func within(folder, path string) (string, bool) {
	relative, err := filepath.Rel(folder, path)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}
