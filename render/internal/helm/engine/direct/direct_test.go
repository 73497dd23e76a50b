package direct

import (
	"strings"
	"testing"
	"text/template"
	"text/template/parse"
)

// Package engine compares many more templates with Helm's engine.

var data = map[string]any{"list": []any{"a", nil}, "map": map[string]any{"b": 2.5, "a": true}, "null": nil}

func execute(t *testing.T, text string) (got string, ok bool, original *template.Template) {
	t.Helper()
	original, err := template.New("top").Option("missingkey=zero").Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	state := &State{Templates: map[string]*Template{}, MaxOutput: 100}
	for _, one := range original.Templates() {
		state.Templates[one.Name()] = New(one.Tree, func(*parse.IdentifierNode) Function { return nil })
	}
	ok = Try(func() { got = state.Execute(state.Templates["top"], data) })
	return got, ok, original
}

func TestPrintsWhatTextTemplatePrints(t *testing.T) {
	for _, text := range []string{
		`{{ range $k, $v := .map }}{{ $k }}={{ $v }} {{ end }}{{ range .list }}{{ . }}{{ end }}`,
		`{{ .missing }} {{ (.missing).below }} {{ or .null (index .list 0) .null.never }}`,
		`{{ define "h" }}{{ $ | printf "%q" }}{{ end }}{{ template "h" slice "abc" 1 }} {{ le 1 (len .list) }}`,
	} {
		got, ok, original := execute(t, text)
		var want strings.Builder
		if err := original.Execute(&want, data); err != nil || !ok || got != want.String() {
			t.Errorf("%s: got %q (%t), want %q (%v)", text, got, ok, &want, err)
		}
	}
}

func TestGivesUp(t *testing.T) {
	for _, text := range []string{
		`{{ .null.below }}`, `{{ range .list }}{{ .below }}{{ end }}`, `{{ index .list 2 }}`, `{{ eq 1 "a" }}`, `{{ template "missing" }}`,
		`{{ template "top" }}`, `{{ range .list }}{{ printf "%200s" "too much" }}{{ end }}`,
	} {
		if got, ok, _ := execute(t, text); ok {
			t.Errorf("%s printed %q", text, got)
		}
	}
}
