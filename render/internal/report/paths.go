package report

import (
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
)

// fromRoot makes a finding's positions start at the folder of the run, also if that holds several fleets.
func fromRoot(d diag.Diagnostic) diag.Diagnostic {
	return d.Located(func(file string) string { return file })
}

// FromHere turns a fleet's file into the path that the user can open.
func (p Printer) FromHere(file string) string {
	if p.Dir == "" || isAbsolute(file) {
		return file
	}
	return path.Join(filepath.ToSlash(p.Dir), file)
}

// namedFile matches what may be a fleet's file in a sentence. One in quotes is the user's own text.
var namedFile = regexp.MustCompile(`(^| )(\.\.|schema|tenants|releases)/[^\s,;:]*[^\s,;:.]`)

// forText returns a finding with its positions as FromHere gives them. So are the files of source
// that its sentences name, where the reader could not tell which fleet those start from.
func (p Printer) forText(d diag.Diagnostic, source fs.FS) diag.Diagnostic {
	rename := func(text string) string {
		return namedFile.ReplaceAllStringFunc(text, func(match string) string {
			file := strings.Trim(match, " /")
			if _, err := fs.Lstat(source, file); err != nil || d.FleetDir == "" && fs.ValidPath(file) {
				return match
			}
			return strings.Replace(match, file, p.FromHere(path.Join(d.FleetDir, file)), 1)
		})
	}
	if source != nil {
		d.Message, d.Hint, d.Notes = rename(d.Message), rename(d.Hint), slices.Clone(d.Notes)
		for i := range d.Notes {
			d.Notes[i].Text = rename(d.Notes[i].Text)
		}
	}
	return d.Located(p.FromHere)
}

// inRepository turns a finding's file into the path that a CI host knows.
func (p Printer) inRepository(file string) string {
	if file == "" || isAbsolute(file) {
		return file
	}
	return path.Join(filepath.ToSlash(p.Root), file)
}

// isAbsolute is true of some files given to "validate --manifests".
func isAbsolute(file string) bool { return path.IsAbs(file) || filepath.IsAbs(file) }
