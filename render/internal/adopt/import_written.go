package adopt

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/secret"
)

// entry is a key and its value as a file has them, or a list's item.
type entry struct {
	// path has "[]" for a list's item.
	path       []string
	at         fieldpath.Path
	key, value *yaml.Node
	// name says what the value is: its key, or the name beside it, as in env.
	name     string
	repeated bool
}

func (e entry) field() string { return strings.ReplaceAll(strings.Join(e.path, "."), ".[]", "[]") }

// entriesOf lists a file's entries in order, without following aliases.
func entriesOf(text []byte) (entries []entry) {
	var visit func(path []string, at fieldpath.Path, node *yaml.Node)
	visit = func(path []string, at fieldpath.Path, node *yaml.Node) {
		if node.Kind == yaml.SequenceNode {
			for i, item := range node.Content {
				entries = append(entries, entry{path: append(slices.Clip(path), "[]"), at: at.Index(i), key: item, value: item})
				visit(entries[len(entries)-1].path, at.Index(i), item)
			}
			return
		}
		seen := map[string]*yaml.Node{}
		for pair := range slices.Chunk(node.Content, 2) {
			e := entry{path: append(slices.Clip(path), pair[0].Value), at: at.Key(pair[0].Value), key: pair[0], value: pair[1], name: pair[0].Value}
			if e.repeated = seen[e.name] != nil && e.name != "<<"; e.name == "value" && seen["name"] != nil {
				e.name = seen["name"].Value
			}
			seen[pair[0].Value], entries = pair[1], append(entries, e)
			visit(e.path, e.at, e.value)
		}
	}
	var document yaml.Node
	if yaml.Unmarshal(text, &document) == nil && len(document.Content) > 0 {
		visit(nil, nil, document.Content[0])
	}
	return entries
}

var (
	oldBoolean = regexp.MustCompile(`^(?i:y|n|no)$`)
	// A version, an octal number or a long identifier.
	fragileNumber = regexp.MustCompile(`^(\d+\.\d*0|0\d+|\d{16,}|\d+[eE]\d+)$`)
)

// misreadValues points out where Helm reads something other than what the file
// seems to say. The fleet keeps Helm's reading, which is what runs today.
func (f *valuesFile) misreadValues(text []byte) (findings diag.List) {
	warn := func(node *yaml.Node, hint, format string, args ...any) {
		d := diag.New(diag.Input, diag.Pos{File: f.name, Line: node.Line, Column: node.Column}, format, args...).WithHint("%s", hint)
		d.Severity, d.AnyPlace = diag.Warning, true // values files are often copies of each other
		findings = append(findings, d)
	}
	for _, e := range f.written {
		written := e.value.Value
		if e.repeated {
			warn(e.key, "the fleet has only the last too", "%s is set twice, and Helm takes the last", e.field())
		}
		if strings.HasPrefix(e.key.Value, "\u00a0") {
			warn(e.key, "indent with plain spaces, and import again", "a non-breaking space indents this line, so Helm takes it for a part of the key")
		}
		// "no" is nearly always meant as false. "NO" is Norway.
		if e.value.Kind != yaml.ScalarNode || e.value.Style != 0 || written == "no" || e.mayBeSecret() ||
			!oldBoolean.MatchString(written) && !fragileNumber.MatchString(written) {
			continue
		}
		values, _ := chartutil.ReadValues([]byte("v: " + written))
		if read, _ := json.Marshal(values["v"]); string(read) != written && string(read) != strconv.Quote(written) {
			warn(e.value, "the fleet has "+string(read)+" too; if text was meant, set it to "+strconv.Quote(written)+" there",
				"Helm reads %s: %s as %s", e.field(), written, read)
		}
	}
	if second := secondDocument(text); second != nil {
		warn(second, "the fleet leaves it out too; if it was meant to count, remove the --- line and import again",
			"Helm ignores this YAML document, as it is not the file's first")
	}
	return findings
}

func secondDocument(text []byte) *yaml.Node {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for i := 0; ; i++ {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return nil
		}
		if i > 0 && len(document.Content) > 0 && len(document.Content[0].Content) > 0 {
			return document.Content[0]
		}
	}
}

func (e entry) mayBeSecret() bool { return secret.IsPath(e.at) || secret.IsKey(e.name) }
