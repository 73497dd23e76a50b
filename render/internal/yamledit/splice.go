package yamledit

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// The methods of this file return the edited text. Where they cannot make an edit
// they return a text without it, which Document then refuses.

// entry is a value to write. One that is moved also has the text that it had.
type entry struct {
	value *node.Node
	// above has the comment lines above its key. lines starts with what follows the
	// colon. Both are without the key's own indentation.
	above, lines []string
	hasComment   bool
}

func (s *syntax) splice(from, to int, text string) string { return s.text[:from] + text + s.text[to:] }

func (s *syntax) set(at fieldpath.Path, e entry) string {
	members := s.follow(at)
	rest := at[len(members):]
	if len(members) == 0 {
		return s.addToRoot(rest, e)
	}
	switch last := members[len(members)-1]; {
	case len(rest) == 0:
		return s.replace(last, e.value)
	case last.value.Kind == yaml.MappingNode:
		return s.add(last.value, rest, e)
	case last.key != nil && isOmitted(last.value) && !isFlow(last.parent):
		end := s.lineEnd(s.afterColon(last))
		s.followLineEnd(end)
		return s.splice(end, end, s.blockLines(last.key.Column-1+s.indent, rest, e))
	case isOmitted(last.value):
		return s.replace(last, (*node.Node)(nil).With(rest, e.value))
	}
	return s.text
}

func (s *syntax) addToRoot(at fieldpath.Path, e entry) string {
	whole := s.spell((*node.Node)(nil).With(at, e.value), true, nil)
	switch {
	case s.root != nil && s.root.Kind == yaml.MappingNode:
		return s.add(s.root, at, e)
	case s.root != nil: // null
		return s.splice(s.start(s.root), s.end(s.root), whole)
	case s.isJSON:
		return whole + s.newline
	}
	lines := s.blockLines(0, at, e) + s.newline
	if s.lineStart(len(s.text)) == len(s.text) {
		lines = strings.TrimPrefix(lines, s.newline)
	}
	return s.text + lines
}

// replace writes a new value in the place of a member's.
func (s *syntax) replace(m member, value *node.Node) string {
	old, text := m.value, s.spell(value, isFlow(m.parent), m.value)
	from, to := s.start(old), s.memberEnd(m)
	if old.Anchor != "" {
		from = s.content(old)
	}
	switch {
	case isOmitted(old):
		return s.splice(to, to, " "+text)
	case isBlockScalar(old): // a comment may follow its header
		header := s.skip(s.content(old), blockHeader)
		return s.text[:from] + text + s.text[header:s.lineEnd(header)] + s.text[to:]
	case m.key != nil && len(old.Content) > 0 && !isFlow(old): // the value moves up, before any comment on the key's line
		colon := s.afterColon(m)
		rest := s.text[colon:s.lineEnd(colon)]
		if s.start(old) < s.lineEnd(colon) {
			rest = strings.TrimRight(" "+s.text[min(s.skip(s.start(old), anchorOrTag), s.lineEnd(colon)):s.lineEnd(colon)], " ")
		}
		return s.splice(colon, s.lineEnd(to), " "+text+rest)
	}
	return s.splice(from, to, text)
}

// add writes a new key after the last one of a map.
func (s *syntax) add(parent *yaml.Node, at fieldpath.Path, e entry) string {
	if len(parent.Content) == 0 {
		open := s.content(parent) + len("{")
		return s.splice(open, open, s.flowEntry(at, e, nil))
	}
	last := memberOf(parent, len(parent.Content)-2)
	key, end := s.start(last.key), s.memberEnd(last)
	s.followLineEnd(end)
	if !isFlow(parent) {
		return s.splice(s.lineEnd(end), s.lineEnd(end), s.blockLines(parent.Content[0].Column-1, at, e))
	}
	text, comma := s.flowEntry(at, e, last.key), ","
	if isOmitted(last.value) {
		comma = " ,"
	}
	if !s.startsLine(key) || !s.endsLine(end) {
		return s.splice(end, end, comma+" "+text)
	}
	text = s.newline + s.text[s.lineStart(key):key] + text
	rest := s.text[end:s.lineEnd(end)]
	if strings.HasPrefix(strings.TrimSpace(rest), ",") {
		return s.splice(end, s.lineEnd(end), rest+text+",")
	}
	return s.splice(end, s.lineEnd(end), comma+rest+text)
}

// followLineEnd makes new lines end as the line before them does, which matters in a file that mixes LF and CRLF.
func (s *syntax) followLineEnd(at int) {
	s.newline = cmp.Or(lineBreak.FindString(s.text[s.lineEnd(at):]), s.newline)
}

func (s *syntax) flowEntry(at fieldpath.Path, e entry, sibling *yaml.Node) string {
	return s.spellText(at[0].Key, true, sibling) + ": " + s.spell((*node.Node)(nil).With(at[1:], e.value), true, nil)
}

// blockLines writes a line for each key of a path. A line break comes before each.
func (s *syntax) blockLines(indent int, at fieldpath.Path, e entry) string {
	var out strings.Builder
	write := func(line string) {
		if out.WriteString(s.newline); line != "" {
			out.WriteString(strings.Repeat(" ", indent) + line)
		}
	}
	for _, step := range at.Parent() {
		write(s.spellText(step.Key, false, nil) + ":")
		indent += s.indent
	}
	if e.lines == nil {
		e.lines = []string{" " + s.spell(e.value, false, nil)}
	}
	for _, line := range slices.Concat(e.above, []string{s.spellText(at.Last().Key, false, nil) + ":" + e.lines[0]}, e.lines[1:]) {
		write(line)
	}
	return out.String()
}

