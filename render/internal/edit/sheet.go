package edit

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/textfile"
)

// sheet is a CSV file from its header on, without empty rows.
type sheet struct {
	header row
	rows   []row
	// tenantColumn is the index of the column with the tenants' names.
	tenantColumn int
	separator    rune
}

type row struct {
	pos   diag.Pos
	cells []string
}

// refuse never quotes the line, which may hold a secret.
func (r row) refuse(format string, args ...any) diag.Diagnostic {
	d := diag.New(diag.Input, r.pos, format, args...)
	d.HideLine = true
	return d
}

func (r row) cell(column int) string {
	if column >= len(r.cells) { // a spreadsheet may leave out the last empty cells
		return ""
	}
	return r.cells[column]
}

// readSheet reads a CSV file as a spreadsheet saves it. isColumn tells a header from a title above it.
func readSheet(name string, data []byte, isColumn func(string) bool) (sheet, diag.List) {
	text, whole := textfile.WithLF(textfile.Decode(data)), row{pos: diag.Pos{File: name}}
	if !textfile.IsText(text) {
		return sheet{}, diag.List{whole.refuse("the file is not UTF-8 text").WithHint(`save it as "CSV UTF-8"`)}
	}
	lines := strings.SplitAfter(string(bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))), "\n")
	s, found := findHeader(lines, isColumn)
	if !found {
		return s, diag.List{whole.refuse(`the file has no column "tenant"`).WithHint("start it with a header such as: tenant,wave,config.replicas")}
	}
	s.header.pos.File = name
	above := s.header.pos.Line
	for reader := newReader(strings.Join(lines[above:], ""), s.separator); ; {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return s, nil
		} else if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			whole.pos.Line = above + broken.StartLine
			return s, diag.List{whole.refuse("not valid CSV: %v", broken.Err).WithHint(`put the whole cell in quotes, and write each " inside it twice`)}
		}
		if cells = trimmed(cells); strings.Join(cells, "") != "" {
			line, _ := reader.FieldPos(0)
			s.rows = append(s.rows, row{diag.Pos{File: name, Line: above + line}, cells})
		}
	}
}

// findHeader returns the line with the tenant column that names the most other columns.
// A name column is what "fleetgen list" writes.
func findHeader(lines []string, isColumn func(string) bool) (best sheet, found bool) {
	most := -1
	for i, line := range lines {
		for _, separator := range ",;\t|" {
			cells, _ := newReader(line, separator).Read()
			cells = trimmed(cells)
			tenant := slices.IndexFunc(cells, func(cell string) bool { return strings.EqualFold(cell, "tenant") })
			if tenant < 0 {
				tenant = slices.IndexFunc(cells, func(cell string) bool { return strings.EqualFold(cell, "name") })
			}
			if known := len(slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return !isColumn(cell) })); tenant >= 0 && known > most {
				most, best = known, sheet{header: row{diag.Pos{Line: i + 1}, cells}, tenantColumn: tenant, separator: separator}
			}
		}
		if most > 0 {
			break
		}
	}
	return best, most >= 0
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

func trimmed(cells []string) []string {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}
