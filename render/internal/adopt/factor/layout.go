package factor

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// Layout is how the user wrote some values.
type Layout struct {
	Comments Comments
	// order numbers the keys from 1, by their PathKey.
	order map[string]int
}

// Add records the next key of a file. Of several files, the first to have a key or a comment decides.
func (l *Layout) Add(path, comment []string) {
	if l.order == nil {
		l.Comments, l.order = Comments{}, map[string]int{}
	}
	key := PathKey(path)
	l.order[key] = cmp.Or(l.order[key], len(l.order)+1)
	if l.Comments[key] == nil {
		l.Comments[key] = comment
	}
}

// sortedKeys puts the keys that the user did not write last, by name.
func (l Layout) sortedKeys(fields manifest.Map, path []string) []string {
	place := func(key string) int { return cmp.Or(l.order[PathKey(append(slices.Clip(path), key))], len(l.order)+1) }
	return slices.SortedFunc(maps.Keys(fields), func(a, b string) int { return cmp.Or(place(a)-place(b), cmp.Compare(a, b)) })
}

// appendYAML writes a map with each comment above its key.
func appendYAML(out []byte, fields manifest.Map, keys []string, indent string, layout Layout) []byte {
	for _, key := range layout.sortedKeys(fields, keys) {
		inner := append(slices.Clip(keys), key)
		for _, line := range layout.Comments[PathKey(inner)] {
			out = append(out, indent+"# "+line+"\n"...)
		}
		nested := manifest.Fields(fields, key)
		text := manifest.YAML(manifest.Map{key: fields[key]})
		if len(nested) > 0 {
			text = append(bytes.TrimSuffix(manifest.YAML(manifest.Map{key: nil}), []byte(" null\n")), '\n')
		}
		for line := range bytes.Lines(text) {
			if len(line) > 1 {
				out = append(out, indent...)
			}
			out = append(out, line...)
		}
		out = appendYAML(out, nested, inner, indent+"  ", layout)
	}
	return out
}
