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

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/diff"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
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
	changes := e.changes()
	if e.checkChanges(changes); e.findings != nil {
		return result, rollout.FailedChecks{List: e.scrubbedFindings()}
	}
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
	result.Report, err = e.compare(ctx, w, result.Source)
	if failed, ok := errors.AsType[rollout.FailedChecks](err); ok && options.Rename != nil && failed.List[0].Code == diag.Config {
		failed.List[0] = failed.List[0].WithNote("--rename edits only layers: first put the new name in #Config, and in fleet.renamedSettings if a release has the old one")
	}
	if err != nil || options.DryRun {
		return result, err
	}
	return result, w.Write(changes...)
}
