// Package review answers "what would this change?". It finds a baseline, compiles
// the fleet, and gives both to package diff.
//
// A baseline is an earlier output: the published branch, a folder, or what another
// version of the source renders. Nothing here writes to the fleet or to an output.
package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/diff"
	"github.com/fleetgen/fleetgen/render/internal/forge"
	"github.com/fleetgen/fleetgen/render/internal/output"
	"github.com/fleetgen/fleetgen/render/internal/workspace"
)

// Options choose the tenants and the baseline. At most one of Dir, Base and Branch is set.
type Options struct {
	Compile compile.Options

	// Dir is an output folder.
	Dir string
	// Base is a revision of the source.
	Base string
	// Branch is an output branch, by default fleet.branch, or one of its commits.
	// Remote has it, if it is set.
	Branch, Remote string
	// WorkDir is where a relative Dir or Remote starts.
	WorkDir string

	// Pull is the pull request that a CI job runs for, or nil.
	Pull         *forge.PullRequest
	AllowRemoval bool
}

// Diff compares each fleet in the work tree with its baseline. If mistakes prevent
// that, the report is Failed and holds them, so that it can still be posted.
func Diff(ctx context.Context, g *workspace.Group, options Options) ([]*diff.Report, error) {
	results, err := g.Compile(ctx, options.Compile)
	if err != nil {
		report, err := Failed("", err)
		return []*diff.Report{report}, err
	}
	reports, plans := make([]*diff.Report, len(results)), map[string][]*output.Plan{}
	for i, result := range results {
		base := &baseline{Options: options, workspace: g.Of(result), current: result}
		if reports[i], err = base.compare(ctx, results, plans); err != nil {
			return nil, err
		}
		for r := reports[i]; r != nil; r = r.Preview {
			r.Dir, r.Diagnostics = result.Dir, result.Label(r.Diagnostics)
		}
	}
	return reports, nil
}

// compare adds its plan to those of the other fleets, which are kept by output.
func (b *baseline) compare(ctx context.Context, all []*compile.Result, plans map[string][]*output.Plan) (*diff.Report, error) {
	result := b.current
	if len(result.Files) == 0 && result.Diagnostics.HasErrors() {
		return Failed(result.Fleet, result.Diagnostics)
	}
	defer b.close()
	if err := b.open(ctx); err != nil {
		return Failed(result.Fleet, err)
	}
	placeOf := func(r *compile.Result) string { return cmp.Or(b.Dir, b.Branch, r.Branch) }
	place := placeOf(result)
	together := slices.DeleteFunc(slices.Clone(all), func(r *compile.Result) bool { return placeOf(r) != place && r.Branch != "" })
	plan, err := output.Compare(b.previous, result, output.Options{AllowRemoval: b.AllowRemoval, WarnImmutable: b.Dir != "", Together: together, Earlier: plans[place]})
	if err == nil && result.Dir != "" && !result.Partial && plans[place] == nil {
		err = b.noteOtherFleets(together)
	}
	if err != nil {
		return Failed(result.Fleet, err)
	}
	plans[place] = append(plans[place], plan)
	if needed := slices.Compact(slices.Sorted(slices.Values(plan.StillNeeded))); needed != nil {
		b.note("another fleet still has what this one drops, so keep it in the cluster: %s", diag.Some(needed, 5))
	}
	report := diff.Compare(result, plan, slices.Concat(result.Diagnostics, plan.Findings).Merge())
	report.Baseline, report.Notes = b.label, slices.Concat(b.notes, report.Notes, output.DescribeHolds(plan.Held))
	report.Held = plan.Held
	if err := b.addPreview(ctx, report); err != nil {
		return nil, err
	}
	noteFailedTenants(report, result)
	return report, nil
}

// noteOtherFleets makes a fleet that was deleted from the source show in a review.
func (b *baseline) noteOtherFleets(run []*compile.Result) error {
	names, err := b.previous.Fleets()
	names = slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(run, func(r *compile.Result) bool { return r.Fleet == name || r.Branch == "" }) // errors may hide a name
	})
	if len(names) > 0 {
		b.note("the output also has %s, which this run does not render; those files stay: %s", diag.Plural(len(names), "fleet"), diag.Some(names, 5))
	}
	return err
}

// Failed turns an error that holds findings into a report, and returns any other error.
func Failed(fleet string, err error) (*diff.Report, error) {
	if findings, ok := errors.AsType[diag.List](err); ok {
		return &diff.Report{Fleet: fleet, Failed: true, Diagnostics: findings}, nil
	}
	return nil, err
}

func noteFailedTenants(report *diff.Report, result *compile.Result) {
	if names := failedTenants(result); names != nil {
		report.Notes = append(report.Notes, fmt.Sprintf("errors leave %s out of the comparison", diag.Some(names, 3)))
	}
}

func failedTenants(result *compile.Result) (names []string) {
	for _, t := range result.Tenants {
		if t.Failed && t.Hold == "" { // a hold has a note of its own
			names = append(names, t.Name)
		}
	}
	return names
}
