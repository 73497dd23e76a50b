package edit

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/rollout"
	"github.com/fleetgen/fleetgen/render/internal/textfile"
)

// A sheet often starts as the output of "fleetgen list", which shows the values after
// all layers. Writing those back would copy every default into every tenant's file.
// So a cell that says what the tenant already gets is left alone.

// keptCell is such a cell.
type keptCell struct {
	row
	tenant string
	column column
	text   string
}

// isListed reports whether a cell is what "fleetgen list" writes for a value, also after a spreadsheet has saved it.
func (e *editor) isListed(c column, cell string, value any) bool {
	if value == nil {
		return false
	}
	listed := strings.TrimSpace(strings.ReplaceAll(string(textfile.WithLF([]byte(rollout.CellText(value)))), "\r", "\n"))
	if _, isSwitch := value.(bool); isSwitch {
		return strings.EqualFold(cell, listed)
	}
	return slices.Contains([]string{cell, strings.TrimSpace(strings.TrimPrefix(cell, "'")), cellText(cell, scalarTypes(e.typeOf(c.path)))}, listed)
}

// honourKeptCells writes the kept cells that the other edits would make untrue, as
// when a new size brings another default.
func (e *editor) honourKeptCells(ctx context.Context, edited fs.FS, separator rune) error {
	f, err := compile.Load(ctx, edited)
	if err != nil {
		return err
	}
	var keys []string
	for _, kept := range e.kept {
		if !slices.Contains(keys, kept.column.key) {
			keys = append(keys, kept.column.key)
		}
	}
	values, err := rollout.KnownValues(ctx, f, e.before, keys)
	if err != nil {
		return err
	}
	for _, kept := range e.kept {
		t := e.fleet.Tenant(kept.tenant)
		switch now := values[kept.tenant][kept.column.key]; {
		case e.isListed(kept.column, kept.text, now):
		case kept.column.path.Equal(fieldpath.Of("release")):
			e.findings = append(e.findings, kept.refuse("the row is ambiguous: it moves tenant %s to another release, but keeps %s in the column release", t.Name, kept.text).
				WithHint(`remove the column to let tenants follow their wave; to pin one, run "fleetgen set release=%s --tenant %s" first`, kept.text, t.Name))
		default:
			e.setCell(t, e.openOwn(t), kept.row, Assignment{kept.column.path, kept.text}, separator)
		}
	}
	return nil
}
