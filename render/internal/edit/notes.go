package edit

import (
	"maps"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/diag"
)

// notes has the start of each sentence, and the names that end it.
type notes map[string][]string

func (n notes) add(sentence, name string) { n[sentence] = append(n[sentence], name) }

func (n notes) lines() (lines []string) {
	for _, sentence := range slices.Sorted(maps.Keys(n)) {
		lines = append(lines, sentence+" "+diag.Some(slices.Compact(slices.Sorted(slices.Values(n[sentence]))), 3))
	}
	return lines
}
