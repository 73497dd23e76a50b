package workspace

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/git"
)

// Group is what a command runs on: the fleet that it was started in, or else every fleet below that folder.
type Group struct {
	// Root is the absolute path of the one fleet, or of the folder that holds them.
	Root   string
	Fleets []*Workspace // by Dir
	// CompileSeveral is replaced by a command, as Workspace.Compile is.
	CompileSeveral func(context.Context, []compile.Source, compile.Options) ([]*compile.Result, error)
}

// Alone returns the group of one fleet.
func Alone(w *Workspace) *Group { return &Group{Root: w.Root, Fleets: []*Workspace{w}} }

// FindGroup opens the nearest fleet at or above a folder, or else all fleets below it.
func FindGroup(start string) (*Group, error) {
	start, err := filepath.Abs(start)
	if err != nil {
		return nil, err
	}
	if dir := fleetAbove(start); dir != "" {
		w, err := open(dir)
		if err != nil {
			return nil, err
		}
		return Alone(w), nil
	}
	dirs, err := fleetsBelow(start)
	if err != nil {
		return nil, diag.List{diag.New(diag.Input, diag.Pos{}, "cannot look for fleets below %s: %v", start, err).WithHint("-C DIR points at a fleet, or at a folder of fleets")}
	} else if dirs == nil {
		return nil, noFleet(start)
	}
	g := &Group{Root: start, CompileSeveral: compile.Several}
	for _, dir := range dirs {
		w, err := open(filepath.Join(start, dir))
		if err != nil {
			return nil, err
		}
		w.Dir, g.Fleets = dir, append(g.Fleets, w)
	}
	return g, nil
}

// fleetsBelow follows no link.
func fleetsBelow(start string) (dirs []string, err error) {
	files := os.DirFS(start)
	err = fs.WalkDir(files, ".", func(dir string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir() || dir == ".":
			return err
		case strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules":
			return fs.SkipDir
		case looksLikeFleet(filepath.Join(start, dir)):
			dirs = append(dirs, dir)
			return fs.SkipDir
		}
		return nil
	})
	return dirs, err
}

var declaresFleet = regexp.MustCompile(`(?m)^fleet:`)

// looksLikeFleet asks for CUE, because other projects have folders named schema and tenants too.
// It takes a fleet without tenants/, which git removes with the last tenant, so that it is reported.
func looksLikeFleet(dir string) bool {
	files := os.DirFS(dir)
	names, _ := fs.Glob(files, "schema/*.cue")
	return slices.ContainsFunc(names, func(name string) bool {
		text, _ := fs.ReadFile(files, name)
		return isFleet(dir) || declaresFleet.Match(text)
	})
}

// IsSeveral reports whether the command was started outside any fleet. There may be only one below it.
func (g *Group) IsSeveral() bool { return g.Fleets[0].Dir != "" }

// Of returns the fleet that a result was compiled from.
func (g *Group) Of(result *compile.Result) *Workspace {
	return g.Fleets[slices.IndexFunc(g.Fleets, func(w *Workspace) bool { return w.Dir == result.Dir })]
}

// Sources returns the fleets as the work tree has them.
func (g *Group) Sources() []compile.Source {
	sources := make([]compile.Source, len(g.Fleets))
	for i, w := range g.Fleets {
		sources[i] = compile.Source{Dir: w.Dir, Files: w.Files}
	}
	return sources
}

// Load reads the work tree's fleets, and renders nothing. The findings of a fleet that runs alone are the error.
func (g *Group) Load(ctx context.Context) ([]compile.Loaded, error) {
	if g.IsSeveral() {
		return compile.LoadSeveral(ctx, g.Sources())
	}
	f, err := g.Fleets[0].Load(ctx)
	return []compile.Loaded{{Fleet: f}}, err
}

// Compile compiles the work tree. Fleets with no selected tenant have no result.
func (g *Group) Compile(ctx context.Context, options compile.Options) ([]*compile.Result, error) {
	return g.compile(ctx, g.Sources(), options)
}

func (g *Group) compile(ctx context.Context, sources []compile.Source, options compile.Options) ([]*compile.Result, error) {
	if g.IsSeveral() {
		return g.CompileSeveral(ctx, sources, options)
	}
	result, err := g.Fleets[0].Compile(ctx, sources[0].Files, options)
	if err != nil {
		return nil, err
	}
	return []*compile.Result{result}, nil
}

// PathInRepository returns the path of Root from the top of its checkout, which is
// how CI hosts name files. It is "" at the top, and outside a checkout.
func (g *Group) PathInRepository() string {
	if top := git.WorkTreeTop(g.Root); top != "" && top != g.Root {
		if relative, err := filepath.Rel(top, g.Root); err == nil {
			return filepath.ToSlash(relative)
		}
	}
	return ""
}
