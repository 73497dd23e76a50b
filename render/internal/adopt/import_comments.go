package adopt

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/fleetgen/fleetgen/render/internal/adopt/factor"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
)

var (
	// Charts keep examples in comments, as YAML.
	commentedOut = regexp.MustCompile(`^(\s{2,}|\s?- |\s?"?[a-z][-\w./]*"?:(\s|$)|\s?[\]}]|\s?@\w|\s?(?i:e\.g|examples?)\W*$)`)
	link         = regexp.MustCompile(`^(?i:ref|see)\W+http|^http`)
	// Bitnami's charts describe several values above the map that holds them.
	paramComment = regexp.MustCompile(`(?m)^\s*#+ @param (\S+) (?:\[[^\]]*\] )?(.+)$`)
)

// addDescriptions takes the prose right above each key of a chart's values.yaml.
func addDescriptions(docs factor.Comments, text []byte) {
	const mostLines = 3
	for _, e := range entriesOf(text) {
		paragraphs := strings.Split(strings.TrimSpace(e.key.HeadComment), "\n\n")
		var lines []string
		for line := range strings.SplitSeq(paragraphs[len(paragraphs)-1]+"\n"+e.value.LineComment, "\n") {
			line = strings.TrimLeft(strings.TrimSpace(line), "#")
			if after, starts := strings.CutPrefix(line, " -- "); starts { // helm-docs' mark
				lines, line = nil, after
			}
			if !commentedOut.MatchString(line) && !link.MatchString(strings.TrimSpace(line)) && strings.ContainsFunc(line, unicode.IsLetter) {
				lines = append(lines, commentLine(line))
			}
		}
		if len(lines) > mostLines {
			lines = append(lines[:mostLines-1], lines[mostLines-1]+" ...")
		}
		if lines != nil {
			docs[factor.PathKey(e.path)] = lines
		}
	}
	for _, param := range paramComment.FindAllStringSubmatch(string(text), -1) {
		docs[factor.PathKey(parameterKeys(param[1]))] = []string{commentLine(param[2])}
	}
}

// parameterKeys returns the keys of a path in a comment. A path into a list has
// none, since only keys of maps are described.
func parameterKeys(text string) (keys []string) {
	for _, step := range fieldpath.Parse(text) {
		if step.IsIndex() {
			return nil
		}
		keys = append(keys, step.Key)
	}
	return keys
}

// commentLine leaves nothing that could end a comment, in YAML or in CUE.
func commentLine(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text))
}

// keepOwnComments gives each tenant the comments of its file, without those that
// came with a copy: of the chart's values.yaml, or of what most tenants have.
func keepOwnComments(tenants []sourceTenant, docs factor.Comments) {
	having := map[string]int{}
	identity := func(path string, lines []string) string { return path + "\n" + strings.Join(lines, "\n") }
	for i, t := range tenants {
		tenants[i].Comments = t.own().comments()
		for path, lines := range tenants[i].Comments {
			having[identity(path, lines)]++
		}
	}
	for _, t := range tenants {
		for path, lines := range t.Comments {
			fromChart := len(docs[path]) > 0 && slices.ContainsFunc(lines, func(line string) bool { return strings.HasSuffix(line, docs[path][0]) })
			if n := having[identity(path, lines)]; fromChart || n > 2 && 2*n > len(tenants) {
				delete(t.Comments, path)
			}
		}
	}
}

func (f *valuesFile) comments() factor.Comments {
	comments := factor.Comments{}
	for _, e := range f.written {
		var lines []string
		for line := range strings.SplitSeq(e.key.HeadComment+"\n"+e.key.LineComment+"\n"+e.value.LineComment, "\n") {
			if line = commentLine(strings.TrimLeft(strings.TrimSpace(line), "#")); line != "" {
				lines = append(lines, line)
			}
		}
		if lines != nil {
			comments[factor.PathKey(e.path)] = lines
		}
	}
	return comments
}

func (f *valuesFile) addTo(layout *factor.Layout) {
	comments := f.comments()
	for _, e := range f.written {
		layout.Add(e.path, comments[factor.PathKey(e.path)])
	}
}
