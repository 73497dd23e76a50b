package manifest

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/yaml"
)

// ReadCommonYAML reads a document that is a map in the style that charts print,
// several times as fast as the YAML library. It returns false for all else, such as
// an error, a repeated key, an anchor or a tag. The caller then uses the library.
func ReadCommonYAML(text string) (Map, bool) {
	for i := 0; i < len(text); i++ {
		if c := text[i]; c >= utf8.RuneSelf {
			r, size := utf8.DecodeRuneInString(text[i:])
			if i += size - 1; !isPrintable(r) {
				return nil, false
			}
		} else if c < ' ' && c != '\n' && c != '\t' || c == 0x7f {
			return nil, false
		}
	}
	r := commonReader{rest: text}
	r.advance()
	fields := r.fields(0)
	return fields, !r.failed && r.indent == atEnd
}

const (
	atEnd         = -1
	deepestColumn = 200
	longestKey    = 500
)

// commonReader is always at a line that has content. After a failure it is at the end.
type commonReader struct {
	indent int    // the column where line starts
	line   string // without the spaces around it
	rest   string // the lines after it
	failed bool
}

func (r *commonReader) fail() any {
	*r = commonReader{indent: atEnd, failed: true}
	return nil
}

// advance moves to the next line that is neither empty nor a comment.
func (r *commonReader) advance() {
	for r.rest != "" {
		var line string
		line, r.rest, _ = strings.Cut(r.rest, "\n")
		text := trimStart(line)
		if text == "" || text[0] == '#' {
			continue
		}
		r.indent, r.line = len(line)-len(text), strings.TrimRight(text, " ")
		if r.indent > deepestColumn || strings.Contains(text, "\t") {
			r.fail()
		}
		return
	}
	r.indent, r.line = atEnd, ""
}

func trimStart(text string) string {
	i := 0
	for i < len(text) && text[i] == ' ' {
		i++
	}
	return text[i:]
}

func (r *commonReader) isItem() bool { return r.line == "-" || strings.HasPrefix(r.line, "- ") }

// fields reads the map that starts at the current line, at any column from least on.
func (r *commonReader) fields(least int) Map {
	fields, indent := Map{}, max(least, r.indent)
	for more := true; more; more = r.indent >= indent {
		key, rest, isKey := cutKey(r.line)
		if _, isRepeated := fields[key]; !isKey || isRepeated || r.indent != indent {
			r.fail()
			break
		}
		if rest != "" && rest[0] != '#' {
			fields[key] = r.inline(rest, indent)
		} else if r.advance(); r.indent > indent || r.indent == indent && r.isItem() {
			fields[key] = r.node(indent)
		} else {
			fields[key] = nil
		}
	}
	return fields
}

// node reads the value that starts at the current line, in a collection at the column parent.
func (r *commonReader) node(parent int) any {
	if r.isItem() {
		return r.items()
	}
	if _, _, isKey := cutKey(r.line); isKey {
		return r.fields(parent)
	}
	return r.inline(r.line, parent)
}

func (r *commonReader) items() (items []any) {
	for indent := r.indent; r.indent == indent && r.isItem(); {
		text := trimStart(r.line[1:])
		if text == "" || text[0] == '#' {
			r.advance()
		} else {
			r.indent, r.line = indent+len(r.line)-len(text), text
		}
		switch {
		case r.indent > deepestColumn:
			r.fail()
		case r.indent > indent:
			items = append(items, r.node(indent))
		default:
			items = append(items, nil)
		}
	}
	return items
}

// cutKey splits "key: rest".
func cutKey(line string) (key, rest string, ok bool) {
	if line != "" && (line[0] == '"' || line[0] == '\'') {
		key, rest, ok = cutQuoted(line)
	} else if end := strings.Index(line, ": "); end >= 0 {
		key, rest, ok = line[:end], line[end:], isPlainKey(line[:end])
	} else if key, ok = strings.CutSuffix(line, ":"); ok {
		rest, ok = ":", isPlainKey(key)
	}
	if !ok || rest != ":" && !strings.HasPrefix(rest, ": ") || len(line)-len(rest) > longestKey || key == "<<" {
		return "", "", false
	}
	return key, trimStart(rest[1:]), true
}

func isPlainKey(key string) bool { return key != "-" && isPlain(key) }

// cutQuoted reads a quoted string that ends on its line, and has only the usual escapes.
func cutQuoted(line string) (text, rest string, ok bool) {
	quote, isEscaped := line[0], false
	for i := 1; i < len(line); i++ {
		switch c := line[i]; {
		case quote == '"' && c == '\\':
			if i++; i == len(line) || strings.IndexByte(`"\nrt`, line[i]) < 0 {
				return "", "", false
			}
			isEscaped = true
		case quote == '\'' && strings.HasPrefix(line[i:], "''"):
			i++
		case c == quote && isEscaped:
			text, err := strconv.Unquote(line[:i+1])
			return text, line[i+1:], err == nil
		case c == quote && quote == '\'':
			return strings.ReplaceAll(line[1:i], "''", "'"), line[i+1:], true
		case c == quote:
			return line[1:i], line[i+1:], true
		}
	}
	return "", "", false
}

