package secret

import (
	"regexp"
	"strings"
	"sync"

	"github.com/fleetgen/fleetgen/render/internal/memo"
)

// pattern compiles an expression on first use, so that starting the program stays cheap.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	privateKey = pattern(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.*?)(?:-----END|$)`)
	// assignment matches up to the value: "key=", "key: " or "--key ".
	assignment = pattern(`([\w.-]+)\\?["']?[ \t]*[:=][ \t]*|(--[\w-]+)[ \t]+`)
	// blockStart matches the rest of a YAML line whose value is on the lines below.
	blockStart = pattern(`^[|>][-+\d]*\s*(?:#.*\s*)?$`)
	// xmlElement matches an element that holds only text.
	xmlElement = pattern(`(?s)<([\w:.-]+)(?:\s[^<>]*)?>(?:\s*<!\[CDATA\[(.*?)\]\]>\s*|([^<]*))</`)
	// placeholder matches what a program fills in later.
	placeholder = pattern(`^(?:\$[({].*|\$[A-Z_]+|\{\{.*|%[sv]|<[\w -]+>|\(hidden\).*)$`)
	// filePath matches where a secret is kept, which is no secret.
	filePath = pattern(`^(?:\.\.?/|_files/)[\w./-]+$|^(?:/[a-z][a-z0-9._-]*){2,}$`)
	// ordinary matches a value that is also a word or a number of everyday text.
	ordinary = pattern(`^(?:[A-Z]?[a-z]{1,12}|[A-Z]{1,12}|[0-9.]{1,5})$`)
)

// InText returns the credentials inside a text such as a URL, a command line or
// a config file.
func InText(text string) (found []string) {
	for _, c := range inText(text) {
		found = append(found, c.text)
	}
	return found
}

// embedded is a credential inside a text.
type embedded struct {
	keyed
	isDoubtful bool // enough to hide it, and not enough to warn of it
}

// Most texts of one tenant are the same for every other.
var searchedTexts = memo.Map[string, []embedded]{Capacity: 8 << 20, Size: func(text string, _ []embedded) int { return len(text) + 128 }}

func inText(text string) []embedded {
	if !strings.ContainsAny(text, ":= <") { // each form of a credential has one
		return nil
	}
	return searchedTexts.Get(text, func() []embedded { return searchText(text) })
}

func searchText(text string) (found []embedded) {
	add := func(key, value string, isDoubtful bool) {
		if value = strings.TrimSpace(value); isLiteral(value) {
			found = append(found, embedded{keyed{key: key, text: value}, isDoubtful})
		}
	}
	for _, credential := range inConnectionStrings(text) {
		add("", credential, false)
	}
	if strings.Contains(text, "</") && mayHoldKey(text) {
		for _, match := range xmlElement().FindAllStringSubmatch(text, -1) {
			if IsKey(match[1]) {
				add(match[1], match[2]+match[3], false)
			}
		}
	}
	if strings.Contains(text, "PRIVATE KEY") {
		for _, match := range privateKey().FindAllStringSubmatch(text, -1) {
			add("", match[1], !longWord().MatchString(match[1]))
		}
	}
	below := text
	for line := range strings.Lines(text) {
		below = below[len(line):]
		if !mayHoldKey(line) {
			continue
		}
		for _, at := range assignment().FindAllStringSubmatchIndex(line, -1) {
			keyStart, keyEnd := max(at[2], at[4]), max(at[3], at[5])
			key, separator, rest := line[keyStart:keyEnd], line[keyEnd:at[1]], line[at[1]:]
			// As in the image shop/token-test:1.
			isTag := strings.HasSuffix(line[:keyStart], "/") && isAlphanumeric(line, keyStart-2) && separator == ":"
			switch {
			case isTag || !IsKey(key) || strings.HasPrefix(rest, "--") || strings.HasPrefix(rest, "//"):
			case blockStart().MatchString(rest):
				add(key, indentedBlock(below, indentOf(line)), false)
			default:
				startsLine := at[4] < 0 && strings.TrimSpace(line[:keyStart]) == "" && !strings.HasPrefix(line[keyStart:], "-")
				value := assignedValue(rest, startsLine)
				add(key, value, isDoubtfulAssignment(line[:keyStart], key, separator, rest, value))
			}
		}
	}
	return found
}

// indentedBlock returns the lines at the start of a text that are indented more than their key.
func indentedBlock(text string, keyIndent int) string {
	end := 0
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" && len(line)-len(strings.TrimLeft(line, " \t")) <= keyIndent {
			break
		}
		end += len(line)
	}
	return text[:end]
}

// mayHoldKey spares most lines the regular expression. Each word that IsKey
// looks for has one of these parts.
func mayHoldKey(line string) bool {
	line = strings.ToLower(line)
	for _, part := range []string{"pass", "pw", "secret", "token", "cred", "key", "dsn", "connection", "authorization"} {
		if strings.Contains(line, part) {
			return true
		}
	}
	return false
}

// assignedValue returns the value at the start of a text. In a config file, where
// the key starts the line, a value without quotes can hold spaces.
func assignedValue(text string, toEndOfLine bool) string {
	text = strings.TrimPrefix(text, `\`)
	switch {
	case text == "" || strings.ContainsAny(text[:1], "{[|>"):
		return ""
	case text[0] == '"' || text[0] == '\'':
		value, _, _ := strings.Cut(text[1:], text[:1])
		return strings.TrimSuffix(value, `\`)
	case toEndOfLine:
		return text
	}
	if end := strings.IndexAny(text, " \t\r\n\"',;&}"); end >= 0 {
		return text[:end]
	}
	return text
}

// isLiteral is false for what cannot be a secret: nothing, a switch, a placeholder or a path.
func isLiteral(value string) bool {
	return value != "" && value != "true" && value != "false" && value != "null" && !placeholder().MatchString(value) && !filePath().MatchString(value)
}
