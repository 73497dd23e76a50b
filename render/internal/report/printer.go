package report

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
)

// Printer writes findings in each of the formats of "validate --format".
type Printer struct {
	// Source is the fleet, for excerpts. Without it there are none.
	Source fs.FS
	// Sources take its place for the findings of several fleets, by folder.
	Sources map[string]fs.FS
	// Dir leads from the working folder to where positions start, for text.
	Dir string
	// Color turns on terminal colours in text.
	Color bool
	// Root is the fleet's path inside its repository, where CI hosts look for files.
	Root string
	// Version is fleetgen's own, for SARIF.
	Version string
}

const tenantsNamed = 3

// details words all that follows a finding's message and place. An entry may
// have several lines, and is not yet safe.
func details(d diag.Diagnostic) []string {
	var entries []string
	object := strings.TrimSpace(d.Kind + " " + d.Name)
	if strings.HasPrefix(d.Message, object+" ") {
		object = "" // said already
	}
	switch {
	case object != "" && len(d.Field) > 0:
		entries = append(entries, fmt.Sprintf("in %s, at %s", object, d.Field))
	case object != "":
		entries = append(entries, "in "+object)
	case len(d.Field) > 0 && !strings.Contains(d.Message, d.Field.String()):
		entries = append(entries, "at "+d.Field.String())
	}
	for _, note := range d.Notes {
		entries = append(entries, note.String())
	}
	if d.Hint != "" {
		entries = append(entries, "hint: "+d.Hint)
	}
	switch count, names := diag.Plural(len(d.Tenants), "tenant"), diag.Some(d.Tenants, tenantsNamed); {
	case len(d.Tenants) > 0 && d.Fleet != "":
		entries = append(entries, fmt.Sprintf("affects %s of fleet %s: %s", count, d.Fleet, names))
	case len(d.Tenants) > 0:
		entries = append(entries, fmt.Sprintf("affects %s: %s", count, names))
	case d.Fleet != "" && d.File == "":
		entries = append(entries, "in fleet "+d.Fleet)
	}
	return entries
}

// summary is a finding's message and details, for a host that shows the source itself.
func summary(d diag.Diagnostic) string {
	return strings.Join(append([]string{d.Message}, details(d)...), "\n")
}
