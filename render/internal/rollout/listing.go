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
	fleet *fleet.Fleet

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
