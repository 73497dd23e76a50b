package output

import (
	"maps"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// Plan is what turns a previous output into a result's.
type Plan struct {
	// Changes are by path.
	Changes []Change
	// Unchanged counts the result's files that are in place already.
	Unchanged int
	// Added and Removed are tenants by name, the removed ones as they were.
	Added, Removed []IndexedTenant
	// Moved are the tenants whose cluster, namespace, folder, deployer or Helm
	// release changes. That need not change any file.
	Moved []Move
	// Held are the selected tenants that are on hold, by name.
	Held []Held
	// StillNeeded names the objects that leave _cluster/ or _sync/ for this fleet, but not for another.
	StillNeeded []string
	// Findings are what only a comparison can find. They are merged, and have been
	// through the fleet's levels and waivers. With an error among them, the plan
	// must not be carried out.
	Findings diag.List
	// PreviousSettings is nil unless the previous output was rendered from source.
	PreviousSettings compile.Settings

	before, next *index
	// dropped are the entries that leave the index, whether or not their files
	// are still there.
	dropped []Entry
}

// Change is one file to write or delete.
type Change struct {
	Path    string
	Tenants []string
	ID      manifest.ID // of New, or of Old for a deleted file
	Old     []byte      // nil for an added file
	New     []byte      // nil for a deleted file
}

// IsWrapper reports whether the file is part of the chart around a tenant's objects.
func (c Change) IsWrapper() bool { return Entry{ID: c.ID}.IsWrapper() }

// Folders returns the folder that deploys a changed file, before and after. In a
// chart, that is the tenant's folder rather than the file's own.
func (p *Plan) Folders(c Change) (before, after string) {
	return p.before.folderOf(c.Path, c.Tenants), p.next.folderOf(c.Path, c.Tenants)
}

// Move is a tenant before and after.
type Move struct{ From, To IndexedTenant }

// Counts returns the number of files that the plan writes and deletes.
func (p *Plan) Counts() (written, deleted int) {
	for _, change := range p.Changes {
		if change.New == nil {
			deleted++
		}
	}
	return len(p.Changes) - deleted, deleted
}

// Changed names the tenants that stay and have a change or have moved.
func (p *Plan) Changed() []string {
	names := map[string]bool{}
	for _, change := range p.Changes {
		for _, name := range change.Tenants {
			names[name] = true
		}
	}
	for _, move := range p.Moved {
		names[move.To.Name] = true
	}
	for _, tenant := range slices.Concat(p.Added, p.Removed) {
		delete(names, tenant.Name)
	}
	return slices.Sorted(maps.Keys(names))
}

func (p *Plan) compareTenants(before *index) {
	for _, now := range p.next.sortedTenants() {
		if was, ok := before.tenants[now.Name]; !ok {
			p.Added = append(p.Added, now)
		} else if was.Cluster != now.Cluster || was.Namespace != now.Namespace || was.Path != now.Path ||
			was.Deployer != now.Deployer || was.HelmRelease != now.HelmRelease {
			p.Moved = append(p.Moved, Move{was, now})
		}
	}
	for _, was := range before.sortedTenants() {
		if _, ok := p.next.tenants[was.Name]; !ok {
			p.Removed = append(p.Removed, was)
		}
	}
}
