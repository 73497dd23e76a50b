package edit

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/node"
	"github.com/fleetgen/fleetgen/render/internal/secret"
	"github.com/fleetgen/fleetgen/render/internal/yamledit"
)

// applyCSV sets a value for each cell that is not empty.
func (e *editor) applyCSV(name string, data []byte, create bool) {
	s, findings := readSheet(name, data, func(cell string) bool {
		at := fieldpath.Parse(cell)
		return len(at) > 0 && len(spellings(at[0].Key, e.keysAt(nil))) > 0
	})
	if e.findings = append(e.findings, findings...); findings != nil {
		return
	}
	columns := e.columnsOf(s)
	if len(s.rows) == 0 {
		e.findings = append(e.findings, s.header.refuse("the file has no rows below its header"))
	}
	if e.findings != nil {
		return
	}
	seen := map[*layer]row{}
	for _, r := range s.rows {
		t, l := e.tenantOf(r, r.cell(s.tenantColumn), create)
		if first, repeated := seen[l]; l != nil && repeated && !slices.Equal(first.cells, r.cells) {
			e.findings = append(e.findings, r.refuse("tenant %s has a second row, with other values", r.cell(s.tenantColumn)).WithNoteAt(first.pos, "the first is at"))
			continue
		}
		seen[l] = r
		for i, cell := range r.cells {
			switch {
			case cell == "" || i == s.tenantColumn:
			case columns[i] == nil:
				e.findings = append(e.findings, r.refuse("column %d has a value, but no header", i+1).
					WithHint("name the column, or put quotes around a cell that holds %q", s.separator))
			default:
				e.setCell(t, l, r, Assignment{columns[i], cell}, s.separator)
			}
		}
	}
}

func (e *editor) setCell(t *fleet.Tenant, l *layer, r row, a Assignment, separator rune) {
	accepted, known := scalarTypes(typeAt(e.layerType, a.Path)), len(e.findings)
	switch {
	case a.Text == secret.Hidden:
		e.notes.add("cells that say "+secret.Hidden+" change nothing in", a.Path.String())
	case separator == ';' && !accepted.String && thousandsPoint.MatchString(a.Text):
		e.findings = append(e.findings, r.refuse("%s is ambiguous: in a file with semicolons, the point in %s may separate thousands", a.Path, a.Text).
			WithHint("write a whole number without a separator, and a fraction with more or fewer than three decimals"))
	default:
		e.set(t, l, Assignment{a.Path, cellText(a.Text, accepted)})
	}
	for i := known; i < len(e.findings); i++ {
		if e.findings[i].File == "" {
			e.findings[i].Pos, e.findings[i].HideLine = r.pos, true
		}
	}
}

var (
	// "fleetgen list" puts an apostrophe before a cell that a spreadsheet would take for a formula.
	guardedFormula = regexp.MustCompile(`^'[-=+@](?:.*[^'])?$`)
	// With three digits after it, a comma may also separate thousands.
	decimalComma   = regexp.MustCompile(`^-?(?:0,\d+|\d+,(?:\d\d?|\d{4,}))$`)
	thousandsPoint = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}$`)
	wholeWithPoint = regexp.MustCompile(`^(-?\d+)[.,]00?$`)
	totalRow       = regexp.MustCompile(`^(?:sub|grand-)?(?:totals?|sum)$`)
)

// cellText undoes what a spreadsheet does to a value.
func cellText(cell string, accepted node.Types) string {
	if whole := wholeWithPoint.FindStringSubmatch(cell); whole != nil && !accepted.Float && !accepted.String {
		return whole[1]
	}
	if decimalComma.MatchString(cell) && accepted.Float && !accepted.String {
		return strings.Replace(cell, ",", ".", 1)
	}
	if guardedFormula.MatchString(cell) {
		return cell[1:]
	}
	return cell
}

// columnsOf returns the path of each column that has one, by its index.
func (e *editor) columnsOf(s sheet) map[int]fieldpath.Path {
	columns := map[int]fieldpath.Path{}
	for i, cell := range s.header.cells {
		if cell == "" || i == s.tenantColumn {
			continue
		}
		at, findings := e.readColumn(s.header, cell)
		e.findings = append(e.findings, findings...)
		for j := range i {
			if at != nil && columns[j] != nil && columns[j].Overlaps(at) {
				e.findings = append(e.findings, s.header.refuse("the columns %q and %q set the same value", s.header.cells[j], cell).WithHint("remove one of them"))
			}
		}
		columns[i] = at
	}
	return columns
}

// readColumn gives each key of a header the letter case that the schema or the layers have.
func (e *editor) readColumn(header row, cell string) (at fieldpath.Path, findings diag.List) {
	recased := false
	for _, step := range fieldpath.Parse(cell) {
		if step.IsIndex() {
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
		case recased && step.Key != strings.ToLower(step.Key):
			return nil, diag.List{header.refuse("the column %q is ambiguous: the fleet has no %q to take the letter case from", cell, step.Key).
				WithHint("write the whole header in the exact letter case, starting with %q", at.String())}
		}
		at = at.Key(step.Key)
	}
	return at, nil
}

func spellings(key string, known []string) []string {
	var found []string
	for _, other := range known {
		if strings.EqualFold(key, other) {
			found = append(found, other)
		}
	}
	return found
}

// keysAt lists the keys that the schema declares in a map, or that some layer has there.
func (e *editor) keysAt(at fieldpath.Path) []string {
	if len(at) == 0 {
		return e.fleet.Definitions.Layer.Fields()
	}
	keys := map[string]bool{}
	if t := typeAt(e.layerType, at); t != nil {
		for _, form := range t.Forms {
			for _, field := range form.Fields {
				keys[field.Name] = true
			}
		}
	}
	for _, t := range e.fleet.Tenants {
		for _, block := range t.Blocks() {
			for _, key := range block.At(at).Keys() {
				keys[key] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(keys))
}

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
