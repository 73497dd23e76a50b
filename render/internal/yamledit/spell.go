package yamledit

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// spell writes a value on one line. A string gets the quotes of like, if that is not nil.
func (s *syntax) spell(value *node.Node, inFlow bool, like *yaml.Node) string {
	var parts []string
	switch value.Kind {
	case node.Untyped:
		return value.Text()
	case node.List:
		for _, item := range value.Items {
			parts = append(parts, s.spell(item, true, nil))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case node.Map:
		keys := slices.SortedFunc(maps.Keys(value.Fields), func(a, b string) int {
			first, second := value.Fields[a].KeyPos, value.Fields[b].KeyPos
			return cmp.Or(first.Line-second.Line, first.Column-second.Column, strings.Compare(a, b))
		})
		for _, key := range keys {
			parts = append(parts, s.spellText(key, true, nil)+": "+s.spell(value.Fields[key], true, nil))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	default:
		if text, isText := value.Value.(string); isText {
			return s.spellText(text, inFlow, like)
		}
		return node.Literal(value)
	}
}

func (s *syntax) spellText(text string, inFlow bool, like *yaml.Node) string {
	var quotes yaml.Style
	if like != nil {
		quotes = like.Style
	}
	canonical := strings.TrimSuffix(string(manifest.YAML(text)), "\n")
	isPlain := canonical == text && node.MeaningsOf(text).IsOnlyText() && (!inFlow || !strings.ContainsAny(text, ",[]{}?"))
	switch {
	case s.isJSON:
	case quotes&yaml.SingleQuotedStyle != 0 && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case quotes&yaml.DoubleQuotedStyle == 0 && isPlain:
		return text
	default:
		return strconv.Quote(text) // YAML has all of Go's escapes
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) //nolint:errchkjson // a string always encodes
	return strings.TrimSuffix(quoted.String(), "\n")
}
