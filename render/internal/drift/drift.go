// Package drift compares an output with the live clusters.
//
// It never sees the source. For each object of a tenant it works out the wanted
// object: the live one with the output's fields, and without those that a deployer
// or a person set and the output lacks (merge.go). A dry run of that change lets the
// server add its defaults and run its admission. What the answer then differs in from
// the live object is drift, and package diff groups that across tenants.
package drift

import (
	"context"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diff"
	"github.com/fleetgen/fleetgen/render/internal/live"
	"github.com/fleetgen/fleetgen/render/internal/output"
)

// Options choose the output and the tenants, and say how to reach them.
type Options struct {
	Source
	Select compile.Selection
	Access live.Access
	// AssumeKept says that the objects which the deployer may not read are marked for Helm to keep.
	AssumeKept bool
}

// Result is the state of one tenant. The words are a public format.
type Result string

// The results. If several apply, a tenant has the last of them.
const (
	InSync      Result = "in-sync"
	Unready     Result = "unready"
	Drifted     Result = "drifted"
	Refused     Result = "refused"
	Unreachable Result = "unreachable"
)

// Tenant is the result for one tenant.
type Tenant struct {
	Name   string
	Result Result
	// Reason is one line without secrets. It is "" for InSync.
	Reason string
}

// Report is the whole comparison.
type Report struct {
	Fleet string
	// Output is what the clusters were compared with. It can be read until Close.
	Output *output.Previous
	// Tenants are the selected ones, by name.
	Tenants []Tenant
	// Diff leads from the clusters to the output, and has the results too.
	Diff *diff.Report

	close func()
}

// Close releases the repository that Output is read from.
func (r *Report) Close() { r.close() }

// Has reports whether any tenant has one of some results.
func (r *Report) Has(results ...Result) bool {
	return slices.ContainsFunc(r.Tenants, func(t Tenant) bool { return slices.Contains(results, t.Result) })
}

// Run compares the selected tenants. What goes wrong for one of them is its result.
func Run(ctx context.Context, options Options) (_ *Report, err error) {
	opened, err := options.open(ctx)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			opened.close()
		}
	}()
	selected, err := choose(opened.Tenants(), options.Select)
	if err != nil {
		return nil, err
	}
	tenants, err := readTenants(opened.Previous, selected)
	if err != nil {
		return nil, err
	}

	verdicts := make([]verdict, len(tenants))
	var targets []live.Target
	var tenantOf []int // for each target
	for i, t := range tenants {
		if t.damage != "" {
			verdicts[i] = verdict{result: Refused, cause: t.damage}
			continue
		}
		tenantOf = append(tenantOf, i)
		targets = append(targets, live.Target{Fleet: opened.fleet, Tenant: t.Name, Cluster: t.Cluster, Namespace: t.Namespace, HelmRelease: t.HelmRelease, SyncedBy: t.syncedBy})
	}
	answers, err := live.Each(ctx, options.Access, targets, func(ctx context.Context, i int, c *live.Client) (verdict, error) {
		return inspect(ctx, c, tenants[tenantOf[i]], options.AssumeKept)
	})
	if err != nil {
		return nil, err
	}
	for i, answer := range answers {
		if verdicts[tenantOf[i]] = answer.Value; answer.Err != nil {
			verdicts[tenantOf[i]] = verdict{result: Unreachable, cause: answer.Err.Error()}
		}
	}
	return newReport(opened, selected, verdicts, options.Select.IsPartial())
}