// remove deletes a key. It also deletes the maps that this leaves empty, unless they
// have a comment, or are among the first keep steps of the path.
func (s *syntax) remove(at fieldpath.Path, keep int) string {
	members := s.follow(at)
	if len(members) < len(at) {
		return s.text
	}
	m := members[len(members)-1]
	for _, outer := range slices.Backward(members[keep : len(members)-1]) {
		if outer.key == nil || len(m.parent.Content) > 2 || s.hasCommentAround(outer, m) {
			break
		}
		m = outer
	}
	if isFlow(m.parent) {
		return s.removeFromFlow(m)
	}
	from, to := s.start(m.key), s.lineEnd(s.memberEnd(m))
	switch {
	case s.startsLine(from):
		return s.removeLines(from, to)
	case m.index+2 < len(m.parent.Content): // the first key of an item, after its dash
		return s.splice(from, to+len(s.text[to:])-len(strings.TrimLeft(s.text[to:], " \r\n")), "")
	}
	return s.splice(from, to, "{}")
}

// hasCommentAround reports whether a member has a comment that its only child does not own.
func (s *syntax) hasCommentAround(outer, inner member) bool {
	around := s.text[s.start(outer.key):s.start(inner.key)]
	if isFlow(outer.value) {
		around += s.text[s.memberEnd(inner):s.lineEnd(s.memberEnd(outer))]
	}
	return strings.Contains(around, "#")
}

// removeLines deletes the whole lines from one offset to another.
func (s *syntax) removeLines(from, to int) string {
	from, to = s.lineStart(from), s.lineEnd(to)
	if to < len(s.text) {
		return s.splice(from, to+len(lineBreak.FindString(s.text[to:])), "")
	}
	return strings.TrimSuffix(s.text[:from], s.newline) // the file had no line break at its end
}

func (s *syntax) removeFromFlow(m member) string {
	from, to := s.start(m.key), s.memberEnd(m)
	afterComma := s.skip(to, upToComma)
	text := s.splice(from, afterComma, "")
	if s.startsLine(from) && s.endsLine(to) {
		text = s.removeLines(from, to)
	}
	if m.index == 0 || afterComma > to {
		return text
	}
	// The last entry has no comma of its own, so the one before loses its comma.
	previous := s.memberEnd(memberOf(m.parent, m.index-2))
	if next := s.skip(previous, upToComma); next == from {
		return text[:previous] + text[next:]
	}
	return text[:previous] + strings.Replace(text[previous:], ",", "", 1)
}

func (s *syntax) move(from, to fieldpath.Path, value *node.Node) string {
	members := s.follow(from)
	if len(members) < len(from) {
		return s.text
	}
	m := members[len(members)-1]
	if from.Parent().Equal(to.Parent()) {
		return s.splice(s.content(m.key), s.end(m.key), s.spellText(to.Last().Key, isFlow(m.parent), m.key))
	}
	shared := 0
	for shared < min(len(from), len(to))-1 && from[:shared+1].Equal(to[:shared+1]) {
		shared++
	}
	original := s.text
	e, text := s.lift(m, value)
	if s = parseSyntax(text, s.style); s != nil {
		s = parseSyntax(s.remove(from, shared), s.style)
	}
	// Comments cannot go into {braces}, and must not be lost.
	if s == nil || e.hasComment && s.leadsIntoFlow(to) {
		return original
	}
	return s.set(to, e)
}

func (s *syntax) leadsIntoFlow(at fieldpath.Path) bool {
	return s.root != nil && isFlow(s.root) || slices.ContainsFunc(s.follow(at), func(m member) bool { return isFlow(m.value) })
}

// lift returns a member as an entry, and the text without the comment lines above it.
func (s *syntax) lift(m member, value *node.Node) (e entry, rest string) {
	e.value = value
	key, end := s.start(m.key), s.memberEnd(m)
	written, indent := s.text[s.afterColon(m):s.lineEnd(end)], strings.Repeat(" ", m.key.Column-1)
	if isFlow(m.parent) {
		written, indent = " "+strings.TrimSpace(s.text[s.afterColon(m):end]), ""
		if s.startsLine(key) && s.endsLine(end) {
			written += strings.TrimPrefix(s.text[end:s.lineEnd(end)], ",")
		}
	}
	e.lines = lineBreak.Split(written, -1)
	for i := 1; i < len(e.lines); i++ {
		e.lines[i] = strings.TrimPrefix(e.lines[i], indent)
	}
	top := s.lineStart(key)
	for line := m.key.Line - 2; line >= 0 && indent != "" && strings.HasPrefix(s.text[s.lineStarts[line]:], indent+"#"); line-- {
		top = s.lineStarts[line]
		e.above = slices.Insert(e.above, 0, s.text[top+len(indent):s.lineEnd(top)])
	}
	e.hasComment = e.above != nil || strings.Count(written, "#") > strings.Count(s.spell(value, true, nil), "#")
	return e, s.splice(top, s.lineStart(key), "")
}
