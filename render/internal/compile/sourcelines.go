package compile

import (
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/memo"
)

// sourceLines is a file in which findings look for their lines. Many tenants can have a finding in
// one file, and one tenant thousands, so a search reads only the lines that have its rarest word.
type sourceLines struct {
	lines  []string
	byWord map[string][]int // "" has every line
	// separators are the lines that start a YAML document.
	separators []int
	blockEnds  memo.Map[int, int]
}

func newSourceLines(text string) *sourceLines {
	s := &sourceLines{lines: strings.Split(text, "\n"), byWord: map[string][]int{}}
	for i, line := range s.lines {
		if strings.HasPrefix(line, "---") {
			s.separators = append(s.separators, i)
		}
		for _, word := range append(wordsOf(line), "") {
			if places := s.byWord[word]; len(places) == 0 || places[len(places)-1] != i {
				s.byWord[word] = append(places, i)
			}
		}
	}
	return s
}

// mayHave returns, in order, at least the lines of a range that have all the words of a text.
func (s *sourceLines) mayHave(from, to int, text string) []int {
	places := s.byWord[""]
	for _, word := range wordsOf(text) {
		if len(s.byWord[word]) < len(places) {
			places = s.byWord[word]
		}
	}
	start, _ := slices.BinarySearch(places, from)
	end, _ := slices.BinarySearch(places, to)
	return places[start:end]
}
