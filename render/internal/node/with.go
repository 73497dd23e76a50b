package node

import (
	"maps"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
)

// With returns the tree with a value at a path, and with the maps that lead to it.
// An item on the path must exist.
func (n *Node) With(at fieldpath.Path, value *Node) *Node {
	if len(at) == 0 {
		return value
	}
	out := Node{Kind: Map, Pos: value.KeyPos, KeyPos: value.KeyPos}
	if n.IsCollection() {
		out = *n
	}
	child := n.At(at[:1]).With(at[1:], value)
	if at[0].IsIndex() {
		out.Items = slices.Clone(out.Items)
		out.Items[at[0].Index] = child
		return &out
	}
	fields := map[string]*Node{}
	maps.Copy(fields, out.Fields)
	fields[at[0].Key], out.Fields = child, fields
	return &out
}

// Without returns the tree without a key, and without the maps that held only that key.
func (n *Node) Without(at fieldpath.Path) *Node {
	for len(at) > 1 && !at.Parent().Last().IsIndex() && n.At(at) != nil && len(n.At(at.Parent()).Fields) == 1 {
		at = at.Parent()
	}
	return n.Replace(at, nil)
}
