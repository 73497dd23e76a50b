package node

import (
	"maps"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// Kind says which of its fields a Node uses.
type Kind uint8

// The kinds.
const (
	Scalar  Kind = iota
	Untyped      // an unquoted YAML scalar whose type the schema decides
	Empty        // a key with no value; only WithEmptyKeys makes these
	Map
	List
)

// Node is a value that remembers where it was written. Nodes are shared
// between tenants and never changed. The accessors accept nil, for "not set".
type Node struct {
	Kind   Kind
	Value  any // nil, bool, int64, float64 or string; an unread scalar's text
	Fields map[string]*Node
	Items  []*Node
	Pos    diag.Pos
	KeyPos diag.Pos // of the key that holds it, if any
	// EmptyKeys are the keys of a map that were written with no value. They set
	// nothing, but a misspelt one is still a mistake.
	EmptyKeys map[string]diag.Pos
}

// IsNull reports whether the node is a null. An unset node is not.
func (n *Node) IsNull() bool { return n != nil && n.Kind == Scalar && n.Value == nil }

// IsCollection reports whether the node is a map or a list.
func (n *Node) IsCollection() bool { return n != nil && (n.Kind == Map || n.Kind == List) }

// AnyValue is the value of a wildcard.
type AnyValue struct{}

// Wildcard returns a node that stands for any value, as _ does in CUE.
func Wildcard() *Node { return &Node{Value: AnyValue{}} }

// AsWildcard returns a wildcard with this node's position.
func (n *Node) AsWildcard() *Node { return n.WithValue(Wildcard().Value) }

// IsWildcard reports whether the node stands for any value.
func (n *Node) IsWildcard() bool { return n != nil && n.Value == AnyValue{} }

// Get returns the node that some keys lead to, or nil.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		if n == nil {
			return nil
		}
		n = n.Fields[key]
	}
	return n
}

// Keys returns a map's keys, sorted, without those whose value is null.
func (n *Node) Keys() []string {
	if n == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(n.Fields)), func(key string) bool { return n.Fields[key].IsNull() })
}

// List returns a list's items.
func (n *Node) List() []*Node {
	if n == nil {
		return nil
	}
	return n.Items
}

// Text returns a string, or "" for any other value.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	text, _ := n.Value.(string)
	return text
}

// Texts returns the text of each of a list's items.
func (n *Node) Texts() []string {
	var texts []string
	for _, item := range n.List() {
		texts = append(texts, item.Text())
	}
	return texts
}

// Bool reports whether the value is true.
func (n *Node) Bool() bool { return n != nil && n.Value == true }

// WithValue returns a copy that holds another scalar.
func (n *Node) WithValue(value any) *Node {
	return &Node{Value: value, Pos: n.Pos, KeyPos: n.KeyPos}
}

// Data returns the plain value.
func (n *Node) Data() any {
	switch n.Kind {
	case Map:
		fields := make(manifest.Map, len(n.Fields))
		for key, field := range n.Fields {
			fields[key] = field.Data()
		}
		return fields
	case List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.Data()
		}
		return items
	default:
		return n.Value
	}
}

// Merge combines two trees. Maps merge, and anything else in over replaces what under
// has.
func Merge(under, over *Node) *Node {
	switch {
	case over == nil:
		return under
	case under == nil || under.Kind != Map || over.Kind != Map:
		return over
	}
	merged := *over
	merged.Fields = make(map[string]*Node, len(under.Fields)+len(over.Fields))
	maps.Copy(merged.Fields, under.Fields)
	for key, field := range over.Fields {
		merged.Fields[key] = Merge(under.Fields[key], field)
	}
	merged.EmptyKeys = mergeEmptyKeys(under, over)
	return &merged
}

// WithoutNulls drops the keys that a null has removed. Lists do not merge, so a
// null in one is a value.
func WithoutNulls(n *Node) *Node {
	return n.Rewrite(nil, func(r fieldpath.Path, n *Node) *Node {
		if n.IsNull() && !slices.ContainsFunc(r, func(s fieldpath.Step) bool { return s.IsIndex() }) {
			return nil
		}
		return n
	})
}

// At returns the node at a path, or nil.
func (n *Node) At(r fieldpath.Path) *Node {
	for _, s := range r {
		switch {
		case !s.IsIndex():
			n = n.Get(s.Key)
		case s.Index < len(n.List()):
			n = n.Items[s.Index]
		default:
			return nil
		}
	}
	return n
}

// Rewrite returns a copy of the tree in which each node is what change returns for it.
// It visits parents first and keys in order. It does not enter a node that change
// replaced, and nil drops the node.
func (n *Node) Rewrite(r fieldpath.Path, change func(fieldpath.Path, *Node) *Node) *Node {
	if n == nil {
		return nil
	}
	if changed := change(r, n); changed != n {
		return changed
	}
	out := *n
	switch n.Kind {
	case Map:
		out.Fields = make(map[string]*Node, len(n.Fields))
		for _, key := range slices.Sorted(maps.Keys(n.Fields)) {
			if field := n.Fields[key].Rewrite(r.Key(key), change); field != nil {
				out.Fields[key] = field
			}
		}
	case List:
		out.Items = make([]*Node, 0, len(n.Items))
		for i, item := range n.Items {
			if item = item.Rewrite(r.Index(i), change); item != nil {
				out.Items = append(out.Items, item)
			}
		}
	default:
		return n
	}
	return &out
}

// Visit calls see for every node, in the order of Rewrite.
func (n *Node) Visit(see func(fieldpath.Path, *Node)) {
	n.Rewrite(nil, func(r fieldpath.Path, n *Node) *Node {
		see(r, n)
		return n
	})
}

// Replace returns the tree with another node, or none, at a path that it has. It copies
// only the nodes along that path.
func (n *Node) Replace(target fieldpath.Path, replacement *Node) *Node {
	switch {
	case n.At(target) == nil:
		return n
	case len(target) == 0:
		return replacement
	}
	out, step := *n, target[0]
	child := n.At(target[:1]).Replace(target[1:], replacement)
	out.Fields, out.Items = maps.Clone(n.Fields), slices.Clone(n.Items)
	switch {
	case step.IsIndex() && child == nil:
		out.Items = slices.Delete(out.Items, step.Index, step.Index+1)
	case step.IsIndex():
		out.Items[step.Index] = child
	case child == nil:
		delete(out.Fields, step.Key)
	default:
		out.Fields[step.Key] = child
	}
	return &out
}

// FromData wraps plain data in nodes that have no position.
func FromData(data any) *Node {
	switch data := data.(type) {
	case manifest.Map:
		n := &Node{Kind: Map, Fields: make(map[string]*Node, len(data))}
		for key, value := range data {
			n.Fields[key] = FromData(value)
		}
		return n
	case []any:
		n := &Node{Kind: List}
		for _, item := range data {
			n.Items = append(n.Items, FromData(item))
		}
		return n
	}
	return &Node{Value: data}
}
