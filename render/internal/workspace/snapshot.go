package workspace

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/git"
)

// Compiled is one version of a group's fleets, and what it compiles to.
type Compiled struct {
	// Sources are what was compiled, for findings to quote. They are set with an error too.
	Sources []compile.Source
	Results []*compile.Result

	// The rest is set by CompileHead.
	Source git.Source
	// Archives are the chart archives that git ignores, and that were read from the work tree.
	Archives []string
}

// At returns the fleet as a revision has it.
func At(ctx context.Context, repo *git.Repo, revision string) (*git.Snapshot, error) {
	return repo.At(ctx, revision, isFetchedArchive)
}

// Repos has the repository of each of a group's fleets, as seen from that fleet.
type Repos []*git.Repo

// OpenRepos opens the fleets' repositories. The caller closes them.
func (g *Group) OpenRepos(ctx context.Context) (repos Repos, err error) {
	for _, w := range g.Fleets {
		repo, err := git.Open(ctx, w.Root)
		if err != nil {
			return nil, err
		}
		repos = append(repos, repo)
	}
	return repos, nil
}

// Close ends the processes that read objects.
func (repos Repos) Close() {
	for _, repo := range repos {
		repo.Close()
	}
}

// CompileStaged compiles the fleets as git's index holds them. It skips one that has not been added yet.
func (g *Group) CompileStaged(ctx context.Context, options compile.Options) (c Compiled, err error) {
	repos, err := g.OpenRepos(ctx)
	if err != nil {
		return c, err
	}
	defer repos.Close()
	var snapshots []*git.Snapshot
	for i, w := range g.Fleets {
		staged, err := repos[i].Staged(ctx, isFetchedArchive)
		if err != nil {
			return c, err
		}
		if snapshots = append(snapshots, staged); exists(staged, "schema") || g.IsSeveral() && exists(staged, "tenants") {
			c.Sources = append(c.Sources, compile.Source{Dir: w.Dir, Files: staged})
		}
	}
	if c.Sources == nil {
		err = diag.List{diag.New(diag.Input, diag.Pos{}, "git's index holds no schema/ in this fleet").WithHint("stage the fleet with \"git add\"")}
	} else {
		c.Results, err = g.compile(ctx, c.Sources, options)
	}
	return c, cmp.Or(readFailure(snapshots), err)
}

func readFailure(snapshots []*git.Snapshot) (err error) {
	for _, snapshot := range snapshots {
		err = cmp.Or(err, snapshot.Err())
	}
	return err
}

// CompileHead compiles the fleets for an output branch. It reads the commit that is
// checked out, and not the work tree, so the result is that commit's true render
// however the checkout was made, and whatever happens to it during the run.
//
// Only if a fleet has uncommitted changes does it compile the work tree, and list
// them in Source. Such a result can be committed locally, but not pushed.
func (g *Group) CompileHead(ctx context.Context, repos Repos, options compile.Options) (c Compiled, err error) {
	if err := g.checkOneRepository(); err != nil {
		return c, err
	}
	if c.Source.Commit, err = repos[0].Head(ctx); err != nil {
		return c, err
	}
	noteUncommitted := func(pathsOf func(fleet int) []string) error {
		for i, w := range g.Fleets {
			files, err := repos[i].Uncommitted(ctx, pathsOf(i)...)
			if err != nil {
				return err
			}
			for _, file := range files {
				if file = path.Join(w.Dir, file); !slices.Contains(c.Source.Uncommitted, file) {
					c.Source.Uncommitted = append(c.Source.Uncommitted, file)
				}
			}
		}
		return nil
	}
	if err := noteUncommitted(func(int) []string { return git.SourceFolders() }); err != nil {
		return c, err
	}
	// Only compiling shows which files a fleet reads outside its source folders.
	compileFiles := func(filesOf func(fleet int) fs.FS) (compileErr error) {
		c.Sources = g.Sources()
		recorded, recorders := g.Sources(), make([]git.RecordingFS, len(g.Fleets))
		for i := range recorded {
			c.Sources[i].Files, recorders[i].FS, recorded[i].Files = filesOf(i), filesOf(i), &recorders[i]
		}
		c.Results, compileErr = g.compile(ctx, recorded, options)
		return cmp.Or(noteUncommitted(func(i int) []string { return recorders[i].ExtraInputs() }), compileErr)
	}
	if c.Source.IsClean() {
		snapshots := make([]*git.Snapshot, len(repos))
		for i, repo := range repos {
			if snapshots[i], err = At(ctx, repo, c.Source.Commit); err != nil {
				return c, err
			}
		}
		if err = compileFiles(func(i int) fs.FS { return snapshots[i] }); c.Source.IsClean() {
			for i, snapshot := range snapshots {
				for _, archive := range snapshot.Archives() {
					c.Archives = append(c.Archives, path.Join(g.Fleets[i].Dir, archive))
				}
			}
			return c, cmp.Or(readFailure(snapshots), err)
		}
	}
	err = compileFiles(func(i int) fs.FS { return g.Fleets[i].Files })
	return c, err
}

// checkOneRepository refuses fleets that no single source commit stands for.
func (g *Group) checkOneRepository() error {
	for _, w := range g.Fleets[1:] {
		if git.WorkTreeTop(w.Root) != git.WorkTreeTop(g.Fleets[0].Root) {
			return diag.List{diag.New(diag.Input, diag.Pos{}, "the fleets in %s and %s are in different git repositories", g.Fleets[0].Dir, w.Dir).
				WithHint("publish each by itself, with -C")}
		}
	}
	return nil
}
