package diff

import (
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/memo"
)

// Many tenants often have the same long text, such as a dashboard, in files that differ.
// A comparison keeps the objects of every tenant, so it keeps each such text once.

const longText = 1024

type sharedTexts struct{ memo.Map[string, string] }

func (s *sharedTexts) share(text string) string {
	if text = strings.Clone(text); len(text) < longText { // a part of a file's text would keep all of it in memory
		return text
	}
	return s.Get(text, func() string { return text })
}

// shareIn returns a copy of a value that refers to no file's text.
func (s *sharedTexts) shareIn(data manifest.Map) manifest.Map {
	return manifest.Fields(mapStrings(data, "", s.share, func(_ string, value any) any {
		if text, ok := value.(string); ok {
			return s.share(text)
		}
		return value
	}))
}
