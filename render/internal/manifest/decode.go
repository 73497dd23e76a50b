package manifest

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/fleetgen/fleetgen/render/internal/diag"
)

// InvalidYAML is the reason of a document that does not parse.
const InvalidYAML diag.Reason = "not valid YAML: %s"

// decode reads one YAML document that starts at pos.
func decode(text []byte, pos diag.Pos) (any, diag.List) {
	diagnose := func(code diag.Code, format string, err error) diag.Diagnostic {
		at, problem := locate(err, pos)
		return diag.New(code, at, format, problem)
	}
	var findings diag.List
	data, strictErr := yaml.YAMLToJSONStrict(text)
	if strictErr != nil {
		var err error
		if data, err = yaml.YAMLToJSON(text); err != nil {
			if strings.Contains(err.Error(), "excessive aliasing") {
				return nil, diag.List{diagnose(diag.Limit, "the YAML %s", err).WithHint("write the repeated parts out")}
			}
			return nil, diag.List{diagnose(diag.Render, string(InvalidYAML), err)}
		}
		// Strict decoding also objects to overriding a merged key, which is legal.
		if !bytes.Contains(text, []byte("<<:")) {
			findings = append(findings, diagnose(diag.Chart, "%s; the last value wins", strictErr).WithHint("remove one of the two"))
		}
	}
	value, err := FromJSON(data)
	if err != nil {
		return nil, diag.List{diagnose(diag.Render, string(InvalidYAML), err)}
	}
	if err := CheckKeys(text, value); err != nil {
		return nil, diag.List{diag.New(diag.Render, pos, "%v", err).WithHint(AmbiguousKeyHint)}
	}
	return value, findings
}

// decodeStrictly reads a document about which Parse would have nothing to report.
func decodeStrictly(text []byte) (any, error) {
	data, err := yaml.YAMLToJSONStrict(text)
	if err != nil {
		return nil, err
	}
	value, err := FromJSON(data)
	if err != nil {
		return nil, err
	}
	return value, CheckKeys(text, value)
}

// rewordings replace the parser's messages that hold Go types, or a value that may be secret.
var rewordings = []struct{ prefix, problem string }{
	{"invalid map key", oddKey},
	{"unsupported map key", oddKey},
	{"json: unsupported value", ".inf and .nan are not numbers that Kubernetes takes"},
	{"unknown anchor", "a value starts with * but names no anchor, so it needs quotes"},
	{"cannot decode", "a value is not of the type that its !! tag names"},
}

const oddKey = "a key is null, a list or a map, as an unquoted {{ placeholder }} is"

var yamlErrorLine = regexp.MustCompile(`line (\d+): ([^\n]*)`)

// locate moves the line that a YAML error names from its text into a position.
func locate(err error, pos diag.Pos) (diag.Pos, string) {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	for _, r := range rewordings {
		if strings.HasPrefix(problem, r.prefix) {
			return pos, r.problem
		}
	}
	match := yamlErrorLine.FindStringSubmatch(problem)
	if match == nil {
		return pos, problem
	}
	line, _ := strconv.Atoi(match[1])
	if pos.Line == 0 {
		return pos, match[2] + " (line " + match[1] + " of the rendered document)"
	}
	pos.Line += line - 1
	return pos, match[2]
}
