package diff

import (
	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/output"
	"github.com/fleetgen/fleetgen/render/internal/secret"
)

// owner is one tenant with its own files, or several with the files they share.
type owner struct {
	tenants []*ComparedTenant
	files   []changedFile
	kept    []compile.File // unchanged
	move    output.Move    // zero unless the tenant moves

	pairs      []pair
	objects    map[manifest.ID]*located // by name without a hash; nil for one that is kept, and so not parsed
	secrets    *secret.Values
	unreadable []string

	edits    []*edit
	restarts int
}

// changedFile is a change, with the folders that deploy the file before and after.
type changedFile struct {
	output.Change
	oldFolder, newFolder string
}

// read parses the changed files and finds the secrets.
func (o *owner) read(settings []any, texts *sharedTexts) {
	var all []manifest.Object
	parse := func(objects []*located, data []byte, file, folder, namespace string) []*located {
		if data == nil {
			return objects
		}
		object, err := manifest.ParseFile(data, file)
		if err != nil {
			o.unreadable = append(o.unreadable, file)
			return objects
		}
		if object = object.InNamespace(namespace); len(data) > 4*longText {
			object.Data = texts.shareIn(object.Data)
		}
		all = append(all, object)
		return append(objects, &located{object, folder})
	}
	var before, after []*located
	for _, f := range o.files {
		before, after = parse(before, f.Old, f.Path, f.oldFolder, f.ID.Namespace), parse(after, f.New, f.Path, f.newFolder, f.ID.Namespace)
	}
	for _, f := range o.kept {
		if f.ID.Group == "" && f.ID.Kind == "Secret" {
			parse(nil, f.Data, f.Path, "", "")
		}
	}
	o.pairs, o.secrets = match(before, after), secret.Of(all, settings...)
	o.indexObjects()
}

// compare finds the edits, and what is risky about each.
func (o *owner) compare(known *secret.Values) {
	found := make([]deltas, len(o.pairs))
	restarts := map[manifest.ID]bool{}
	for i, p := range o.pairs {
		found[i] = p.deltas()
		if p.before != nil && p.after != nil && markEquivalent(p, found[i]) && rollsOut(p.after.Object) {
			restarts[p.id] = true
		}
	}
	e := editor{secrets: withReplaced(known, found), hashes: o.nameHashes()}
	rollout := &rollout{owner: o, restarts: restarts}
	o.restarts = len(restarts)
	namespaceMove := o.noteMoves(rollout)
	for i := range o.pairs {
		for _, d := range found[i] {
			o.edits = append(o.edits, e.editWithAlarms(&o.pairs[i], d, rollout))
		}
	}
	if namespaceMove != nil {
		o.pairAcrossNamespaces(namespaceMove, e, rollout)
	}
	findCauses(filter(o.edits, func(e *edit) bool { return !e.replaced }))
}

// editsFor returns a copy of the edits for one of the owner's tenants.
func (o *owner) editsFor(t *ComparedTenant) []*edit {
	copyOf := make(map[*edit]*edit, len(o.edits))
	for _, e := range o.edits {
		copyOf[e] = new(*e)
	}
	copies := func(edits []*edit) (copied []*edit) {
		for _, e := range edits {
			copied = append(copied, copyOf[e])
		}
		return copied
	}
	edits := copies(o.edits)
	for _, e := range edits {
		e.Tenant, e.causes, e.replaces = t, copies(e.causes), copies(e.replaces)
	}
	return edits
}

// indexObjects lists the objects that the owner has both before and after.
func (o *owner) indexObjects() {
	o.objects = make(map[manifest.ID]*located, len(o.kept)+len(o.pairs))
	add := func(id manifest.ID, object *located) {
		id.Name, _ = splitHash(id)
		o.objects[id] = object
	}
	for _, f := range o.kept {
		add(f.ID, nil)
	}
	for _, p := range o.pairs {
		if p.before != nil && p.after != nil {
			add(p.id, p.after)
		}
	}
}

// current returns some of the objects as they are after the change. It is never nil.
func (o *owner) current(wanted func(manifest.ID) bool) []manifest.Object {
	objects := []manifest.Object{}
	for _, p := range o.pairs {
		if p.after != nil && wanted(p.id) {
			objects = append(objects, p.after.Object)
		}
	}
	for _, f := range o.kept {
		if wanted(f.ID) {
			if object, err := manifest.ParseFile(f.Data, f.Path); err == nil {
				objects = append(objects, object)
			}
		}
	}
	return objects
}

func (p pair) deltas() deltas {
	switch {
	case p.before == nil:
		return deltas{{action: Added, to: p.after.Data}}
	case p.after == nil:
		return deltas{{action: Removed, from: p.before.Data}}
	}
	return compareObjects(p.before.Object, p.after.Object)
}

// nameHashes returns the content hashes in the names of the owner's objects.
func (o *owner) nameHashes() map[string]bool {
	hashes := map[string]bool{}
	add := func(id manifest.ID) {
		if _, hash := splitHash(id); hash != "" {
			hashes[hash] = true
		}
	}
	for _, p := range o.pairs {
		for _, version := range []*located{p.before, p.after} {
			if version != nil {
				add(version.ID())
			}
		}
	}
	for _, f := range o.kept {
		add(f.ID)
	}
	return hashes
}
