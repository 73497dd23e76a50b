package diag

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that name is most likely a misspelling of, or
// "" when none is close.
func Nearest(name string, candidates []string) string {
	lower, length := strings.ToLower(name), utf8.RuneCountInString(name)
	best, bestDistance := "", max(2, length/3)+1
	for _, candidate := range candidates {
		size := utf8.RuneCountInString(candidate)
		if max(size-length, length-size) > bestDistance {
			continue
		}
		distance := levenshtein.ComputeDistance(lower, strings.ToLower(candidate))
		// Any two short words are a few edits apart, so something must remain.
		if (distance < bestDistance || distance == bestDistance && candidate < best) && distance < min(length, size) {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// Suggest words a hint for an unknown name: the nearest candidate, or else a
// few of them. The noun is plural, as in "known groups: eu and us".
func Suggest(name string, candidates []string, noun string) string {
	if nearest := Nearest(name, candidates); nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	if len(candidates) == 0 {
		return "there are no " + noun
	}
	return fmt.Sprintf("known %s: %s", noun, Some(slices.Sorted(slices.Values(candidates)), 12))
}
