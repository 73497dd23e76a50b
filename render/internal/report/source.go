package report

import (
	"io/fs"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/secret"
)

// sourceLines finds the lines to quote with findings.
type sourceLines struct {
	source secret.Source
	// withheld has the lines, without a column, that hold a tenant's known secret.
	withheld map[diag.Pos]bool
}

func newSourceLines(fsys fs.FS, findings diag.List) *sourceLines {
	s := &sourceLines{source: secret.Source{FS: fsys}, withheld: map[diag.Pos]bool{}}
	for _, d := range findings {
		// A line that one finding may not quote, no other may either.
		if d.HideLine {
			s.withheld[diag.Pos{File: d.File, Line: d.Line}] = true
		}
	}
	return s
}

// line returns the text at pos, or "" if it is secret, missing or blank.
func (s *sourceLines) line(pos diag.Pos) string {
	line, ok := s.source.Line(pos)
	if !ok || strings.TrimSpace(line) == "" || s.withheld[pos.WholeLine()] {
		return ""
	}
	return strings.TrimRight(line, "\r ")
}
