package cueval

import (
	"cmp"
	"slices"
	"strings"
	"testing/fstest"

	"cuelang.org/go/cue"
	cueerrors "cuelang.org/go/cue/errors"

	"github.com/fleetgen/fleetgen/render/internal/diag"
)

// IsTest reports whether a file is a test of the schema.
func IsTest(file string) bool { return strings.HasSuffix(file, "_test.cue") }

// RunTests evaluates the package in one folder with its tests, and returns the
// errors that the package does not have without them.
func RunTests(dir string, files fstest.MapFS) (findings diag.List) {
	plain, findings := Compile(dir, files)
	if findings != nil {
		return findings
	}
	tested, findings := compileFiles(dir, files, withTests)
	if findings != nil {
		return findings
	}
	known := FieldErrors(plain.Value.Validate())
	failures := slices.DeleteFunc(FieldErrors(tested.Value.Validate()), func(f FieldError) bool {
		return slices.ContainsFunc(known, func(k FieldError) bool { return k.Path.Equal(f.Path) && k.Text() == f.Text() })
	})
	if len(failures) == 0 {
		failures = unresolvedInTests(tested.Value)
	}
	for _, f := range failures {
		if len(f.Errors) > 0 {
			findings = append(findings, testFailure(f, tested.Pos()))
		}
	}
	return findings
}

// unresolvedInTests finds references to nothing. A test with one would pass, whatever the schema says.
func unresolvedInTests(root cue.Value) (failures []FieldError) {
	for fields, _ := root.Fields(cue.Hidden(true)); fields != nil && fields.Next(); {
		if IsTest(Pos(fields.Value().Pos()).File) {
			failures = append(failures, FieldErrors(Unresolved(fields.Value()))...)
		}
	}
	// The schema's own references may need a tenant.
	return slices.DeleteFunc(failures, func(f FieldError) bool { return !IsTest(f.Pos().File) })
}

// testFailure points at the test, and has a note for the rule in the schema.
func testFailure(f FieldError, fallback diag.Pos) diag.Diagnostic {
	var inTest, inSchema diag.Pos
	for _, e := range f.Errors {
		for _, at := range cueerrors.Positions(e) {
			if pos := Pos(at); IsTest(pos.File) {
				inTest = pos
			} else if pos.File != "" {
				inSchema = pos
			}
		}
	}
	d := diag.New(diag.Input, cmp.Or(inTest, inSchema, fallback), "a test of the schema fails: %s", strings.TrimPrefix(f.Path.String()+": "+f.Text(), ": "))
	if inTest.File != "" && inSchema.File != "" {
		d = d.WithNoteAt(inSchema.WholeLine(), "required by")
	}
	return d
}
