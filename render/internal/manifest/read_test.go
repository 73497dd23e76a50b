package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetgen/fleetgen/render/internal/diag"
)

const header = "apiVersion: v1\nkind: ConfigMap\n"

var fileStart = diag.Pos{File: "a.yaml", Line: 1}

// utf16Text encodes ASCII as PowerShell's ">" does.
func utf16Text(text string) string {
	return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
}

func TestParseReadsValuesAsKubectlDoes(t *testing.T) {
	for text, want := range map[string]any{
		"x: no":                                 false,
		"x: 0440":                               int64(288),
		"x: 2024-01-02":                         "2024-01-02",
		"x: 0.5":                                0.5,
		"x: 9007199254740993":                   int64(9007199254740993),
		"x: {80: a, yes: b}":                    Map{"80": "a", "true": "b"},
		"x: |\n  a\n  ---\n  b\n---\n":          "a\n---\nb\n",
		"x: |+\n  a\n\n---\n# a comment\n":      "a\n\n",
		"x: |\r\n  a\r\n  b\r\n":                "a\nb\n",
		"a: &a {p: 1, q: 1}\nx: {<<: *a, q: 2}": Map{"p": int64(1), "q": int64(2)},
	} {
		objects, findings := Parse([]byte(header+text), fileStart)
		if len(findings) > 0 || len(objects) != 1 {
			t.Errorf("%q: got %v and %v", text, objects, findings)
		} else if diff := cmp.Diff(want, objects[0].Data["x"]); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

func TestParseFindsEveryObject(t *testing.T) {
	for stream, want := range map[string]string{
		"# only a comment\n---\n---\nnull\n---\n{}\n":                                          "",
		header + "---\n\napiVersion: v1\nkind: Pod\n":                                          "v1 ConfigMap:1, v1 Pod:4",
		"\ufeff---\n" + header:                                                                 "v1 ConfigMap:2",
		`{"apiVersion": "v1", "kind": "Pod"}` + "\n\n" + `{"apiVersion": "v1", "kind": "Job"}`: "v1 Pod:1, v1 Job:3",
		utf16Text(header + "---\n" + header):                                                   "v1 ConfigMap:1, v1 ConfigMap:4",
		header + "...\n---\n" + header + "...\n":                                               "v1 ConfigMap:1, v1 ConfigMap:5",
		`{"apiVersion": "v1", "kind": "Pod"}`:                                                  "v1 Pod:1",
		"kind: List\nitems: [{kind: List, items: [{apiVersion: v1, kind: Pod}]}, null]":        "v1 Pod:1",
		"apiVersion: apps/v1\nkind: DeploymentList\nitems: [{metadata: {name: a}}]":            "apps/v1 Deployment:1",
		"apiVersion: example.com/v1\nkind: AllowList\nspec: {}":                                "example.com/v1 AllowList:1",
		"apiVersion: v1\nkind: List\nitems:\n":                                                 "",
	} {
		objects, findings := Parse([]byte(stream), fileStart)
		var got []string
		for _, o := range objects {
			got = append(got, fmt.Sprintf("%s %s:%d", o.APIVersion(), o.Kind(), o.Origin.Line))
		}
		if strings.Join(got, ", ") != want || len(findings) > 0 {
			t.Errorf("%q: got %q and %v, want %q", stream, got, findings, want)
		}
	}
}

func TestParseReportsAndCarriesOn(t *testing.T) {
	for document, want := range map[string]string{
		"a: 1\nb: c: d\n":             "a.yaml:5: error[render]: not valid YAML: mapping values are not allowed in this context",
		"just text\n":                 "a.yaml:4: error[render]: a document is not a Kubernetes object",
		"kind: Pod\n":                 "a.yaml:4: error[render]: an object has no apiVersion",
		"apiVersion: v1\n":            "a.yaml:4: error[render]: an object has no kind",
		"kind: List\nitems: {a: b}\n": "a.yaml:4: error[render]: the items of a List must be a list",
		"? [a]\n: b\n":                "a.yaml:4: error[render]: not valid YAML: a key is null, a list or a map, as an unquoted {{ placeholder }} is",
		"a: {{ name }}\n":             "a.yaml:4: error[render]: not valid YAML: a key is null, a list or a map, as an unquoted {{ placeholder }} is",
		"~: hunter2\n":                "a.yaml:4: error[render]: not valid YAML: a key is null, a list or a map, as an unquoted {{ placeholder }} is",
		"a: .inf\n":                   "a.yaml:4: error[render]: not valid YAML: .inf and .nan are not numbers that Kubernetes takes",
	} {
		objects, findings := Parse([]byte(header+"---\n"+document+"---\n"+header), fileStart)
		if findings.Error() != want || len(objects) != 2 {
			t.Errorf("%q: got %d objects and\n%v\nwant 2 and\n%s", document, len(objects), findings, want)
		}
	}
}

func TestTheLastOfARepeatedKeyWins(t *testing.T) {
	objects, findings := Parse([]byte(header+"x: first\nx: last\n"), fileStart)
	if len(objects) != 1 || objects[0].Data["x"] != "last" {
		t.Errorf("got %v", objects)
	}
	if want := `a.yaml:4: warning[chart]: key "x" already set in map; the last value wins`; findings.Error() != want {
		t.Errorf("got %v, want %s", findings, want)
	}
}

func TestKeysThatOnlyYAMLTellsApartAreRefused(t *testing.T) {
	for fields, key := range map[string]string{
		`{80: a, "80": b}`:                   "80",
		`{0x50: a, "80": b}`:                 "80",
		`{-1: a, "-1": b}`:                   "-1",
		`{1.0: a, 1: b}`:                     "1",
		`{0.1: a, 0.10000000001: b}`:         "0.1",
		`{.inf: a, ".inf": b}`:               ".inf",
		`{yes: a, "true": b}`:                "true",
		`[[{a: {off: a, "false": b}}]]`:      "false",
		`{<<: {80: a}, "80": b}`:             "80",
		`{9: a, "9": b, 7: {6: a, "6": b}}`:  "6",
		`{80: a, "80": a}`:                   "",
		`{80: a, "080": b, "yes": c, on: d}`: "",
	} {
		want := `a.yaml:1: error[render]: two keys of one map are both read as "` + key + `", so either value could be used`
		objects, findings := Parse([]byte(header+"x: "+fields), fileStart)
		if key == "" && (len(objects) != 1 || findings != nil) || key != "" && (objects != nil || findings.Error() != want) {
			t.Errorf("%s: got %v and %v", fields, objects, findings)
		}
	}
}

func TestALineOfRenderedTextIsNotALineOfItsTemplate(t *testing.T) {
	_, findings := Parse([]byte("a: 1\nb: c: d\n"), diag.Pos{File: "template.yaml"})
	if len(findings) != 1 || findings[0].Line != 0 || !strings.HasSuffix(findings[0].Message, "(line 2 of the rendered document)") {
		t.Errorf("got %v", findings)
	}
}

func TestABrokenSecretIsNotQuoted(t *testing.T) {
	for _, value := range []string{"hunter2: x: y", "*hunter2", "!!int hunter2", "{{ hunter2 }}", "{~: hunter2}"} {
		_, findings := Parse([]byte("apiVersion: v1\nkind: Secret\nstringData:\n  password: "+value+"\n"), fileStart)
		if len(findings) != 1 || strings.Contains(findings.Error(), "hunter2") {
			t.Errorf("%s: got %v", value, findings)
		}
	}
}

func TestParseFileWantsOneObject(t *testing.T) {
	for _, text := range []string{"", header + "---\n" + header, "a: ["} {
		if _, err := ParseFile([]byte(text), "a.yaml"); err == nil || !strings.HasPrefix(err.Error(), "a.yaml:") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
