package edit

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/node"
	"github.com/fleetgen/fleetgen/render/internal/secret"
	"github.com/fleetgen/fleetgen/render/internal/workspace"
	"github.com/fleetgen/fleetgen/render/internal/yamledit"
)

// layer is a file that may be edited.
type layer struct {
	fleet.LayerFile
	before []byte
	isNew  bool
	// root is the file before any edit.
	root *node.Node
	// document is nil for CUE, which is not edited.
	document *yamledit.Document
}

// open returns nil for a file that cannot be read.
func (e *editor) open(file fleet.LayerFile) *layer {
	if l, seen := e.opened[file.Actual]; seen {
		return l
	}
	l := &layer{LayerFile: file}
	var findings diag.List
	if l.before, l.root, findings = e.fleet.ParseLayer(file); findings != nil {
		e.findings, l = append(e.findings, findings...), nil
	} else if !strings.EqualFold(path.Ext(file.Name), ".cue") {
		var err error
		if l.document, err = yamledit.Open(file.Name, l.before); err != nil {
			e.report(err)
			l = nil
		}
	}
	e.opened[file.Actual] = l
	return l
}

// openOwn opens a tenant's own file, unless a link makes it another layer's too.
func (e *editor) openOwn(t *fleet.Tenant) *layer {
	own := fleet.LayerFile{Name: t.File, Actual: e.actual[t.File]}
	for _, other := range e.names[own.Actual] {
		if other != own.Name {
			e.findings = append(e.findings, diag.New(diag.Input, diag.Pos{File: t.File, Line: 1}, "a link makes this the same file as %s, so an edit would change both", other).
				WithHint("replace the link with a file of its own, and share the settings through a group"))
			return nil
		}
	}
	return e.open(own)
}

// isEditable refuses a CUE file, at the line of a path.
func (e *editor) isEditable(l *layer, at fieldpath.Path) bool {
	if l.document == nil {
		pos := diag.Pos{File: l.Name, Line: 1}
		if n := l.root.At(at); n != nil {
			pos = n.KeyPos
		}
		e.findings = append(e.findings, diag.New(diag.Input, pos, "%s cannot be changed here, because fleetgen edits only YAML and JSON", at).
			WithHint("edit the file by hand"))
	}
	return l.document != nil
}

// at returns a value after the edits so far.
func (l *layer) at(field fieldpath.Path) *node.Node {
	if l.document == nil {
		return l.root.At(field)
	}
	return l.document.At(field)
}

// blocks returns the path of the layer itself, and those of its when blocks.
func (l *layer) blocks() []fieldpath.Path {
	blocks := []fieldpath.Path{nil}
	for i := range l.root.Get("when").List() {
		blocks = append(blocks, fieldpath.Of("when").Index(i))
	}
	return blocks
}

func (e *editor) changes() (changes []workspace.Change) {
	for _, file := range slices.Sorted(maps.Keys(e.opened)) {
		if l := e.opened[file]; l != nil && l.document != nil && (l.isNew || !bytes.Equal(l.before, l.document.Bytes())) {
			changes = append(changes, workspace.Change{File: file, Before: l.before, After: l.document.Bytes(), IsNew: l.isNew})
		}
	}
	return changes
}

// checkChanges refuses a read-only file, and notes the edited tenants that are on hold.
func (e *editor) checkChanges(changes []workspace.Change) {
	for _, c := range changes {
		if info, err := fs.Stat(e.source, c.File); err == nil && info.Mode().Perm()&0o200 == 0 {
			e.findings = append(e.findings, diag.New(diag.Input, diag.Pos{File: c.File}, "the file is read-only").WithHint("make it writable, or leave its tenant out"))
		}
		for _, t := range e.fleet.Tenants {
			if t.Hold != "" && e.actual[t.File] == c.File {
				e.notes.add("the published output does not change while the hold lasts for", t.Name)
			}
		}
	}
}

// scrubbedFindings keeps the secrets of the layers out of the lines that findings quote.
func (e *editor) scrubbedFindings() diag.List {
	var settings []any
	for _, l := range e.opened {
		if l != nil && l.root != nil {
			settings = append(settings, l.root.Data())
		}
	}
	return secret.Of(nil, settings...).Scrub(e.findings, e.fleet.Files()).Merge()
}
