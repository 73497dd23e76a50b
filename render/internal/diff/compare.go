package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/output"
	"github.com/fleetgen/fleetgen/render/internal/parallel"
)

// Compare reviews the plan that leads from a baseline to a result. The
// findings are the result's own and those made against the baseline.
func Compare(result *compile.Result, plan *output.Plan, findings diag.List) *Report {
	report := &Report{Fleet: result.Fleet, Partial: result.Partial, Files: len(plan.Changes), Notes: wrapperNotes(plan)}
	tenants, owners := assignToOwners(result, plan, findings)

	// A shared file may quote the secret of any tenant that shares it, so all
	// are read before any is compared.
	texts := new(sharedTexts)
	parallel.Each(len(owners), func(i int) {
		var settings []any
		if o := owners[i]; len(o.tenants) == 1 {
			settings = slices.Concat(result.Settings.Of(o.tenants[0].Name), plan.PreviousSettings.Of(o.tenants[0].Name))
		}
		owners[i].read(settings, texts)
	})
	for _, o := range owners {
		for _, t := range o.tenants {
			t.owners = append(t.owners, o)
		}
	}
	parallel.Each(len(owners), func(i int) {
		owners[i].compare(secretsOf(owners[i].tenants))
		for _, e := range owners[i].edits {
			e.from, e.to = texts.share(e.from), texts.share(e.to)
		}
	})

	var edits []*edit
	var unreadable []string
	for _, o := range owners {
		unreadable = append(unreadable, o.unreadable...)
		report.Restarts += o.restarts
		for _, t := range o.tenants {
			t.Restarts += o.restarts
			edits = append(edits, o.editsFor(t)...)
			if len(o.edits) > 0 && t.Action == Unchanged {
				t.Action = Changed
			}
		}
	}
	if len(unreadable) > 0 {
		slices.Sort(unreadable)
		report.Notes = append(report.Notes, fmt.Sprintf("the baseline's %s could not be read as a manifest, and counts as absent", diag.Some(unreadable, 3)))
	}
	for _, name := range slices.Sorted(maps.Keys(tenants)) {
		report.Tenants = append(report.Tenants, tenants[name])
	}
	for _, d := range findings {
		// Only here are the secrets of the baseline known.
		var affected []*ComparedTenant
		for _, name := range d.Tenants {
			affected = append(affected, tenants[name])
		}
		report.Diagnostics = append(report.Diagnostics, secretsOf(affected).Scrub(diag.List{d}, nil)...)
	}

	slices.SortStableFunc(edits, func(a, b *edit) int { return cmp.Compare(a.Tenant.Name, b.Tenant.Name) })
	flagImmutable(edits, findings)
	report.roster = newRoster(result, report)
	report.group(edits, report.roster)
	return report
}

// wrapperNotes names the rewritten files of the charts around tenants' objects,
// which no change shows.
func wrapperNotes(plan *output.Plan) []string {
	var paths []string
	for _, change := range plan.Changes {
		if change.IsWrapper() && change.Old != nil && change.New != nil {
			paths = append(paths, change.Path)
		}
	}
	if paths == nil {
		return nil
	}
	return []string{"the chart around the objects changes, in " + diag.Some(paths, 3)}
}
