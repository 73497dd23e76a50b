package rollout

import (
	"context"
	"slices"
	"time"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/workspace"
)

// StatusOptions say where the receipts are, and which wave must be deployed, if any.
type StatusOptions struct {
	Publication
	Require string
	Now     time.Time
}

// GroupStatus is the status of each fleet that could be read. Its JSON form is a public format.
type GroupStatus struct {
	Fleets      []*Status `json:"fleets"`
	Diagnostics diag.List `json:"diagnostics"`
	// Notes are what the user should also know.
	Notes []string `json:"-"`
}

// ReadStatus reads the status of a group's fleets. The required wave need not be in all of them.
func ReadStatus(ctx context.Context, g *workspace.Group, options StatusOptions) (*GroupStatus, error) {
	loaded, err := g.Load(ctx)
	if err != nil {
		return nil, err
	}
	hasWave := func(l compile.Loaded) bool {
		return l.Fleet != nil && slices.ContainsFunc(pipelineWaves(l.Fleet), func(w fleet.Wave) bool { return w.Name == options.Require })
	}
	all := &GroupStatus{Fleets: []*Status{}, Diagnostics: diag.List{}}
	for i, l := range loaded {
		if l.Fleet == nil {
			all.Diagnostics = append(all.Diagnostics, l.Findings...)
			continue
		}
		deployments, err := ReadDeployments(ctx, g.Fleets[i].Root, l.Fleet, options.Publication)
		if err != nil {
			return nil, err
		}
		status := StatusOf(l.Fleet, deployments, options.Now)
		if options.Require != "" && (hasWave(l) || !slices.ContainsFunc(loaded, hasWave)) {
			status.Diagnostics = append(status.Diagnostics, deployments.Require(l.Fleet, options.Require)...)
		}
		if err := status.FindHeldBack(ctx, g.Fleets[i], g.Root); err != nil {
			return nil, err
		}
		if g.IsSeveral() {
			status.Fleet, status.FleetDir, status.Diagnostics = l.Name(), l.Dir, l.Label(status.Diagnostics)
		}
		all.Fleets, all.Diagnostics = append(all.Fleets, status), append(all.Diagnostics, status.Diagnostics...)
		all.Notes = append(all.Notes, inFleet(status.Fleet, deployments.Notes)...)
	}
	return all, nil
}

// inFleet names the fleet in notes, if it is one of several.
func inFleet(name string, notes []string) (named []string) {
	if name == "" {
		return notes
	}
	for _, note := range notes {
		named = append(named, name+": "+note)
	}
	return named
}
