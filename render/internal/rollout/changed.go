package rollout

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/output"
)

// Change says how a tenant differs from an earlier output.
type Change string

// A tenant that has moved to another cluster or namespace is listed twice: at
// its new place, and among the removed at its old one.
const (
	Added   Change = "added"
	Changed Change = "changed"
	Moved   Change = "moved"
	Removed Change = "removed"
)

// changeSet gathers how a result differs from each output that clusters may be
// running. After a deployment that stopped halfway there are several, and a
// rollback equals one of them but still has to be deployed.
type changeSet struct {
	fleet     *fleet.Fleet
	result    *compile.Result
	selection compile.Selection

	staying map[clusterObject]bool
	changes map[string]Change
	left    map[place]Listed
	dropped map[place]map[manifest.ID]bool
	folders map[string]bool
}

type place struct{ tenant, cluster, namespace string }

type clusterObject struct {
	cluster string
	id      manifest.ID
}

// newChangeSet takes the result of compiling a selection of the fleet.
func newChangeSet(f *fleet.Fleet, result *compile.Result, selection compile.Selection) *changeSet {
	c := &changeSet{
		fleet: f, result: result, selection: selection, staying: map[clusterObject]bool{}, changes: map[string]Change{},
		left: map[place]Listed{}, dropped: map[place]map[manifest.ID]bool{}, folders: map[string]bool{},
	}
	for _, file := range result.Files {
		c.staying[clusterObject{f.Tenant(file.Tenants[0]).Cluster, file.ID}] = true
	}
	return c
}

// add records what differs from one earlier output. Give the oldest first.
func (c *changeSet) add(previous *output.Previous) error {
	plan, err := output.Compare(previous, c.withDeleted(previous), output.Options{SkipChecks: true})
	if err != nil {
		return err
	}
	note := func(name string, change Change) { c.changes[name] = cmp.Or(c.changes[name], change) }
	leave := func(t output.IndexedTenant, change Change) {
		c.left[place{t.Name, t.Cluster, t.Namespace}] = Listed{
			Name: t.Name, Cluster: t.Cluster, Namespace: t.Namespace, Wave: t.Wave, Release: t.Release, Path: t.Path, Change: change,
			Deployer: t.Deployer, HelmRelease: t.HelmRelease,
		}
	}
	for _, t := range plan.Added {
		note(t.Name, Added)
	}
	for _, t := range plan.Removed {
		leave(t, Removed)
	}
	for _, move := range plan.Moved {
		if move.From.Cluster != move.To.Cluster || move.From.Namespace != move.To.Namespace {
			note(move.To.Name, Moved)
			leave(move.From, Moved)
		}
	}
	for _, name := range plan.Changed() {
		note(name, Changed)
	}
	for _, change := range plan.Changes {
		if strings.HasPrefix(change.Path, "_") { // no app.path does
			c.folders[path.Dir(change.Path)] = true
		}
	}
	c.noteDropped(previous, plan)
	return nil
}

// withDeleted adds the selected tenants whose files are gone. The selection is matched
// against the output's record of them, which has no tags or groups.
func (c *changeSet) withDeleted(previous *output.Previous) *compile.Result {
	result := *c.result
	result.Tenants = slices.Clip(result.Tenants)
	for _, was := range previous.Tenants() {
		record := fleet.Tenant{Name: was.Name, Cluster: was.Cluster, Namespace: was.Namespace, Wave: was.Wave, Release: was.Release, Deployer: was.Deployer}
		if c.fleet.Tenant(was.Name) == nil && c.selection.TakesDeleted(c.fleet, record) {
			result.Tenants = append(result.Tenants, compile.TenantSummary{Name: was.Name, Retired: true})
		}
	}
	return &result
}

// noteDropped compares objects, not paths: a move between clusters may change no
// file, and a move between folders removes no object.
func (c *changeSet) noteDropped(previous *output.Previous, plan *output.Plan) {
	deleted := map[string]bool{}
	for _, change := range plan.Changes {
		deleted[change.Path] = change.New == nil
	}
	for _, entry := range previous.Entries() {
		if entry.IsWrapper() {
			continue
		}
		for _, name := range entry.Tenants {
			was, _ := previous.Tenant(name)
			at := place{name, was.Cluster, was.Namespace}
			_, hasLeft := c.left[at]
			if isGone := deleted[entry.Path] || hasLeft && len(entry.Tenants) == 1; !isGone || c.staying[clusterObject{was.Cluster, entry.ID}] {
				continue
			}
			if c.dropped[at] == nil {
				c.dropped[at] = map[manifest.ID]bool{}
			}
			c.dropped[at][entry.ID] = true
		}
	}
}

// listing returns the tenants that have to be deployed, and what has to be removed.
func (c *changeSet) listing() *Listing {
	l := listingOf(c.fleet, c.result)
	l.Tenants = slices.DeleteFunc(l.Tenants, func(t Listed) bool { return c.changes[t.Name] == "" })
	for i := range l.Tenants {
		l.Tenants[i].Change = c.changes[l.Tenants[i].Name]
	}
	l.Removed = slices.SortedFunc(maps.Values(c.left), func(a, b Listed) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Namespace, b.Namespace))
	})
	for _, tenants := range [][]Listed{l.Tenants, l.Removed} {
		for i, t := range tenants {
			for _, id := range slices.SortedFunc(maps.Keys(c.dropped[place{t.Name, t.Cluster, t.Namespace}]), compareIDs) {
				tenants[i].RemovedObjects = append(tenants[i].RemovedObjects, Object(id))
			}
		}
	}
	l.AdminFolders = slices.Sorted(maps.Keys(c.folders))
	return l
}

func compareIDs(a, b manifest.ID) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Group, b.Group))
}
