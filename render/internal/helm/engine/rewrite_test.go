package engine

import (
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart"
)

func FuzzRewrite(f *testing.F) {
	for _, seed := range []string{
		`{{ tpl "a\"" . }}`, "{{ tpl\n(a (b ')')).c . -}}", `{{ now.Year | date_in_zone now }}`, `{{define "a"}}{{(tpl .a)|keys}}{{end}}`,
		`{{ if a }}{{ else if until 1 }}{{ template "a" }}{{ end }}`, `{{ a tpl -}}`, `{{- range . -}} a {{ tpl . . | b -}}{{ end }}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		trees := ParseTemplate(text)
		rewritten := string((&Engine{defined: map[*chart.File]definitions{}}).withWatchedCalls(&chart.File{Data: []byte(text)}).Data)
		if len(ParseTemplate(rewritten)) != len(trees) || strings.Count(rewritten, "\n") != strings.Count(text, "\n") {
			t.Errorf("%q became %q", text, rewritten)
		}
	})
}
