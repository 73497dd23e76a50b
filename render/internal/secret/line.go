package secret

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
)

// A file that a finding points at may not parse, or may be a template. So this
// file judges a line by its text and its indentation, and prefers to say "secret".

var (
	// writtenKey matches a key and its separator, with or without the space after it.
	writtenKey = pattern(`([\pL\d_./-]+)\\?["']?[?!]?[ \t]*[:=][ \t]*`)
	firstWord  = pattern(`^[\s\x{a0}-]*([\w.-]+)[\s\x{a0}]+`)
	// nextEntry matches where a value ends inside {braces}.
	nextEntry    = pattern(`,\s*["']?[\w./-]+["']?:|[\s}\],]*$`)
	quotedScalar = pattern(`^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')\s*(?:[,}\]]|$)`)
	variableName = pattern(`\b(?:name|path)["']?:\s*["']?([\w./-]+)`)
	// startsText matches a key whose value is a scalar, which lines below it can continue.
	startsText = pattern(`:\s+[^\s{\[#&]`)
	// templateAction matches an action that has no string in it.
	templateAction = pattern(`\{\{[^"{}]*\}\}`)
	// urlUser matches the user of an HTTP URL, which is often a token.
	urlUser  = pattern(`https?://[^/\s:$]+@`)
	longWord = pattern(`[A-Za-z0-9+_]{24,}`)
)

const punctuation = ` "'{}[],|>-`

// InLine reports whether a line of a file may hold a secret. Lines count from 1.
func InLine(file string, lines []string, number int) bool {
	return len(inLine(newSourceFile(file, lines), number)) > 0
}

// isLayer is true of any file outside a release, since a shared folder can have any name.
func isLayer(file string) bool {
	return !strings.HasPrefix(file, "schema/") && !strings.HasPrefix(file, "releases/")
}

// inLine returns the parts of a line that may be secret.
func inLine(in *sourceFile, number int) (parts []string) {
	file, lines := in.name, in.lines
	if number < 1 || number > len(lines) {
		return nil
	}
	source := sourceLine{in, number - 1}
	line := strings.TrimSpace(lines[source.index])
	if isLayer(file) {
		// A layer has no templates, and an unquoted word in it is a value.
	} else if line = templateAction().ReplaceAllString(line, ""); path.Ext(file) == ".cue" && source.isCUECode() {
		return nil
	}
	keys := writtenKey().FindAllStringSubmatchIndex(line, -1)
	isPayload, inText := source.isUnderSecretKey(len(keys) > 0)
	// Inside a text, what looks like a key is secret too, unless a template fills in its value.
	inText = inText && line == strings.TrimSpace(lines[source.index])
	if isPayload && (inText || len(keys) == 0 || keys[0][0] > len(`- "`) || !strings.HasSuffix(line[:keys[0][1]], " ") && keys[0][1] < len(line)) {
		parts = append(parts, line) // it is no "key: value"
	}
	hasRest := false // a part runs to the end of the line, so it holds every later map and list
	for _, at := range keys {
		key := line[at[2]:at[3]]
		isCollection := strings.HasPrefix(line[at[1]:], "{") || strings.HasPrefix(line[at[1]:], "[")
		if hasRest && isCollection {
			continue
		}
		isNames := key == "Secret" && strings.HasPrefix(line[at[1]:], "[") // as under "external"
		if isPayload || !isNames && source.isSecretKey(key, source.index) {
			part := valueAt(line, at[1])
			parts = append(parts, part)
			hasRest = hasRest || isCollection && at[1]+len(part) == len(line) && isLiteral(strings.Trim(part, punctuation))
		}
	}
	if word := firstWord().FindStringSubmatch(line); word != nil && isKeyOrTypo(word[1]) {
		parts = append(parts, line[len(word[0]):]) // the colon is missing
	}
	parts = append(parts, urlUser().FindAllString(line, -1)...)
	for _, word := range longWord().FindAllString(line, -1) {
		if strings.ContainsAny(word, "0123456789") && word != strings.ToLower(word) && word != strings.ToUpper(word) {
			parts = append(parts, word) // it looks generated
		}
	}
	if path.Ext(file) != ".cue" || !strings.Contains(line, `\(`) {
		parts = append(parts, InText(line)...)
	}
	return slices.DeleteFunc(parts, func(part string) bool { return !isLiteral(strings.Trim(part, punctuation)) })
}

