package yamledit

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
)

// style is how a file was written before any edit. New lines follow it.
type style struct {
	isJSON  bool
	newline string
	indent  int
}

func styleOf(text string, isJSON bool) style {
	found := style{isJSON: isJSON, newline: "\n", indent: 2}
	if at := strings.IndexAny(text, "\r\n"); at >= 0 {
		found.newline = lineBreak.FindString(text[at:])
	}
	if s := parseSyntax(text, found); s != nil && s.indentStep() > 0 {
		found.indent = s.indentStep()
	}
	return found
}

// syntax is a text and its parsed form. The parser says only where a node
// starts, so this file finds where each ends. All offsets are in bytes.
type syntax struct {
	style
	text       string
	root       *yaml.Node // nil for a text with no value
	lineStarts []int
}

var (
	lineBreak = regexp.MustCompile("\r\n|[\r\n\u0085\u2028\u2029]")
	// properties are a node's anchor and tag.
	properties   = regexp.MustCompile(`^(?:[&!][^\s,\]}]*(?:\s|#.*)*)*`)
	doubleQuoted = regexp.MustCompile(`^"(?s:[^"\\]|\\.)*"`)
	singleQuoted = regexp.MustCompile(`^'(?:[^']|'')*'`)
	blockHeader  = regexp.MustCompile(`^[|>][-+0-9]*`)
	anchorOrTag  = regexp.MustCompile(`^(?:[&!]\S*[ \t]*)*`)
	upToComma    = regexp.MustCompile(`^[ \t]*,[ \t]*`)
	upToColon    = regexp.MustCompile(`^\s*:`)
	// gap is what can stand between two entries in {braces} or [brackets].
	gap         = regexp.MustCompile(`^(?:[\s,]|#.*)*`)
	restOfEntry = regexp.MustCompile(`^[ \t]*,?[ \t]*(?:#.*)?$`)
)

// parseSyntax returns nil for a text that does not parse.
func parseSyntax(text string, written style) *syntax {
	s := &syntax{style: written, text: text, lineStarts: []int{0}}
	for _, at := range lineBreak.FindAllStringIndex(text, -1) {
		s.lineStarts = append(s.lineStarts, at[1])
	}
	if s.isJSON { // YAML does not allow a tab before the first brace, and has a shorter list of escapes
		text = jsonEscape.ReplaceAllStringFunc(strings.ReplaceAll(text, "\t", " "), hideEscape)
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); s.root == nil; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil
		}
		if len(document.Content) > 0 && !isOmitted(document.Content[0]) {
			s.root = document.Content[0]
		}
	}
	return s
}

var jsonEscape = regexp.MustCompile(`\\(?:u[dD][89a-fA-F]..|.)`)

// hideEscape replaces an escape that only JSON has with a text of the same length.
func hideEscape(escape string) string {
	if escape == `\/` || len(escape) == len(`\ud83d`) {
		return strings.Repeat("_", len(escape))
	}
	return escape
}

func isOmitted(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style == 0 }

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

func isBlockScalar(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// member is a key and its value in a map, or an item in a list, which has no key.
type member struct {
	parent, key, value *yaml.Node
	// index is that of key in the parent's Content.
	index int
}

// follow returns the members on a path, as far as the text has them. It follows no alias.
func (s *syntax) follow(at fieldpath.Path) (members []member) {
	parent := s.root
	for _, step := range at {
		m := member{parent: parent}
		if parent != nil && parent.Kind == yaml.SequenceNode && step.IsIndex() && step.Index < len(parent.Content) {
			m.value = parent.Content[step.Index]
		}
		for i := 0; parent != nil && parent.Kind == yaml.MappingNode && i < len(parent.Content); i += 2 {
			if key := parent.Content[i]; key.Kind == yaml.ScalarNode && key.Value == step.Key && !step.IsIndex() {
				m = memberOf(parent, i)
			}
		}
		if m.value == nil {
			break
		}
		members, parent = append(members, m), m.value
	}
	return members
}

func memberOf(parent *yaml.Node, index int) member {
	return member{parent, parent.Content[index], parent.Content[index+1], index}
}

// start is where a node starts, with its anchor and tag.
func (s *syntax) start(n *yaml.Node) int {
	if n.Line > len(s.lineStarts) {
		return len(s.text)
	}
	at := s.lineStarts[n.Line-1]
	for range n.Column - 1 { // a column counts characters
		_, size := utf8.DecodeRuneInString(s.text[at:])
		at += size
	}
	return at
}

// content is where a node starts, without its anchor and tag.
func (s *syntax) content(n *yaml.Node) int { return s.skip(s.start(n), properties) }

func (s *syntax) skip(at int, pattern *regexp.Regexp) int {
	return at + len(pattern.FindString(s.text[at:]))
}

// end is where a node ends, before any comment.
func (s *syntax) end(n *yaml.Node) int {
	switch at := s.content(n); {
	case n.Kind == yaml.AliasNode:
		return at + len("*") + len(n.Value)
	case n.Style&yaml.DoubleQuotedStyle != 0:
		return s.skip(at, doubleQuoted)
	case n.Style&yaml.SingleQuotedStyle != 0:
		return s.skip(at, singleQuoted)
	case isBlockScalar(n):
		return s.lineEnd(s.afterWords(s.lineEnd(at), n.Value))
	case isOmitted(n):
		return s.start(n)
	case n.Kind == yaml.ScalarNode:
		return s.afterWords(at, n.Value)
	case len(n.Content) == 0:
		return min(s.skip(at+1, gap)+1, len(s.text))
	}
	last := member{value: n.Content[len(n.Content)-1]}
	if n.Kind == yaml.MappingNode {
		last = memberOf(n, len(n.Content)-2)
	}
	if isFlow(n) {
		return min(s.skip(s.memberEnd(last), gap)+1, len(s.text))
	}
	return s.memberEnd(last)
}

// afterWords finds the end of a scalar without quotes. Its text and its value differ only in white space.
func (s *syntax) afterWords(at int, value string) int {
	for word := range strings.FieldsSeq(value) {
		if i := strings.Index(s.text[at:], word); i >= 0 {
			at += i + len(word)
		}
	}
	return at
}

func (s *syntax) afterColon(m member) int { return s.skip(s.end(m.key), upToColon) }

func (s *syntax) memberEnd(m member) int {
	if m.key != nil && isOmitted(m.value) {
		return s.afterColon(m)
	}
	return s.end(m.value)
}

func (s *syntax) lineStart(at int) int { return strings.LastIndexAny(s.text[:at], "\r\n") + 1 }

func (s *syntax) lineEnd(at int) int {
	if n := strings.IndexAny(s.text[at:], "\r\n"); n >= 0 {
		return at + n
	}
	return len(s.text)
}

// startsLine reports whether only white space comes before an offset on its line.
func (s *syntax) startsLine(at int) bool { return strings.TrimSpace(s.text[s.lineStart(at):at]) == "" }

// endsLine reports whether only a comma and a comment come after an offset on its line.
func (s *syntax) endsLine(at int) bool { return restOfEntry.MatchString(s.text[at:s.lineEnd(at)]) }

// indentStep returns how far the text indents a map inside a map, or 0 if it has none.
func (s *syntax) indentStep() int {
	for i := 0; s.root != nil && s.root.Kind == yaml.MappingNode && i < len(s.root.Content); i += 2 {
		if m := memberOf(s.root, i); m.value.Kind == yaml.MappingNode && !isFlow(m.value) {
			return m.value.Content[0].Column - m.key.Column
		}
	}
	return 0
}