// inline reads a value that starts with text, the rest of the current line.
func (r *commonReader) inline(text string, parent int) any {
	switch text[0] {
	case '|':
		return r.literal(text, parent)
	case '"', '\'', '[', '{':
		value, rest, ok := cutFlow(text, 0)
		if !ok || rest != "" && (rest[0] != ' ' || trimStart(rest)[0] != '#') {
			return r.fail()
		}
		r.advance()
		return value
	}
	text, _, hasComment := strings.Cut(text, " #")
	text = strings.TrimRight(text, " ")
	for !hasComment { // a long text is folded over several lines
		line, rest, _ := strings.Cut(r.rest, "\n")
		more := trimStart(line)
		if len(line)-len(more) <= parent || more == "" || more[0] == '#' || len(text) > 100*longestKey {
			break
		}
		text, r.rest = text+" "+strings.TrimRight(more, " "), rest
	}
	value, ok := plainValue(text)
	if r.advance(); !ok {
		return r.fail()
	}
	return value
}

// plainValue asks the library what a short unquoted text means, unless that is obvious.
func plainValue(text string) (any, bool) {
	switch {
	case text == "-":
		return nil, false
	case text == "true" || text == "false":
		return text == "true", true
	case text == "null":
		return nil, true
	case text != "" && len(text) < 18 && strings.Trim(text, "0123456789") == "" && (text[0] != '0' || text == "0"):
		number, err := strconv.ParseInt(text, 10, 64)
		return number, err == nil
	case isPlain(text):
		return text, true
	case text == "" || strings.ContainsFunc(text, func(r rune) bool { return r < '+' || r > '~' || strings.ContainsRune(",:>?@[]{}|`", r) }):
		return nil, false
	}
	data, err := yaml.YAMLToJSON([]byte("k: " + text))
	if err != nil {
		return nil, false
	}
	value, err := FromJSON(data)
	return Get(value, "k"), err == nil
}

// cutFlow reads a quoted string, or a list or map in brackets, that ends on its line.
func cutFlow(line string, depth int) (value any, rest string, ok bool) {
	switch {
	case line == "" || depth > 20:
		return nil, "", false
	case line[0] == '"' || line[0] == '\'':
		return cutQuoted(line)
	case line[0] != '[' && line[0] != '{':
		end := strings.IndexAny(line, ",[]{}:?#")
		if end < 0 {
			return nil, "", false
		}
		value, ok = plainValue(strings.TrimRight(line[:end], " "))
		return value, line[end:], ok
	}
	items, fields, closer := []any{}, Map{}, string(line[0]+2)
	for rest = trimStart(line[1:]); !strings.HasPrefix(rest, closer); {
		before := rest
		if value, rest, ok = cutFlow(rest, depth+1); !ok {
			return nil, "", false
		}
		if closer == "]" {
			items = append(items, value)
		} else {
			key, isText := value.(string)
			if _, isRepeated := fields[key]; !isText || isRepeated || key == "<<" || !strings.HasPrefix(rest, ": ") || len(before)-len(rest) > longestKey {
				return nil, "", false
			}
			if fields[key], rest, ok = cutFlow(trimStart(rest[1:]), depth+1); !ok {
				return nil, "", false
			}
		}
		if rest, ok = strings.CutPrefix(trimStart(rest), ","); !ok && !strings.HasPrefix(rest, closer) {
			return nil, "", false
		}
		rest = trimStart(rest)
	}
	if closer == "]" {
		return items, rest[1:], true
	}
	return fields, rest[1:], true
}

// literal reads a block that starts with | or |-.
func (r *commonReader) literal(header string, parent int) any {
	if header != "|" && header != "|-" {
		return r.fail()
	}
	var text []byte
	indent, longestBlank, end := 0, 0, 0
	for r.rest != "" {
		line, rest, isEnded := strings.Cut(r.rest, "\n")
		content := trimStart(line)
		spaces := len(line) - len(content)
		if indent == 0 && content != "" {
			if indent = max(spaces, parent+1); spaces < longestBlank && longestBlank > parent || content[0] == '\t' {
				return r.fail()
			}
		}
		if content != "" && spaces < indent {
			break
		}
		if !isEnded {
			return r.fail()
		}
		if longestBlank = max(longestBlank, spaces); indent > 0 && len(line) > indent {
			text = append(text, line[indent:]...)
			end = len(text)
		}
		text, r.rest = append(text, '\n'), rest
	}
	if r.advance(); end > 0 && header == "|" {
		end++
	}
	return string(text[:end])
}
