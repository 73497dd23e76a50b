package rollout

import (
	"cmp"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
)

// Listing is tenants in the order of a rollout: by wave, those with none last,
// and then by name. Its JSON form is a public format.
type Listing struct {
	// A listing is of one fleet, or else made of the parts for several.
	fleet *fleet.Fleet
	parts []*Listing

	Tenants []Listed `json:"tenants"`
	// Removed are the places that tenants have left, for good or for another.
	Removed []Listed `json:"removedTenants,omitempty"`
	// AdminFolders are the folders in _cluster and _sync that have changed.
	AdminFolders []string `json:"adminFolders,omitempty"`
	// Notes are what the user should also know.
	Notes []string `json:"-"`

	waves []fleet.Wave // as pipelines see them
}

// Listed is a tenant and where it runs.
type Listed struct {
	// Fleet and FleetDir are set in a run over several fleets.
	Fleet    string `json:"fleet,omitempty"`
	FleetDir string `json:"fleetDir,omitempty"`

	Name      string            `json:"name"`
	Cluster   string            `json:"cluster"`
	Namespace string            `json:"namespace"`
	Wave      string            `json:"wave,omitempty"`
	Release   string            `json:"release"`
	Path      string            `json:"path"`
	Tags      map[string]string `json:"tags,omitempty"`

	Deployer    fleet.Deployer `json:"deployer,omitempty"`
	HelmRelease string         `json:"helmRelease,omitempty"`
	// Hold is the reason for a change freeze.
	Hold string `json:"hold,omitempty"`
	// Pending is the reason why the tenant is pending, if only those are listed.
	Pending string `json:"pending,omitempty"`

	Change         Change   `json:"change,omitempty"`
	RemovedObjects []Object `json:"removedObjects,omitempty"`
}

// Object identifies an object that has left the output.
type Object struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// add makes one fleet's listing a part of that of several.
func (l *Listing) add(part *Listing, name, dir string) {
	for _, tenants := range [][]Listed{part.Tenants, part.Removed} {
		for i := range tenants {
			tenants[i].Fleet, tenants[i].FleetDir = name, dir
		}
	}
	l.parts, l.Tenants, l.Removed = append(l.parts, part), append(l.Tenants, part.Tenants...), append(l.Removed, part.Removed...)
	l.AdminFolders, l.Notes = append(l.AdminFolders, part.AdminFolders...), append(l.Notes, inFleet(name, part.Notes)...)
}

// listingOf returns every selected tenant that is not retired.
func listingOf(f *fleet.Fleet, result *compile.Result) *Listing {
	l := &Listing{Tenants: []Listed{}, waves: pipelineWaves(f)}
	for _, t := range result.Tenants {
		if !t.Retired {
			l.Tenants = append(l.Tenants, Listed{
				Name: t.Name, Cluster: t.Cluster, Namespace: t.Namespace, Wave: t.Wave, Release: t.Release, Path: t.Path, Tags: t.Tags,
				Deployer: t.Deployer, HelmRelease: t.HelmRelease, Hold: t.Hold,
			})
		}
	}
	l.fleet = f
	ranks := map[string]int{"": len(f.Waves)}
	for i, wave := range f.Waves {
		ranks[wave.Name] = i
	}
	slices.SortStableFunc(l.Tenants, func(a, b Listed) int { return cmp.Compare(ranks[a.Wave], ranks[b.Wave]) })
	return l
}
