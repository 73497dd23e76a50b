package edit

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/describe"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/node"
	"github.com/fleetgen/fleetgen/render/internal/secret"
	"github.com/fleetgen/fleetgen/render/internal/workspace"
	"github.com/fleetgen/fleetgen/render/internal/yamledit"
)

// editor holds the edits of one run. It reports every edit that fails, and continues.
type editor struct {
	fleet *fleet.Fleet
	files []fleet.LayerFile
	// actual has the actual path of each layer, and names the layers that are at each actual path.
	actual map[string]string
	names  map[string][]string
	// layerType is what a layer may hold, on any release that is in use.
	layerType *describe.Type
	// opened has the layers by their actual path.
	opened   map[string]*layer
	findings diag.List
	notes    notes
}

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

func newEditor(ctx context.Context, w *workspace.Workspace) (*editor, error) {
	f, err := w.Load(ctx)
	if err != nil {
		return nil, err
	}
	layerType, err := compile.Describe(ctx, f, f.ReleasesInUse()...)
	if _, refused := errors.AsType[diag.List](err); refused {
		layerType, err = nil, nil // values are then read as in a schema that takes anything
	}
	e := &editor{
		fleet: f, files: f.ListLayers(), layerType: layerType,
		actual: map[string]string{}, names: map[string][]string{}, opened: map[string]*layer{}, notes: notes{},
	}
	for _, file := range e.files {
		e.actual[file.Name], e.names[file.Actual] = file.Actual, append(e.names[file.Actual], file.Name)
	}
	return e, err
}

func (e *editor) edit(ctx context.Context, options Options) error {
	for _, r := range options.Rename {
		e.rename(r)
	}
	if options.CSVName != "" {
		e.applyCSV(options.CSVName, options.CSV, options.Create)
	}
	if len(options.Set)+len(options.Unset) == 0 {
		return nil
	}
	tenants, err := options.Select.Of(ctx, e.fleet)
	if err != nil {
		return err
	}
	for _, t := range tenants {
		l := e.openOwn(t)
		for _, at := range options.Unset {
			e.unset(t, l, at)
		}
		for _, a := range options.Set {
			e.set(t, l, a)
		}
	}
	return nil
}

func (e *editor) report(err error) {
	findings, _ := errors.AsType[diag.List](err) // a document has no other errors
	e.findings = append(e.findings, findings...)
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

// set writes a value in a tenant's own file. t is nil for a new tenant.
func (e *editor) set(t *fleet.Tenant, l *layer, a Assignment) {
	if l == nil {
		return
	}
	old := l.root.At(a.Path)
	value, findings := readValue(a, typeAt(e.layerType, a.Path), old, l.document == nil || l.document.IsJSON())
	if e.findings = append(e.findings, findings...); findings != nil {
		return
	}
	if l.document == nil && old != nil && reflect.DeepEqual(old.Data(), value.Data()) || !e.isEditable(l, a.Path) {
		return
	}
	e.report(l.document.Set(a.Path, value))
	if t != nil && slices.ContainsFunc(t.Blocks(), func(b fleet.Block) bool {
		return b.Applies && b.When != "" && b.Pos.File == t.File && b.At(a.Path) != nil
	}) {
		e.notes.add("a when block overrides "+a.Path.String()+" in", t.File)
	}
}

func (e *editor) unset(t *fleet.Tenant, l *layer, at fieldpath.Path) {
	if l == nil {
		return
	}
	if (l.root.At(at) != nil || l.document != nil) && e.isEditable(l, at) {
		e.report(l.document.Unset(at))
	}
	isSet := l.root.At(at) != nil
	for _, b := range t.Blocks() {
		if b.Applies && b.At(at) != nil && (b.When != "" || b.Pos.File != t.File) {
			e.notes.add(at.String()+" is still set by", b.At(at).KeyPos.WholeLine().String())
			isSet = true
		}
	}
	if !isSet {
		e.notes.add(at.String()+" was not set for", t.Name)
	}
}

func (e *editor) rename(r Rename) {
	found := false
	for _, file := range e.files {
		l := e.open(file)
		if l == nil || l.Name != file.Name { // a link to a file that is done
			continue
		}
		for _, block := range l.blocks() {
			if from := block.Join(r.From); l.at(from) != nil {
				if found = true; e.isEditable(l, from) {
					e.report(l.document.Move(from, block.Join(r.To)))
				}
			}
		}
	}
	if !found {
		e.findings = append(e.findings, diag.New(diag.Input, diag.Pos{}, "no layer sets %s", r.From).WithHint("give the whole path, as in config.replicas"))
	}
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
		if l := e.opened[file]; l.document != nil && (l.isNew || !bytes.Equal(l.before, l.document.Bytes())) {
			changes = append(changes, workspace.Change{File: file, Before: l.before, After: l.document.Bytes(), IsNew: l.isNew})
		}
	}
	return changes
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

// notes has the start of each sentence, and the names that end it.
type notes map[string][]string

func (n notes) add(sentence, name string) { n[sentence] = append(n[sentence], name) }

func (n notes) lines() (lines []string) {
	for _, sentence := range slices.Sorted(maps.Keys(n)) {
		lines = append(lines, sentence+" "+diag.Some(slices.Compact(slices.Sorted(slices.Values(n[sentence]))), 3))
	}
	return lines
}