// valueAt returns the value that starts at a byte of a line.
func valueAt(line string, start int) string {
	rest := line[start:]
	if quoted := quotedScalar().FindString(rest); quoted != "" {
		return strings.TrimRight(quoted, " ,}]")
	}
	// In JSON, a map or a list has a certain end. In YAML, an unquoted secret can hold a bracket.
	var collection json.RawMessage
	if strings.HasSuffix(strings.TrimSpace(line[:start]), `":`) && json.NewDecoder(strings.NewReader(rest)).Decode(&collection) == nil && strings.ContainsAny(rest[:1], "{[") {
		return string(collection)
	}
	if strings.Contains(line[:start], "{") && !strings.HasPrefix(rest, "{") && !strings.HasPrefix(rest, "[") {
		return rest[:nextEntry().FindStringIndex(rest)[0]]
	}
	return rest
}

// sourceLine is one line among those of its file.
type sourceLine struct {
	*sourceFile
	index int
}

// isCUECode reports whether the line has no string, nor is inside one.
func (s sourceLine) isCUECode() bool {
	delimiters := 0
	for _, line := range s.lines[:s.index] {
		delimiters += strings.Count(line, `"""`) + strings.Count(line, "'''")
	}
	return delimiters%2 == 0 && !strings.ContainsAny(s.lines[s.index], `"'`)
}

// isSecretKey judges a key on one of the lines.
func (s sourceLine) isSecretKey(key string, index int) bool {
	switch key {
	case "stringData", "literals":
		return true
	case "data", "patch":
		return s.isNearSecret(index)
	}
	if resembles(key, "value") {
		return s.isNearSecretName(index)
	}
	return isKeyOrTypo(key) || isCollection(key)
}

// isNearSecret reports whether a line's YAML document writes or patches a Secret.
func (s sourceLine) isNearSecret(index int) bool {
	return s.nearSecret.Get(index, func() bool { return s.searchForSecret(index) })
}

func (s sourceLine) searchForSecret(index int) bool {
	for _, direction := range []int{-1, 1} {
		for i := index; 0 <= i && i < len(s.lines) && !strings.HasPrefix(s.lines[i], "---"); i += direction {
			if IsWrittenIn([]byte(s.lines[i])) {
				return true
			}
		}
	}
	return false
}

// isNearSecretName reports whether a "value" belongs to a variable with a
// secret name, or to an operation on a payload.
func (s sourceLine) isNearSecretName(index int) bool {
	from, to := max(index-1, 0), min(index+2, len(s.lines))
	if startsItem(s.lines[index]) {
		from = index
	}
	if startsItem(s.lines[to-1]) {
		to = index + 1
	}
	for _, name := range variableName().FindAllStringSubmatch(strings.Join(s.lines[from:to], "\n"), -1) {
		if IsKey(name[1]) || strings.HasPrefix(name[1], "/stringData") || strings.HasPrefix(name[1], "/data") && s.isNearSecret(index) {
			return true
		}
	}
	return false
}

// isUnderSecretKey reports whether the line is part of the value of a secret
// key on an earlier line, and whether it continues a text there.
func (s sourceLine) isUnderSecretKey(hasKey bool) (isUnder, inText bool) {
	indent := indentOf(s.lines[s.index])
	for i := s.index - 1; i >= 0 && !strings.HasPrefix(s.lines[i], "---") && (indent > 0 || !hasKey); i-- {
		line := s.lines[i]
		if strings.Contains(line, "PRIVATE KEY") && !hasKey {
			return strings.Contains(line, "BEGIN"), true
		}
		// A line without a key continues the last value, even if its indentation is wrong.
		if hasKey && indentOf(line) >= indent {
			i = s.outer[i] + 1
			continue
		}
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		keys := writtenKey().FindAllStringSubmatch(line, -1)
		inText = inText || startsText().MatchString(line)
		if slices.ContainsFunc(keys, func(key []string) bool { return s.isSecretKey(key[1], i) }) {
			return true, inText
		}
		if len(keys) > 0 {
			indent, hasKey = indentOf(line), true
		}
	}
	return false, false
}

func startsItem(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "- ") }

// indentOf counts a list item's dash, which can be level with its parent.
func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t-\u00a0")) }
