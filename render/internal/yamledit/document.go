// Package yamledit changes one value of a YAML or JSON file, and keeps every other byte.
//
// Encoding the parsed file again would lose its spacing and quoting. So an edit
// replaces a piece of the text, and then reads the result back. It is refused unless
// exactly the wanted value has changed, as when another value is an alias of it.
package yamledit

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/node"
	"github.com/fleetgen/fleetgen/render/internal/textfile"
)

// Document is a file with the edits that were made so far. A method's error is a
// diag.List, and leaves the document as it was.
type Document struct {
	file     string
	original []byte
	text     string
	root     *node.Node
	style    style
}

// Open reads the bytes of a file. Its name says whether it is JSON.
func Open(file string, data []byte) (*Document, error) {
	d := &Document{file: file, original: data, text: string(textfile.Decode(data))}
	d.style = styleOf(d.text, strings.EqualFold(path.Ext(file), ".json"))
	var findings diag.List
	if d.root, findings = d.read(d.text); findings != nil {
		return nil, findings
	}
	if !slices.Equal(d.Bytes(), data) {
		return nil, diag.List{diag.New(diag.Input, diag.Pos{File: file, Line: 1}, "the file is not valid text").WithHint("save it as UTF-8")}
	}
	return d, nil
}

// Bytes returns the file in its own encoding.
func (d *Document) Bytes() []byte { return textfile.EncodeLike(d.original, []byte(d.text)) }

// At returns the value at a path, or nil.
func (d *Document) At(at fieldpath.Path) *node.Node { return d.root.At(at) }

// IsJSON reports whether the file is JSON, where no scalar is node.Untyped.
func (d *Document) IsJSON() bool { return d.style.isJSON }

// Set replaces or adds a value, and the maps that lead to it. It writes a
// node.Untyped without quotes.
func (d *Document) Set(at fieldpath.Path, value *node.Node) error {
	if old := d.At(at); old != nil && equal(old, value) {
		return nil
	}
	if err := d.checkRoom(d.root, at); err != nil {
		return err
	}
	return d.apply(at, d.root.With(at, value), func(s *syntax) string { return s.set(at, entry{value: value}) })
}

// Unset removes a key, and the maps that this leaves empty.
func (d *Document) Unset(at fieldpath.Path) error {
	if _, isEmpty := d.At(at.Parent()).EmptyKey(at.Last().Key); d.At(at) == nil && !isEmpty {
		return nil
	}
	if at.Last().IsIndex() {
		return d.refuse(at, "set the whole list instead", "%s is an item of a list, which cannot be removed by itself", at)
	}
	return d.apply(at, d.root.Replace(at, nil), func(s *syntax) string { return s.remove(at, 0) })
}

// Move gives a key another name or place. Its value and its comments go with it.
func (d *Document) Move(from, to fieldpath.Path) error {
	value := d.At(from)
	if value == nil {
		return nil
	}
	if from.Last().IsIndex() || to.Last().IsIndex() {
		return d.refuse(from, "rename the whole list instead", "an item of a list has no name to change")
	}
	rest := d.root.Without(from)
	if rest.At(to) != nil {
		return d.refuse(to, "remove one of the two", "the file already sets %s, so %s cannot get that name", to, from)
	}
	if err := d.checkRoom(rest, to); err != nil {
		return err
	}
	return d.apply(from, rest.With(to, value), func(s *syntax) string { return s.move(from, to, value) })
}

// checkRoom refuses a path that leads through something that is not a map, or to an item that is not there.
func (d *Document) checkRoom(root *node.Node, at fieldpath.Path) error {
	for i, step := range at {
		switch parent := root.At(at[:i]); {
		case step.IsIndex() && root.At(at[:i+1]) == nil:
			return d.refuse(at, "set the whole list, as in [a, b]; a layer's list replaces that of an earlier layer", "the file has no %s", at[:i+1])
		case !step.IsIndex() && parent != nil && parent.Kind != node.Map:
			return d.refuse(at, "set or unset "+at[:i].String()+" as a whole", "%s is not a map here, so it cannot have %s", at[:i], at[i:])
		}
	}
	return nil
}

// apply makes an edit if it gives the wanted tree.
func (d *Document) apply(at fieldpath.Path, want *node.Node, edit func(*syntax) string) error {
	s := parseSyntax(d.text, d.style)
	if s == nil {
		return d.refuse(at, "edit it by hand", "%s cannot be changed in a file of this form", at)
	}
	text := edit(s)
	got, findings := d.read(text)
	if findings != nil || !equal(withoutEmptyMaps(got, at), withoutEmptyMaps(want, at)) {
		cause, line := s.obstacle(at)
		return diag.List{diag.New(diag.Input, diag.Pos{File: d.file, Line: line}, "%s cannot be changed safely, because %s", at, cause).WithHint("edit the file by hand")}
	}
	d.text, d.root = text, got
	return nil
}

func (d *Document) read(text string) (*node.Node, diag.List) {
	parse := node.ParseYAML
	if d.IsJSON() {
		parse = node.ParseJSON
	}
	root, findings := parse(textfile.WithLF([]byte(text)), d.file)
	if root == nil || root.IsNull() {
		root = &node.Node{Kind: node.Map}
	}
	return root, findings
}

// refuse points at the deepest part of the path that the file has.
func (d *Document) refuse(at fieldpath.Path, hint, format string, args ...any) error {
	for len(at) > 0 && d.At(at) == nil {
		at = at.Parent()
	}
	pos := cmp.Or(d.At(at).KeyPos, d.At(at).Pos, diag.Pos{File: d.file, Line: 1})
	return diag.List{diag.New(diag.Input, pos, format, args...).WithHint("%s", hint)}
}

// withoutEmptyMaps drops the empty maps above a path, which an edit may keep or remove.
func withoutEmptyMaps(root *node.Node, at fieldpath.Path) *node.Node {
	for at = at.Parent(); len(at) > 0; at = at.Parent() {
		if n := root.At(at); n != nil && n.Kind == node.Map && len(n.Fields) == 0 && !at.Last().IsIndex() {
			root = root.Replace(at, nil)
		}
	}
	return root
}

// equal compares values, and not where they are written.
func equal(a, b *node.Node) bool {
	if a.Kind != b.Kind || a.Value != b.Value || len(a.Fields) != len(b.Fields) {
		return false
	}
	for key, field := range a.Fields {
		if b.Fields[key] == nil || !equal(field, b.Fields[key]) {
			return false
		}
	}
	return slices.EqualFunc(a.Items, b.Items, equal)
}
