// Package diag describes findings as data: what is wrong, where the user wrote
// it, and the way out. Stages collect diagnostics and carry on; package report
// prints them.
package diag

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
)

// Severity says whether a finding stops the run.
type Severity string

// No reported finding is Off. A check gives that level to what an older fleetgen
// reported falsely, so that a waiver which was needed then still counts as used.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Off     Severity = "off"
)

// Pos is a place in a file. File is relative to the fleet, with forward
// slashes. Line and Column count from 1, and are 0 where unknown.
type Pos struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

// WholeLine returns the position without its column.
func (p Pos) WholeLine() Pos { return Pos{File: p.File, Line: p.Line} }

// String gives file:line:column, without the parts that are unknown.
func (p Pos) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Diagnostic is one finding. Its JSON form is a public format.
//
// Message, Hint and the notes' texts are for people: only package report reads
// them. Other code uses Reason, Subject, Value and the positions.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	Code     Code     `json:"code"`
	Message  string   `json:"message"`
	Hint     string   `json:"hint,omitempty"`
	Tenants  []string `json:"tenants,omitempty"`
	// Fleet and FleetDir are set in a run over several fleets. Positions still start at the fleet.
	Fleet    string `json:"fleet,omitempty"`
	FleetDir string `json:"fleetDir,omitempty"`
	Pos
	Kind  string         `json:"kind,omitempty"`
	Name  string         `json:"name,omitempty"`
	Field fieldpath.Path `json:"field,omitempty"`
	Notes []Note         `json:"notes,omitempty"`
	// Policy is the name of the policy that the finding is about, if any.
	Policy string `json:"policy,omitempty"`

	// OwnLevel says that the user chose Severity for this one rule. The level of its
	// code can then only switch it off.
	OwnLevel bool `json:"-"`

	Reason Reason `json:"-"`
	// Subject tells apart two mistakes with the same place and reason. New makes
	// it from the message's arguments, without the offending value.
	Subject string `json:"-"`
	// GeneralSubject is Subject without the tenant's own names, if it has any.
	GeneralSubject string `json:"-"`
	// AnyPlace says that findings with this reason and subject are one mistake,
	// wherever they are. One missing Secret is an example.
	AnyPlace bool `json:"-"`
	// Value is the offending value: whole, and spelt as in Message.
	Value string `json:"-"`

	// HideLine keeps the source line from being quoted. Package secret sets it for
	// a line with a tenant's secret, so the code that makes a finding need not.
	HideLine bool `json:"-"`
}

// Note is a supporting fact. If it has a position, that follows its text.
type Note struct {
	Text string
	Pos  Pos
}

func (n Note) String() string {
	if n.Pos.File == "" {
		return n.Text
	}
	return n.Text + " " + n.Pos.String()
}

// MarshalText makes a note one string in JSON.
func (n Note) MarshalText() ([]byte, error) { return []byte(n.String()), nil }

// Value marks the argument of New that is the offending value.
type Value string

// New returns a diagnostic at its code's default level.
func New(code Code, pos Pos, format string, args ...any) Diagnostic {
	d := Diagnostic{Severity: code.DefaultSeverity(), Code: code, Pos: pos, Reason: Reason(format), Message: fmt.Sprintf(format, args...)}
	var subject []string
	for _, arg := range args {
		if value, ok := arg.(Value); ok {
			d.Value = string(value)
		} else {
			subject = append(subject, fmt.Sprint(arg))
		}
	}
	d.Subject = strings.Join(subject, " ")
	return d
}

// WithHint adds the way out.
func (d Diagnostic) WithHint(format string, args ...any) Diagnostic {
	d.Hint = fmt.Sprintf(format, args...)
	return d
}

// WithNote adds a supporting fact.
func (d Diagnostic) WithNote(format string, args ...any) Diagnostic {
	return d.WithNoteAt(Pos{}, format, args...)
}

// WithNoteAt adds a second position. The text leads up to it, as "required by" does.
func (d Diagnostic) WithNoteAt(pos Pos, format string, args ...any) Diagnostic {
	d.Notes = append(slices.Clip(d.Notes), Note{fmt.Sprintf(format, args...), pos})
	return d
}

// List is the findings of one step or of a whole run.
type List []Diagnostic

// HasErrors reports whether any finding stops the run.
func (l List) HasErrors() bool { return l.Count(Error) > 0 }

// Count returns the number of findings of one severity.
func (l List) Count(severity Severity) int {
	n := 0
	for i := range l {
		if l[i].Severity == severity {
			n++
		}
	}
	return n
}

// Error lets a function that can also fail on git, disk or network return
// findings through its one error result. The command line prints them as
// diagnostics and exits with 1 rather than 2.
func (l List) Error() string {
	lines := make([]string, len(l))
	for i, d := range l {
		lines[i] = fmt.Sprintf("%s[%s]: %s", d.Severity, d.Code, d.Message)
		if d.File != "" {
			lines[i] = d.String() + ": " + lines[i]
		}
	}
	return strings.Join(lines, "\n")
}
