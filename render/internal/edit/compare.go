package edit

import (
	"context"
	"io/fs"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/diff"
	"github.com/fleetgen/fleetgen/render/internal/review"
	"github.com/fleetgen/fleetgen/render/internal/rollout"
	"github.com/fleetgen/fleetgen/render/internal/workspace"
)

// compare returns what an edit changes in the output. It fails if the edited fleet has any error.
func (e *editor) compare(ctx context.Context, w *workspace.Workspace, edited fs.FS) (*diff.Report, error) {
	after, err := w.Compile(ctx, edited, compile.Options{})
	if err != nil {
		return nil, err
	}
	findings := after.Diagnostics
	// The errors of a tenant on hold are only warnings, but an edit must not be what breaks it.
	if broken := newlyFailed(e.before, after); broken != nil && !findings.HasErrors() {
		unheld, err := w.Compile(ctx, edited, compile.Options{Select: compile.Selection{Tenants: broken}, IgnoreHolds: true, SkipFiles: true})
		if err != nil {
			return nil, err
		}
		findings = unheld.Diagnostics
	}
	if findings.HasErrors() {
		return nil, rollout.FailedChecks{List: e.errorsOf(findings)}
	}
	report, err := review.Edit(e.before, after)
	if err == nil {
		report.Baseline = "the fleet before the edit"
	}
	return report, err
}

func newlyFailed(before, after *compile.Result) (names []string) {
	for _, t := range after.Tenants {
		if t.Failed && !slices.ContainsFunc(before.Tenants, func(old compile.TenantSummary) bool { return old.Name == t.Name && old.Failed }) {
			names = append(names, t.Name)
		}
	}
	return names
}

// errorsOf keeps the errors, and marks those that the edit did not cause.
func (e *editor) errorsOf(findings diag.List) (errs diag.List) {
	for _, d := range findings {
		if d.Severity != diag.Error {
			continue
		}
		if slices.ContainsFunc(e.before.Diagnostics, func(old diag.Diagnostic) bool {
			return old.Code == d.Code && old.Reason == d.Reason && old.Subject == d.Subject && old.File == d.File && slices.Equal(old.Tenants, d.Tenants)
		}) {
			d = d.WithNote("the fleet had such an error before the edit; fix it first, or in the same command")
		}
		if row, found := e.rows[d.File]; found {
			d = d.WithNoteAt(row, "the tenant's row is at")
		}
		d.AnyPlace = true // one wrong argument or column is in every edited file
		errs = append(errs, d)
	}
	return errs.Merge()
}
