package cueval

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	cueerrors "cuelang.org/go/cue/errors"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// FieldError is all of CUE's errors for one field. A value that fits no alternative of
// a disjunction has one error for each alternative.
type FieldError struct {
	Path          fieldpath.Path
	Errors        []cueerrors.Error
	IsDisjunction bool
}

const importFailed = "import failed: "

// FieldErrors groups CUE's errors by field.
func FieldErrors(err error) []FieldError {
	var errs []FieldError
	places := map[string]int{}
	for _, e := range cueerrors.Errors(err) {
		r := errorPath(e.Path())
		if strings.Contains(e.Error(), importFailed) { // its path names the module, not a field
			r = nil
		}
		key := r.Quoted()
		i, seen := places[key]
		if !seen || len(r) == 0 {
			i, errs = len(errs), append(errs, FieldError{Path: r})
			places[key] = i
		}
		if format, _ := e.Msg(); strings.Contains(format, "errors in empty disjunction") {
			errs[i].IsDisjunction = true
		} else {
			errs[i].Errors = append(errs[i].Errors, e)
		}
	}
	return errs
}

// AllStartWith reports whether every error starts with one of the phrases.
func (f FieldError) AllStartWith(phrases ...string) bool {
	for _, e := range f.Errors {
		format, _ := e.Msg()
		if !slices.ContainsFunc(phrases, func(phrase string) bool { return strings.HasPrefix(format, phrase) }) {
			return false
		}
	}
	return len(f.Errors) > 0
}

// IsUnknownField reports a field that a closed struct does not have.
func (f FieldError) IsUnknownField() bool { return f.AllStartWith("field not allowed") }

// IsForbidden reports a written _|_, to which CUE gives no path.
func (f FieldError) IsForbidden() bool { return f.AllStartWith("explicit error") }

// IsMissing reports a field that has no concrete value.
func (f FieldError) IsMissing() bool { return f.AllStartWith("incomplete value", "field is required") }

// Pos returns the first place in the user's CUE that the last error names. The last
// error is that of the alternative after a disjunction's default.
func (f FieldError) Pos() diag.Pos {
	for _, e := range slices.Backward(f.Errors) {
		for _, at := range cueerrors.Positions(e) {
			if pos := Pos(at); pos.File != "" {
				return pos
			}
		}
	}
	return diag.Pos{}
}

// Text gives CUE's own text on one line.
func (f FieldError) Text() string {
	var parts []string
	for _, e := range f.Errors {
		text := strings.TrimPrefix(cueerrors.String(e), strings.Join(e.Path(), ".")+": ")
		text = strings.ReplaceAll(text, overlayPath("")+string(filepath.Separator), "")
		if _, cause, found := strings.Cut(text, importFailed); found {
			text = cause
		}
		parts = append(parts, strings.Join(strings.Fields(text), " "))
	}
	return strings.Join(slices.Compact(parts), "; ")
}

// Findings reports a CUE error in CUE's own words, once for each place.
func Findings(err error, code diag.Code, fallback diag.Pos) diag.List {
	return hintedFindings(err, code, fallback, func(FieldError) string { return "" })
}

// hintedFindings is Findings with hints from the caller. "" keeps the usual hint.
func hintedFindings(err error, code diag.Code, fallback diag.Pos, hintFor func(FieldError) string) diag.List {
	type place struct {
		pos     diag.Pos
		message string
	}
	var findings diag.List
	seen := map[place]bool{}
	for _, f := range FieldErrors(err) {
		at := place{cmp.Or(f.Pos(), fallback), f.Text()}
		if at.message == "" || seen[at] {
			continue
		}
		seen[at] = true
		d := diag.New(code, at.pos, "%s", at.message)
		if len(f.Path) > 0 {
			d = diag.New(code, at.pos, "%s: %s", f.Path, at.message)
		}
		if format, _ := f.Errors[0].Msg(); code == diag.Render { // the values in it may be each tenant's own
			d.Subject = f.Path.String() + format
		}
		d.Hint = cmp.Or(hintFor(f), f.hint())
		findings = append(findings, d)
	}
	return findings
}

func (f FieldError) hint() string {
	switch {
	case f.IsMissing():
		return "give it a value or a default"
	case f.IsForbidden():
		return `to forbid a field, make it optional, as in "hostPath?: _|_"; to forbid an object, require "kind?: _|_"`
	}
	return ""
}

// IsWrongChoice reports whether a value has the right type, but another value is
// required.
func IsWrongChoice(f FieldError) bool {
	return f.AllStartWith("conflicting values %s and %s") && !strings.Contains(f.Text(), "mismatched types")
}

// ForbiddenField finds the first field of some data that a schema forbids with _|_.
func ForbiddenField(unified cue.Value, data *node.Node) (failed fieldpath.Path) {
	data.Visit(func(r fieldpath.Path, _ *node.Node) {
		if value := unified.LookupPath(Path(r)); r.HasPrefix(failed) && slices.ContainsFunc(FieldErrors(value.Validate()), FieldError.IsForbidden) {
			failed = r
		}
	})
	return failed
}
