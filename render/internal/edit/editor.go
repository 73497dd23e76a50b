package edit

import (
	"context"
	"errors"
	"io/fs"
	"reflect"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/describe"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/node"
	"github.com/fleetgen/fleetgen/render/internal/workspace"
)

// editor holds the edits of one run. It reports every edit that fails, and continues.
type editor struct {
	fleet *fleet.Fleet
	// source and before are the fleet without the edits: its files, and what they compile to.
	source fs.FS
	before *compile.Result
	files  []fleet.LayerFile
	// actual has the actual path of each layer, and names the layers that are at each actual path.
	actual map[string]string
	names  map[string][]string
	// layerType is what a layer may hold, on any release that is in use.
	layerType *describe.Type
	// opened has the layers by their actual path.
	opened map[string]*layer
	// rows has the place of each layer's row in a CSV file.
	rows     map[string]diag.Pos
	kept     []keptCell
	findings diag.List
	notes    notes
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
	if err != nil {
		return nil, err
	}
	before, err := w.Compile(ctx, w.Files, compile.Options{})
	if _, refused := errors.AsType[diag.List](err); refused {
		before, err = &compile.Result{}, nil // as for a fleet that has no tenant yet
	}
	e := &editor{
		fleet: f, source: w.Files, before: before, files: f.ListLayers(), layerType: layerType,
		actual: map[string]string{}, names: map[string][]string{}, opened: map[string]*layer{}, rows: map[string]diag.Pos{}, notes: notes{},
	}
	for _, file := range e.files {
		e.actual[file.Name], e.names[file.Actual] = file.Actual, append(e.names[file.Actual], file.Name)
	}
	return e, err
}

func (e *editor) edit(ctx context.Context, options Options) error {
	for _, r := range options.Rename {
		e.rename(Rename{e.withDottedKeys(r.From), e.withDottedKeys(r.To)})
	}
	if options.CSVName != "" {
		return e.applyCSV(ctx, options.CSVName, options.CSV, options.Create)
	}
	if len(options.Set)+len(options.Unset) == 0 {
		return nil
	}
	tenants, err := options.Select.Of(ctx, e.fleet)
	if err != nil {
		return err
	}
	var unset []fieldpath.Path
	for _, at := range options.Unset {
		unset = append(unset, e.withDottedKeys(at))
	}
	var set []Assignment
	for _, a := range options.Set {
		set = append(set, Assignment{e.withDottedKeys(a.Path), a.Text})
	}
	for _, t := range tenants {
		if t.Retired && !options.reachesRetired(t.Name) {
			e.notes.add("a retired tenant is edited only if --tenant has its exact name, so nothing changes for", t.Name)
			continue
		}
		l := e.openOwn(t)
		for _, at := range unset {
			e.unset(t, l, at)
		}
		for _, a := range set {
			e.set(t, l, a)
		}
	}
	return nil
}

// reachesRetired reports whether an edit is meant for a retired tenant, which "fleetgen list" does not show.
func (o Options) reachesRetired(name string) bool {
	retired := fieldpath.Of("retired")
	return slices.Contains(o.Select.Tenants, name) || slices.ContainsFunc(o.Unset, retired.Equal) ||
		slices.ContainsFunc(o.Set, func(a Assignment) bool { return a.Path.Equal(retired) })
}

// typeOf returns what a layer may hold at a path, under whichever name the releases in use have for it.
func (e *editor) typeOf(at fieldpath.Path) *describe.Type {
	for _, name := range e.fleet.Renames.LayerPaths(at) {
		if t := typeAt(e.layerType, name); t != nil {
			return t
		}
	}
	return nil
}

// nameIn returns the name that a block of a layer uses for a renamed setting.
func (e *editor) nameIn(block *node.Node, at fieldpath.Path) fieldpath.Path {
	names := e.fleet.Renames.LayerPaths(at)
	i := slices.IndexFunc(names, func(name fieldpath.Path) bool {
		// After image became image.repository, a map at image is not the old setting.
		return block.At(name) != nil && (block.At(name).Kind != node.Map || name.Equal(at) || !at.HasPrefix(name))
	})
	if i < 0 { // a new key joins the renamed map that the block has
		i = slices.IndexFunc(names, func(name fieldpath.Path) bool {
			return len(at) > 2 && name.Last() == at.Last() && block.At(name.Parent()) != nil && slices.ContainsFunc(e.fleet.Renames.LayerPaths(at.Parent()), name.Parent().Equal)
		})
	}
	return names[max(i, 0)]
}

func (e *editor) report(err error) {
	findings, _ := errors.AsType[diag.List](err) // a document has no other errors
	e.findings = append(e.findings, findings...)
}

// set writes a value in a tenant's own file. t is nil for a new tenant.
func (e *editor) set(t *fleet.Tenant, l *layer, a Assignment) {
	if l == nil {
		return
	}
	a.Path = e.nameIn(l.root, a.Path)
	old := l.root.At(a.Path)
	value, findings := readValue(a, e.typeOf(a.Path), old, l.document == nil || l.document.IsJSON())
	if e.findings = append(e.findings, findings...); findings != nil {
		return
	}
	if l.document == nil && old != nil && reflect.DeepEqual(old.Data(), value.Data()) || !e.isEditable(l, a.Path) {
		return
	}
	e.report(l.document.Set(a.Path, value))
	if t != nil && slices.ContainsFunc(t.Blocks(), func(b fleet.Block) bool {
		return b.Applies && b.When != "" && b.Pos.File == t.File && b.At(e.nameIn(b.Node, a.Path)) != nil
	}) {
		e.notes.add("a when block overrides "+a.Path.String()+" in", t.File)
	}
}

func (e *editor) unset(t *fleet.Tenant, l *layer, at fieldpath.Path) {
	if l == nil {
		return
	}
	isSet := e.unsetName(t, l, at)
	for _, outside := range e.fleet.Renames.MovedOutOf(at) {
		isSet = e.unsetName(t, l, outside) || isSet
	}
	if !isSet {
		e.notes.add(at.String()+" was not set for", t.Name)
	}
}

// unsetName reports whether any layer of the tenant had the path.
func (e *editor) unsetName(t *fleet.Tenant, l *layer, at fieldpath.Path) bool {
	own := e.nameIn(l.root, at)
	isSet := l.root.At(own) != nil
	if (isSet || l.document != nil) && e.isEditable(l, own) {
		e.report(l.document.Unset(own))
	}
	for _, b := range t.Blocks() {
		if n := b.At(e.nameIn(b.Node, at)); b.Applies && n != nil && (b.When != "" || b.Pos.File != t.File) {
			e.notes.add(at.String()+" is still set by", n.KeyPos.WholeLine().String())
			isSet = true
		}
	}
	return isSet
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
	for _, t := range e.fleet.Tenants {
		for _, b := range t.Blocks() {
			if n := b.At(r.From); n != nil && e.actual[b.Pos.File] == "" {
				found, e.findings = true, append(e.findings, diag.New(diag.Input, n.KeyPos, "a shared layer sets %s, and other fleets may read it", r.From).
					WithHint("rename it there by hand first"))
			}
		}
	}
	if !found {
		e.findings = append(e.findings, diag.New(diag.Input, diag.Pos{}, "no layer sets %s", r.From).WithHint("give the whole path, as in config.replicas"))
	}
}
