package yamledit

import (
	"cmp"

	"go.yaml.in/yaml/v3"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
)

// obstacle says why an edit at a path changed more than was wanted, and on which line.
func (s *syntax) obstacle(at fieldpath.Path) (cause string, line int) {
	members := s.follow(at)
	deepest := s.root
	line = 1
	for _, m := range members {
		deepest, line = m.value, cmp.Or(m.key, m.value).Line
		if m.value.Kind == yaml.AliasNode {
			return "it is a part of the alias *" + m.value.Value, line
		} else if s.hasAlias(m.value) {
			return "the anchor &" + m.value.Anchor + " shares it with another place", line
		}
	}
	if len(members) == len(at) {
		if anchored := find(deepest, s.hasAlias); anchored != nil {
			return "the anchor &" + anchored.Anchor + " inside it is used in another place", anchored.Line
		}
		deepest = members[len(members)-1].parent
	}
	if merge := find(deepest, func(n *yaml.Node) bool { return n.Tag == "!!merge" }); merge != nil {
		return "<< merges values into its map", merge.Line
	}
	return "a comment would be lost, or the text around it would change", line
}

func (s *syntax) hasAlias(anchored *yaml.Node) bool {
	return anchored.Anchor != "" && find(s.root, func(n *yaml.Node) bool { return n.Alias == anchored }) != nil
}

// find returns the first node at or below n that matches, or nil.
func find(n *yaml.Node, matches func(*yaml.Node) bool) (found *yaml.Node) {
	if n == nil || matches(n) {
		return n
	}
	for _, child := range n.Content {
		if found = find(child, matches); found != nil {
			break
		}
	}
	return found
}
