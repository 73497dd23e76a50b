package manifest

import (
	"crypto/rand"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/memo"
)

// Similar reads YAML texts that differ only in some words, as those that one template
// writes for many tenants do. Each word on a line that the first text lacks is replaced
// with a numbered stand-in:
//
//	name: acme-db     becomes     STANDIN0Q: STANDIN1Q
//
// Most tenants then have the same text. The library parses that once, and each tenant
// gets a copy with its own words put back. It is safe for concurrent use.
type Similar struct {
	commonLines map[string]bool
	shapes      *Shapes
}

// Shapes holds the parsed texts with stand-ins, for any number of Similars.
type Shapes struct {
	parse  func(text []byte) (any, error)
	parsed memo.Map[string, any]
}

// NewShapes returns an empty set.
func NewShapes() *Shapes {
	// A large text counts as less than it is, so that a chart's CRDs do not push each other out.
	size := func(text string, _ any) int { return min(len(text), 64<<10) + 64 }
	return &Shapes{decodeStrictly, memo.Map[string, any]{Capacity: 2 << 20, Size: size}}
}

// Like returns a reader for the texts that are similar to first.
func (s *Shapes) Like(first string) *Similar {
	lines := map[string]bool{}
	for line := range strings.Lines(first) {
		lines[strings.TrimSuffix(line, "\n")] = true
	}
	return &Similar{lines, s}
}

// standIn is random, so that no text holds it. Its Q is no escape sequence and no digit.
var standIn = "Q" + rand.Text()[:10]

// longestMaskedLine is below the 1,024 characters that YAML allows for a key.
const longestMaskedLine = 1000

// read returns what the library gives for a text. The result shares data with other
// results. It returns false for an empty or faulty text, and where stand-ins could change the meaning.
func (s *Similar) read(text string) (any, bool) {
	if strings.Contains(text, "!!") || strings.Contains(text, "!<") || strings.Contains(text, "%TAG") {
		return nil, false // a tag can make any word a number, or bytes
	}
	masked, words := s.mask(text)
	shape := s.shapes.parsed.Get(masked, func() any {
		value, err := s.shapes.parse([]byte(masked))
		if err != nil {
			return nil
		}
		return value
	})
	f := filler{words: words}
	value, _ := f.fill(shape)
	return value, shape != nil && !f.repeatsKey
}

func (s *Similar) mask(text string) (string, []string) {
	var words []string
	var masked strings.Builder
	masked.Grow(len(text) + len(text)/4)
	for line := range strings.Lines(text) {
		done := 0
		if len(line) <= longestMaskedLine && !s.commonLines[strings.TrimSuffix(line, "\n")] {
			for start := 0; start < len(line); start++ {
				end := start
				for end < len(line) && isInWord(line[end]) {
					end++
				}
				if isOnlyText(line, start, end) {
					masked.WriteString(line[done:start])
					masked.WriteString(standIn + strconv.Itoa(len(words)) + "Q")
					words, done = append(words, line[start:end]), end
				}
				start = end
			}
		}
		masked.WriteString(line[done:])
	}
	return masked.String(), words
}

func isAlphanumeric(c byte) bool { return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' }

// isInWord is true of each character of a number, and of none that ends a scalar.
func isInWord(c byte) bool { return isAlphanumeric(c) || strings.IndexByte("-._/+=", c) >= 0 }

// isOnlyText reports whether YAML treats a word just as it treats a stand-in. The word is
// then no number or keyword, and does not continue an escape sequence, an anchor or a tag.
func isOnlyText(line string, start, end int) bool {
	return start < end && isAlphanumeric(line[start]) && isPlain(line[start:end]) &&
		(start == 0 || strings.IndexByte(` "':,@([{`, line[start-1]) >= 0)
}

// filler puts words in the places of their stand-ins.
type filler struct {
	words []string
	// repeatsKey says that two keys of a map became equal, which only the library can report.
	repeatsKey bool
}

// fill copies only the maps and lists that have a stand-in below them.
func (f *filler) fill(value any) (filled any, changed bool) {
	switch shape := value.(type) {
	case string:
		if strings.Contains(shape, standIn) {
			return f.fillText(shape), true
		}
	case []any:
		items := shape
		for i, item := range shape {
			if item, differs := f.fill(item); differs {
				if !changed {
					items, changed = slices.Clone(shape), true
				}
				items[i] = item
			}
		}
		if changed {
			return items, true
		}
	case Map:
		fields := shape
		for key, field := range shape {
			if field, differs := f.fill(field); differs || strings.Contains(key, standIn) {
				if !changed {
					fields, changed = maps.Clone(shape), true
				}
				delete(fields, key)
				fields[f.fillText(key)] = field
			}
		}
		f.repeatsKey = f.repeatsKey || len(fields) < len(shape)
		return fields, changed
	}
	return value, false
}

func (f *filler) fillText(text string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, standIn)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		number, after, _ := strings.Cut(rest, "Q")
		i, _ := strconv.Atoi(number) // mask wrote it
		out.WriteString(f.words[i])
		text = after
	}
}
