package node

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
)

// EmptyKey reports whether a map has a key with no value, and where. n may be nil.
func (n *Node) EmptyKey(key string) (pos diag.Pos, found bool) {
	if n != nil {
		pos, found = n.EmptyKeys[key]
	}
	return pos, found
}

// WithEmptyKeys returns the tree with a node of kind Empty for each key that has
// no value, and the paths of those keys.
func (n *Node) WithEmptyKeys() (tree *Node, added []fieldpath.Path) {
	var positions []diag.Pos
	n.Visit(func(at fieldpath.Path, n *Node) {
		for _, key := range slices.Sorted(maps.Keys(n.EmptyKeys)) {
			if n.Fields[key] == nil {
				added, positions = append(added, at.Key(key)), append(positions, n.EmptyKeys[key])
			}
		}
	})
	if added == nil {
		return n, nil
	}
	tree = n.Rewrite(nil, func(_ fieldpath.Path, n *Node) *Node { return n }) // a copy, which may be changed
	for i, key := range added {
		tree.At(key.Parent()).Fields[key.Last().Key] = &Node{Kind: Empty, Pos: positions[i], KeyPos: positions[i]}
	}
	return tree, added
}

func mergeEmptyKeys(under, over *Node) map[string]diag.Pos {
	if under.EmptyKeys == nil {
		return over.EmptyKeys
	}
	merged := maps.Clone(under.EmptyKeys)
	maps.Copy(merged, over.EmptyKeys)
	return merged
}

// KeyWithoutColon is the reason of the finding for a key such as cpu:2 in {cpu:2}.
const KeyWithoutColon diag.Reason = "key without a colon"

var (
	yamlLineEnd = regexp.MustCompile("\r\n|[\r\n\u0085\u2028\u2029]")
	yamlComment = regexp.MustCompile(`(^|\s)#.*`)
)

// addEmptyKey records a key with no value. In {flow style} YAML takes any text
// without a colon for such a key, which is never what the writer meant.
func (c *yamlConverter) addEmptyKey(parent, key, value *yaml.Node, name string, out *Node) {
	if parent.Style&yaml.FlowStyle != 0 && !c.hasColon(key, value) {
		// The parser reads {a:} as the key "a:".
		var endsInColon bool
		if name, endsInColon = strings.CutSuffix(name, ":"); !endsInColon || key.Style != 0 {
			c.findings = append(c.findings, keyWithoutColon(c.pos(key), name))
			return
		}
	}
	if out.EmptyKeys == nil {
		out.EmptyKeys = map[string]diag.Pos{}
	}
	out.EmptyKeys[name] = c.pos(key)
}

// hasColon looks at the text between a key and its omitted value, because the
// parser gives the same nodes for {a} and {a: }.
func (c *yamlConverter) hasColon(key, value *yaml.Node) bool {
	if c.lines == nil {
		for _, line := range yamlLineEnd.Split(string(c.text), -1) {
			c.lines = append(c.lines, []rune(line))
		}
	}
	colons := 0
	for number := key.Line; number <= min(value.Line, len(c.lines)); number++ {
		line := c.lines[number-1]
		if number == value.Line {
			line = line[:min(value.Column-1, len(line))]
		}
		if number == key.Line {
			line = line[min(key.Column-1, len(line)):]
		}
		text := string(line)
		if number == key.Line && key.Style != 0 { // a # inside quotes starts no comment
			text = strings.Replace(text, "#", "", strings.Count(key.Value, "#"))
		}
		colons += strings.Count(yamlComment.ReplaceAllString(text, ""), ":")
	}
	return colons > strings.Count(key.Value, ":")
}

// keyWithoutColon does not quote the text, which may be the rest of a password.
func keyWithoutColon(pos diag.Pos, text string) diag.Diagnostic {
	d := diag.New(diag.Input, pos, "in {braces}, YAML reads this as a key with no value")
	d.Reason = KeyWithoutColon
	if strings.ContainsAny(text, ":=") {
		return d.WithHint("write key: value, with a space after the colon")
	}
	if text == "tenant" || text == "cluster" || text == "namespace" {
		return d.WithHint("for a placeholder, put the value in quotes, as in \"{%s}\"; or write key: value", text)
	}
	return d.WithHint("a comma ends a value, so quote a value that holds one; or write key: value")
}
