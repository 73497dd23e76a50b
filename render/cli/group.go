package cli

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/workspace"
)

// openWorkspace finds the nearest fleet from -C upward.
func (in *invocation) openWorkspace() (*workspace.Workspace, error) {
	if err := in.checkStart(); err != nil {
		return nil, err
	}
	w, err := workspace.Find(in.path("."))
	if err == nil {
		in.adopt(workspace.Alone(w))
	}
	return w, err
}

// openGroup is openWorkspace for a command that, outside any fleet, covers all fleets below.
func (in *invocation) openGroup() (*workspace.Group, error) {
	if err := in.checkStart(); err != nil {
		return nil, err
	}
	g, err := workspace.FindGroup(in.path("."))
	if err == nil {
		in.adopt(g)
	}
	return g, err
}

// openGroupSelection is openGroup and compileOptions together.
func (in *invocation) openGroupSelection() (*workspace.Group, compile.Options, error) {
	options, err := in.compileOptions()
	if err != nil {
		return nil, options, err
	}
	g, err := in.openGroup()
	return g, options, err
}

func (in *invocation) checkStart() error {
	if info, err := os.Stat(in.path(".")); err != nil || !info.IsDir() {
		return fmt.Errorf("-C: %s is not a folder", in.String("C"))
	}
	return nil
}

// adopt gives a group the command's cache and progress bar, and points findings at its files.
func (in *invocation) adopt(g *workspace.Group) {
	for _, w := range g.Fleets {
		w.Compile = in.compile
	}
	g.CompileSeveral = func(ctx context.Context, sources []compile.Source, options compile.Options) ([]*compile.Result, error) {
		defer in.equip(&options)()
		return compile.Several(ctx, sources, options)
	}
	in.quote(g.Sources())
	in.dir = g.Root
	if here, err := os.Getwd(); err == nil {
		// From far away, a long row of dots helps nobody.
		if relative, err := filepath.Rel(here, g.Root); err == nil && (filepath.IsLocal(relative) || !filepath.IsAbs(in.String("C"))) {
			in.dir = relative
		}
	}
}

// quote says which version of the fleets findings are about.
func (in *invocation) quote(sources []compile.Source) {
	in.sources = map[string]fs.FS{}
	for _, source := range sources {
		in.sources[source.Dir] = source.Files
	}
	in.source = in.sources[""]
}

// findingsOf returns the findings of all results.
func findingsOf(results []*compile.Result) (findings diag.List) {
	for _, result := range results {
		findings = append(findings, result.Diagnostics...)
	}
	return findings
}

// countTenants words what a run covered: "3 tenants", or "5 tenants of 2 fleets".
func countTenants(results []*compile.Result) string {
	active := 0
	for _, result := range results {
		active += result.Active()
	}
	if !slices.ContainsFunc(results, func(r *compile.Result) bool { return r.Dir != "" }) {
		return diag.Plural(active, "tenant")
	}
	return diag.Plural(active, "tenant") + " of " + diag.Plural(len(results), "fleet")
}
