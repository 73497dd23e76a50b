package engine

import (
	"maps"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// flatYAML writes a map of simple strings, such as labels, as toYaml does. Labels
// hold the tenant's name, so no earlier result can be used for them. It returns
// false for any other value.
func flatYAML(value any) (string, bool) {
	fields, _ := value.(manifest.Map)
	if len(fields) == 0 {
		return "", false
	}
	keys := slices.SortedFunc(maps.Keys(fields), compareKeys)
	var out strings.Builder
	for i, key := range keys {
		text, _ := fields[key].(string)
		// The library orders numbers in keys by their value.
		if !isSimple(key) || len(key) > 100 || strings.ContainsAny(key, digits) || !isSimple(text) {
			return "", false
		}
		if i > 0 {
			out.WriteByte('\n')
		}
		out.WriteString(key + ": " + text)
	}
	return out.String(), true
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// isSimple is true only of a text that YAML neither quotes nor folds.
func isSimple(text string) bool {
	if text == "" || !isLetter(text[0]) && !isVersion(text) {
		return false
	}
	for _, c := range []byte(text) {
		if !isLetter(c) && (c < '-' || c > '9') && c != '_' {
			return false
		}
	}
	return len(text) > len("false") || !slices.Contains([]string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}, strings.ToLower(text))
}

// isVersion matches 1.2.3, which no number or date looks like.
func isVersion(text string) bool {
	return text[0] >= '0' && text[0] <= '9' && strings.Count(text, ".") >= 2
}

// compareKeys is the library's order, in which letters come after all other characters.
func compareKeys(a, b string) int {
	for i := range min(len(a), len(b)) {
		switch {
		case a[i] == b[i]:
		case isLetter(a[i]) == isLetter(b[i]):
			return int(a[i]) - int(b[i])
		case isLetter(a[i]):
			return 1
		default:
			return -1
		}
	}
	return len(a) - len(b)
}
