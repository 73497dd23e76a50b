package edit

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/rollout"
	"github.com/fleetgen/fleetgen/render/internal/secret"
	"github.com/fleetgen/fleetgen/render/internal/workspace"
	"github.com/fleetgen/fleetgen/render/internal/yamledit"
)

// applyCSV sets a value for each cell that is not empty.
func (e *editor) applyCSV(ctx context.Context, name string, data []byte, create bool) error {
	s, findings := readSheet(name, data, func(cell string) bool {
		at := fieldpath.Parse(cell)
		return len(at) > 0 && len(spellings(at[0].Key, e.keysAt(nil))) > 0
	})
	if e.findings = findings; findings != nil {
		return nil
	}
	columns := e.columnsOf(s)
	if len(s.rows) == 0 {
		e.findings = append(e.findings, s.header.refuse("the file has no rows below its header"))
	}
	if e.findings != nil {
		return nil
	}
	var keys []string
	for _, c := range columns {
		keys = append(keys, c.key)
	}
	current, err := rollout.KnownValues(ctx, e.fleet, e.before, keys)
	if err != nil {
		return err
	}
	seen := map[*layer]row{}
	for _, r := range s.rows {
		t, l := e.tenantOf(r, r.cell(s.tenantColumn), create)
		if first, repeated := seen[l]; l != nil && repeated && !slices.Equal(first.cells, r.cells) {
			e.findings = append(e.findings, r.refuse("tenant %s has a second row, with other values", r.cell(s.tenantColumn)).WithNoteAt(first.pos, "the first is at"))
			continue
		}
		if seen[l] = r; l != nil {
			e.rows[l.Name] = r.pos
		}
		for i, cell := range r.cells {
			switch c := columns[i]; {
			case cell == "" || i == s.tenantColumn:
			case c.key == "":
				e.findings = append(e.findings, r.refuse("column %d has a value, but no header", i+1).
					WithHint("name the column, or put quotes around a cell that holds %q", s.separator))
			case cell == secret.Hidden:
				e.notes.add("cells that say "+secret.Hidden+" change nothing in", c.key)
			case t != nil && e.isListed(c, cell, current[t.Name][c.key]):
				if c.path != nil {
					e.kept = append(e.kept, keptCell{r, t.Name, c, cell})
				}
			case c.path == nil && l != nil:
				kind, _, _ := strings.Cut(c.key, ".")
				e.findings = append(e.findings, s.header.refuse("the column %q cannot be set, and has a value that its tenant does not have", c.key).
					WithNoteAt(r.pos, "the value is at").WithHint("%s", shownOnly[kind]))
			default:
				e.setCell(t, l, r, Assignment{c.path, cell}, s.separator)
			}
		}
	}
	if changes := e.changes(); e.findings == nil && changes != nil && e.kept != nil {
		return e.honourKeptCells(ctx, workspace.Preview(e.source, changes...), s.separator)
	}
	return nil
}

var totalRow = regexp.MustCompile(`^(?:sub|grand-)?(?:totals?|sum)$`)

// tenantOf opens the file of a row's tenant, or starts it. The tenant is nil if it is new.
func (e *editor) tenantOf(r row, cell string, create bool) (*fleet.Tenant, *layer) {
	place := strings.ToLower(cell) // no name has a capital letter
	refuse := func(d diag.Diagnostic) (*fleet.Tenant, *layer) {
		e.findings = append(e.findings, d)
		return nil, nil
	}
	if cell == "" {
		return refuse(r.refuse("the row has values, but no tenant"))
	}
	if slices.ContainsFunc(strings.Split(place, "/"), func(part string) bool { return !fleet.IsName(part) }) {
		return refuse(r.refuse("the tenant's name %q is not a DNS label", cell).WithHint("use letters, digits and inner hyphens, as in %q", fleet.SuggestName(cell)))
	}
	name, file := e.fleet.NewTenantFile(place)
	switch t := e.fleet.Tenant(name); {
	case t != nil && name != place && strings.TrimSuffix(t.File, path.Ext(t.File)) != "tenants/"+place:
		return refuse(r.refuse("tenant %s is already in %s", name, t.File).WithHint("leave out the folder, or move the file by hand"))
	case t != nil:
		return t, e.openOwn(t)
	case totalRow.MatchString(place):
		return refuse(r.refuse("the row %q is ambiguous: it may be a tenant, or the sum of the others", cell).WithHint("delete the row, or create %s by hand first", file.Name))
	case !create:
		var names []string
		for _, other := range e.fleet.Tenants {
			names = append(names, other.Name)
		}
		d := r.refuse("there is no tenant %q", name).WithHint("--create adds it")
		if nearest := diag.Nearest(name, names); nearest != "" {
			d = d.WithHint("did you mean %q? If not, --create adds it", nearest)
		}
		return refuse(d)
	}
	if e.opened[file.Actual] == nil {
		document, _ := yamledit.Open(file.Name, nil) // an empty file is valid
		e.opened[file.Actual] = &layer{LayerFile: file, isNew: true, document: document}
	}
	return nil, e.opened[file.Actual]
}
