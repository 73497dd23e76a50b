package rollout

import (
	"context"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/git"
	"github.com/fleetgen/fleetgen/render/internal/output"
	"github.com/fleetgen/fleetgen/render/internal/workspace"
)

// ListOptions choose the tenants to list.
type ListOptions struct {
	Compile compile.Options
	// ChangedSince holds output commits, the oldest first. If there are any, only
	// the tenants whose output differs from one of them are listed.
	ChangedSince []string
	// Pending lists only the tenants that have not been in-sync with the published output.
	Pending bool
	Publication
}

// List returns tenants by fleet, and then in the order of a rollout. It refuses a selection
// with errors, because a pipeline would take a short list for the whole.
func List(ctx context.Context, g *workspace.Group, options ListOptions) (*Listing, error) {
	options.Compile.SkipFiles = len(options.ChangedSince) == 0
	results, err := g.Compile(ctx, options.Compile)
	if err != nil {
		return nil, err
	}
	var errs diag.List
	for _, result := range results {
		errs = append(errs, result.Diagnostics[:result.Diagnostics.Count(diag.Error)]...)
	}
	if errs != nil {
		return nil, errs
	}
	all := &Listing{Tenants: []Listed{}}
	for _, result := range results {
		listing, err := listFleet(ctx, g.Of(result), result, options)
		if err != nil || !g.IsSeveral() {
			return listing, result.LabelError(err)
		}
		all.add(listing, result.Fleet, result.Dir)
	}
	return all, nil
}

func listFleet(ctx context.Context, w *workspace.Workspace, result *compile.Result, options ListOptions) (*Listing, error) {
	listing, err := listSelected(ctx, w, result, options)
	if err != nil || !options.Pending {
		return listing, err
	}
	deployments, err := ReadDeployments(ctx, w.Root, result.Loaded, options.Publication)
	if err != nil {
		return nil, err
	}
	for i, t := range listing.Tenants {
		listing.Tenants[i].Pending = deployments.whyPending(t.Name)
	}
	listing.Tenants = slices.DeleteFunc(listing.Tenants, func(t Listed) bool { return t.Pending == "" })
	listing.Notes = append(listing.Notes, deployments.Notes...)
	return listing, nil
}

func listSelected(ctx context.Context, w *workspace.Workspace, result *compile.Result, options ListOptions) (*Listing, error) {
	if len(options.ChangedSince) == 0 {
		return listingOf(result.Loaded, result), nil
	}

	repo, err := git.Open(ctx, w.Root)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	changes := newChangeSet(result.Loaded, result, options.Compile.Select)
	var notes []string
	for _, commit := range options.ChangedSince {
		previous, err := output.ReadCommit(ctx, repo, result.Branch, commit, result.Fleet)
		if err != nil {
			return nil, err
		}
		if len(previous.Entries()) == 0 {
			notes = append(notes, commit+" holds no output of fleet "+result.Fleet+", so every tenant is new")
		}
		if err := changes.add(previous); err != nil {
			return nil, err
		}
	}
	listing := changes.listing()
	listing.Notes = notes
	return listing, nil
}
