package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
)

// pinpoint finds a field's line in a template, a manifest or CUE, by its keys
// and their indentation: a template cannot be parsed as YAML. It stops at the
// last key that it is sure of.
func (s *sourceLines) pinpoint(d diag.Diagnostic, value any) diag.Pos {
	from, to := max(d.Line-1, 0), len(s.lines)
	if from >= to {
		return d.Pos
	}
	if strings.HasSuffix(d.File, ".cue") {
		to = s.blockEnd(from)
	} else {
		from, to = s.documentOf(from, d.Kind)
	}
	pos := d.Pos
	for i, step := range d.Field {
		if step.IsIndex() {
			// Which item a line becomes is unknown, unless the line has the value.
			if at := s.lineWith(from, to, d.Field.Last().Name(), fmt.Sprint(value)); at >= 0 {
				return diag.Pos{File: d.File, Line: at + 1}
			}
			if step.Index > 0 {
				break
			}
			continue
		}
		at := s.shallowestWithKey(from, to, step.Key, d.Field[min(i+1, len(d.Field)-1)].Name(), i == 0)
		if at < 0 {
			break
		}
		from = at
		to, pos = min(to, s.blockEnd(from)), diag.Pos{File: d.File, Line: from + 1}
	}
	return pos
}

// documentOf returns the lines of the first YAML document, from a line on, that
// is of a kind.
func (s *sourceLines) documentOf(from int, kind string) (start, end int) {
	at := max(from, s.lineWith(from, len(s.lines), "kind", kind))
	before, _ := slices.BinarySearch(s.separators, at+1)
	start, end = from, len(s.lines)
	if before > 0 {
		start = max(from, s.separators[before-1])
	}
	if before < len(s.separators) {
		end = s.separators[before]
	}
	return start, end
}

func hasKey(line, key string) bool {
	return hasWord(line, key+":") || strings.Contains(line, `"`+key+`":`)
}

func (s *sourceLines) lineWith(from, to int, key, value string) int {
	for _, i := range s.mayHave(from, to, key+" "+value) {
		if hasKey(s.lines[i], key) && hasWord(s.lines[i], value) {
			return i
		}
	}
	return -1
}

// shallowestWithKey prefers a struct's own key to a nested one of that name,
// and then, since CUE may repeat a key, a line that goes on with the next one.
// Unless top is set, the first line is the parent's, and counts only where it
// holds the key besides.
func (s *sourceLines) shallowestWithKey(from, to int, key, next string, top bool) int {
	found, lines := -1, s.lines
	for _, i := range s.mayHave(from, to, key) {
		line := lines[i]
		if i == from && !top {
			_, line, _ = strings.Cut(line, ":")
		}
		if !hasKey(line, key) {
			continue
		}
		if found < 0 || indentOf(lines[i]) < indentOf(lines[found]) ||
			indentOf(lines[i]) == indentOf(lines[found]) && hasKey(line, next) && !hasKey(lines[found], next) {
			found = i
		}
	}
	return found
}

// indentOf counts a list item's dash, which may stand level with its parent.
func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t-")) }

// blockEnd returns the first line after start that is not nested in it.
func (s *sourceLines) blockEnd(start int) int {
	return s.blockEnds.Get(start, func() int {
		for i := start + 1; i < len(s.lines); i++ {
			text := strings.TrimSpace(s.lines[i])
			if text != "" && !strings.HasPrefix(text, "{{") && !strings.HasPrefix(text, "#") && indentOf(s.lines[i]) <= indentOf(s.lines[start]) {
				return i
			}
		}
		return len(s.lines)
	})
}
