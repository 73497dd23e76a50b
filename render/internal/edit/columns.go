package edit

import (
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
)

// column is what a header means.
type column struct {
	// key is its name for "fleetgen list --columns".
	key string
	// path is nil for a column that list can show, and that no layer has.
	path fieldpath.Path
}

// shownOnly has the columns of "fleetgen list" that cannot be set, with what to do instead.
var shownOnly = map[string]string{
	"name":    "the column tenant has the name",
	"fleet":   "keep only the rows of this fleet",
	"path":    "app.path in the schema decides it",
	"group":   "use the column groups, with a list such as [a, b]",
	"values":  "use the column of the setting under config",
	"change":  "remove the column",
	"pending": "remove the column",
}

// columnsOf returns each column that has a header, by its index.
func (e *editor) columnsOf(s sheet) map[int]column {
	columns := map[int]column{}
	for i, cell := range s.header.cells {
		if cell == "" || i == s.tenantColumn {
			continue
		}
		c, findings := e.readColumn(s.header, cell)
		e.findings = append(e.findings, findings...)
		for j := range i {
			if c.path != nil && columns[j].path != nil && slices.ContainsFunc(e.fleet.Renames.LayerPaths(c.path), columns[j].path.Overlaps) {
				e.findings = append(e.findings, s.header.refuse("the columns %q and %q set the same value", s.header.cells[j], cell).WithHint("remove one of them"))
			}
		}
		columns[i] = c
	}
	return columns
}

func (e *editor) readColumn(header row, cell string) (column, diag.List) {
	switch first, rest, hasRest := strings.Cut(cell, "."); {
	case strings.EqualFold(first, "values") && hasRest:
		return column{key: "values." + rest}, nil
	case shownOnly[strings.ToLower(cell)] != "":
		return column{key: strings.ToLower(cell)}, nil
	case spellings(first, e.keysAt(nil)) == nil && spellings(cell, e.keysAt(fieldpath.Of("tags"))) != nil:
		cell = "tags[" + cell + "]"
	}
	at, findings := e.readPath(header, cell)
	if len(at) == 2 && at[0].Key == "tags" {
		return column{"tags." + at[1].Key, at}, findings
	}
	return column{at.String(), at}, findings
}

// readPath gives each key of a header the letter case that the schema or the layers have.
func (e *editor) readPath(header row, cell string) (at fieldpath.Path, findings diag.List) {
	recased := false
	for rest := fieldpath.Parse(cell); len(rest) > 0; {
		var step fieldpath.Step
		if step, rest = e.nextStep(at, rest); step.IsIndex() {
			at = at.Index(step.Index)
			continue
		}
		known := e.keysAt(at)
		switch found := spellings(step.Key, known); {
		case slices.Contains(found, step.Key):
		case len(found) == 1:
			step.Key, recased = found[0], true
		case len(found) > 1:
			return nil, diag.List{header.refuse("the column %q is ambiguous: it may mean %s", cell, strings.Join(found, " or ")).WithHint("write it in the exact letter case")}
		case len(at) == 0:
			d := header.refuse("the column %q is not a field of a layer", cell).WithHint("%s", diag.Suggest(step.Key, known, "fields"))
			if settings := spellings(step.Key, e.keysAt(fieldpath.Of("config"))); settings != nil {
				d = d.WithHint("did you mean %q?", "config."+settings[0]+strings.TrimPrefix(cell, step.Key))
			}
			return nil, diag.List{d}
		case recased && step.Key != strings.ToLower(step.Key) && at.Equal(fieldpath.Of("tags")):
			step.Key = strings.ToLower(step.Key)
			e.notes.add("a new tag from a header in another letter case is written in lower case:", step.Key)
		case recased && step.Key != strings.ToLower(step.Key):
			return nil, diag.List{header.refuse("the column %q is ambiguous: the fleet has no %q to take the letter case from", cell, step.Key).
				WithHint("write the whole header in the exact letter case, starting with %q", at.String())}
		}
		at = at.Key(step.Key)
	}
	return at, nil
}
