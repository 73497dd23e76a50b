// Package edit changes the layers of many tenants at once, for "fleetgen set".
//
// Every edit is first made in memory. The fleet is then compiled as it would be,
// and the files are written only if that gives no error.
//
// The caller must hold the workspace's lock, unless it is a dry run.
package edit

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/diff"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/review"
	"github.com/fleetgen/fleetgen/render/internal/rollout"
	"github.com/fleetgen/fleetgen/render/internal/workspace"
)

// Assignment is a path in a layer, and a value as the user typed it.
type Assignment struct {
	Path fieldpath.Path
	Text string
}

// Rename is a path in a layer, and its new name.
type Rename struct{ From, To fieldpath.Path }

// Options say what to edit.
type Options struct {
	// Set and Unset apply to the own files of the tenants in Select.
	Select compile.Selection
	Set    []Assignment
	Unset  []fieldpath.Path
	// Rename applies to every layer.
	Rename []Rename
	// CSV is the content of the file CSVName, with a row for each tenant. Create allows new tenants in it.
	CSVName string
	CSV     []byte
	Create  bool
	// DryRun checks the edit and writes nothing.
	DryRun bool
}

// Result is an edit that was checked.
type Result struct {
	// Edited and Created are file names.
	Edited, Created []string
	// Notes name the values that will not have the effect that the user may expect.
	Notes []string
	// Report shows what changes in the output. It is nil if no file changes.
	Report *diff.Report
	// Source is the fleet that any findings are about.
	Source fs.FS
}

// Apply edits a fleet. The result has a Source even if there is an error.
func Apply(ctx context.Context, w *workspace.Workspace, options Options) (Result, error) {
	result := Result{Source: w.Files}
	e, err := newEditor(ctx, w)
	if err == nil {
		err = e.edit(ctx, options)
	}
	if err != nil {
		return result, err
	}
	if e.findings != nil {
		return result, rollout.FailedChecks{List: e.scrubbedFindings()}
	}
	changes := e.changes()
	result.Notes = e.notes.lines()
	for _, c := range changes {
		if c.IsNew {
			result.Created = append(result.Created, c.File)
		} else {
			result.Edited = append(result.Edited, c.File)
		}
	}
	if changes == nil {
		return result, nil
	}
	result.Source = workspace.Preview(w.Files, changes...)
	if result.Report, err = compare(ctx, w, result.Source); err != nil || options.DryRun {
		return result, err
	}
	return result, w.Write(changes...)
}

// compare fails if the edited fleet has any error.
func compare(ctx context.Context, w *workspace.Workspace, edited fs.FS) (*diff.Report, error) {
	after, err := w.Compile(ctx, edited, compile.Options{})
	if err != nil {
		return nil, err
	}
	if after.Diagnostics.HasErrors() {
		return nil, rollout.FailedChecks{List: slices.DeleteFunc(after.Diagnostics, func(d diag.Diagnostic) bool { return d.Severity != diag.Error })}
	}
	// A fleet that had no tenant before cannot be compiled.
	before, err := w.Compile(ctx, w.Files, compile.Options{})
	if _, refused := errors.AsType[diag.List](err); refused {
		before = &compile.Result{}
	} else if err != nil {
		return nil, err
	}
	report, err := review.Edit(before, after)
	if err == nil {
		report.Baseline = "the fleet before the edit"
	}
	return report, err
}
