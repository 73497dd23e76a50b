package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// maxCandidates limits the patterns that are tried on every tenant.
const maxCandidates = 64

// commonPatterns turns one text of each edit into a pattern with placeholders, so that as
// many patterns as possible are equal.
//
// A tenant alone cannot tell: "shop" in tenant shop may be its name or the
// app's, and where name and namespace are equal it may be either. So each
// edit proposes its text with its names marked. Of the common proposals that fit it,
// it takes the one that fits the most other edits.
func commonPatterns(edits []*edit, isJSON bool, textOf func(*edit) string) []string {
	texts, patterns := make([]string, len(edits)), make([]string, len(edits))
	var shared sharedTexts
	for i, e := range edits {
		if texts[i] = textOf(e); len(texts[i]) >= longText {
			texts[i] = shared.share(texts[i])
		}
		patterns[i] = e.Tenant.names().mark(texts[i], isJSON)
	}
	if !slices.ContainsFunc(patterns, func(pattern string) bool { return pattern != patterns[0] }) {
		return patterns
	}
	resolvePlaceholders(edits, texts, patterns)

	// A text with no name in it fits only its equals, and need not be tried.
	votes := map[string]int{}
	for i, pattern := range patterns {
		if pattern != texts[i] {
			votes[pattern]++
		}
	}
	common := slices.SortedFunc(maps.Keys(votes), func(a, b string) int { return cmp.Or(votes[b]-votes[a], cmp.Compare(a, b)) })
	common = common[:min(len(common), maxCandidates)]
	fitting := make([][]string, len(edits))
	for i, e := range edits {
		fitting[i] = []string{texts[i], patterns[i]}
		votes[texts[i]]++
		for _, pattern := range common {
			if pattern != patterns[i] && e.Tenant.names().fits(pattern, texts[i]) {
				fitting[i] = append(fitting[i], pattern)
				votes[pattern]++
			}
		}
	}
	for i := range edits {
		patterns[i] = slices.MaxFunc(fitting[i], func(a, b string) int { return cmp.Or(votes[a]-votes[b], cmp.Compare(b, a)) })
	}
	return patterns
}

// resolvePlaceholders decides which name each placeholder stands for, among patterns that
// differ in nothing else. It may take one tenant with a namespace of its own and
// another with a cluster of its own to show that a text is <namespace>.<cluster>.
func resolvePlaceholders(edits []*edit, texts, patterns []string) {
	type tally [len(names{})]int // of the edits in which each name would fit a placeholder
	frames, tallies := make([]string, len(edits)), map[string][]tally{}
	for i, e := range edits {
		var meant []string
		frames[i] = replaceNames(patterns[i], func(_ int, mark rune) rune {
			meant = append(meant, e.value(mark))
			return tenantMark
		})
		if tallies[frames[i]] == nil {
			tallies[frames[i]] = make([]tally, len(meant))
		}
		for place, name := range meant {
			for which, candidate := range e.Tenant.names() {
				if candidate == name {
					tallies[frames[i]][place][which]++
				}
			}
		}
	}
	for i, e := range edits {
		counts := tallies[frames[i]]
		pattern := replaceNames(frames[i], func(place int, _ rune) rune {
			return tenantMark + rune(slices.Index(counts[place][:], slices.Max(counts[place][:])))
		})
		if e.Tenant.names().fits(pattern, texts[i]) {
			patterns[i] = pattern
		}
	}
}

// replaceNames passes the marks of names, numbered from 0, through a function.
func replaceNames(text string, replace func(place int, mark rune) rune) string {
	if !strings.Contains(text, markPrefix) {
		return text
	}
	place := -1
	return strings.Map(func(r rune) rune {
		if !isNameMark(r) {
			return r
		}
		place++
		return replace(place, r)
	}, text)
}
