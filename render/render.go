// Package render compiles a fleet into plain Kubernetes manifests.
//
// It is fleetgen's only Go API. It writes nothing and uses no network:
//
//	files, diagnostics, err := render.Compile(ctx, os.DirFS("my-fleet"))
package render

import (
	"bytes"
	"context"
	"errors"
	"io/fs"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/limit"
	"github.com/fleetgen/fleetgen/render/internal/parallel"
)

// File is one manifest of the output.
type File struct {
	// Path is relative to the output's root, with forward slashes.
	Path string
	Data []byte
	// Tenants own the file: one, except under _cluster/ and _sync/.
	Tenants []string
}

// Diagnostic is one mistake or warning, with every tenant that shares it. Its
// fields are those of "fleetgen validate --format json", and are empty where
// they do not apply.
type Diagnostic struct {
	Severity string // "error" or "warning"
	Code     string
	Message  string
	Hint     string
	Tenants  []string

	File         string // relative to the fleet
	Line, Column int

	Kind, Name, Field string // of the object concerned

	Notes []Note
}

// Note is a fact that supports a diagnostic, such as the rule that a value broke.
type Note struct {
	// Message is the note as JSON has it, and names the position too.
	Message string

	File         string // "" for a note that has no position
	Line, Column int
}

// Compile renders and checks every tenant of the fleet at the root of fsys.
// Files are sorted by path, and there are none if any diagnostic is an error.
// The error is that of ctx, if it ended first. A tenant on hold is rendered as
// usual, with a "hold" warning, since there is no earlier output to keep.
//
// A template or CUE expression that is over a limit of time or memory gives a
// "limit" diagnostic. It cannot be stopped, so it may run and grow until the
// process ends. Memory that the caller takes meanwhile counts too. The variable
// FLEETGEN_LIMITS changes the limits. A panic gives a "render" diagnostic.
func Compile(ctx context.Context, fsys fs.FS) ([]File, []Diagnostic, error) {
	var result *compile.Result
	var err error
	if p := parallel.Catch(func() { result, err = compile.Compile(ctx, fsys, compile.Options{IgnoreHolds: true}) }); p != nil {
		err = diag.List{limit.PanicFinding(p, diag.Pos{})}
	}
	if findings, ok := errors.AsType[diag.List](err); ok {
		result = &compile.Result{Diagnostics: findings}
	} else if err != nil {
		return nil, nil, err
	}
	var diagnostics []Diagnostic
	for _, d := range result.Diagnostics {
		diagnostics = append(diagnostics, Diagnostic{
			Severity: string(d.Severity), Code: string(d.Code), Message: d.Message, Hint: d.Hint, Tenants: d.Tenants,
			File: d.File, Line: d.Line, Column: d.Column, Kind: d.Kind, Name: d.Name, Field: d.Field.String(), Notes: notesOf(d),
		})
	}
	if result.Diagnostics.HasErrors() {
		return nil, diagnostics, nil
	}
	files := make([]File, len(result.Files))
	for i, file := range result.Files {
		files[i] = File{Path: file.Path, Data: bytes.Clone(file.Data), Tenants: file.Tenants} // equal files share their bytes
	}
	return files, diagnostics, nil
}

func notesOf(d diag.Diagnostic) []Note {
	var notes []Note
	for _, note := range d.Notes {
		notes = append(notes, Note{Message: note.String(), File: note.Pos.File, Line: note.Pos.Line, Column: note.Pos.Column})
	}
	return notes
}
