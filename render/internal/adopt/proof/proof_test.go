package proof

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/kube"
)

const template = `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data:
  size: "{{ .Values.size }}"
  {{- if .Values.random }}
  a: x{{ randAlpha 20 }}
  b: x{{ randAlpha 20 }}
  {{- end }}
{{- if .Values.more }}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: more}}
{{- end }}
`

// Each fleet here is wrong in a way that an import could be.
func TestProofCanFail(t *testing.T) {
	for _, c := range []struct {
		name, values, layer string
		want                []string
	}{
		{"the same", "size: 2", "config: {size: 2}", nil},
		{"another value", "size: 2", "config: {size: 3}", []string{"ConfigMap shop data.size"}},
		{"a lost null", "size: null", "", []string{"ConfigMap shop data.size"}},
		{"YAML 1.2", "size: no", `config: {size: "no"}`, []string{"ConfigMap shop data.size"}},
		{"a missing object", "more: true", "", []string{"ServiceAccount more"}},
		{"a further object", "", "config: {more: true}", []string{"ServiceAccount more"}},
		{"another namespace", "", "namespace: other", []string{"ConfigMap shop metadata.namespace"}},
		{"only chance", "random: true", "config: {random: true}", nil},
		{"a value beside chance", "random: true", "config: {random: true, size: 3}", []string{"ConfigMap shop data.size"}},
		{"no output", "", "config: []", []string{"failed"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := []*chart.File{
				{Name: "Chart.yaml", Data: []byte("{apiVersion: v2, name: shop, version: 1.0.0}")},
				{Name: "values.yaml", Data: []byte("size: 1")},
				{Name: "templates/a.yaml", Data: []byte(template)},
			}
			fleet := fstest.MapFS{
				"schema/app.cue": {Data: []byte(`package app
					fleet: {name: "shop", kubeVersion: "1.34"}
					#Config: {...}
					app: helm: shop: {chart: "chart", values: config}`)},
				"tenants/acme.yaml": {Data: []byte(c.layer)},
			}
			for _, file := range files {
				fleet["schema/chart/"+file.Name] = &fstest.MapFile{Data: file.Data}
			}
			result, err := compile.Compile(t.Context(), fleet, compile.Options{})
			if err != nil {
				t.Fatal(err)
			}
			values := filepath.Join(t.TempDir(), "acme.yaml")
			if err := os.WriteFile(values, []byte(c.values), 0o600); err != nil {
				t.Fatal(err)
			}
			original := Original{Chart: files, Releases: []Release{{KubeVersion: kube.Version{Minor: 34}, Tenant: "acme", Name: "shop", Namespace: "acme", ValueFiles: []string{values}}}}
			verdicts, err := original.Check(t.Context(), result)
			if err != nil || verdicts[0].HelmError != nil {
				t.Fatal(err, verdicts)
			}
			var got []string
			if verdicts[0].Failed {
				got = append(got, "failed")
			}
			for _, d := range verdicts[0].Differences {
				got = append(got, strings.TrimSpace(d.ID.String()+" "+d.Field.String()))
			}
			if !slices.Equal(got, c.want) || verdicts[0].Same() != (c.want == nil) {
				t.Errorf("the differences are %q, want %q", got, c.want)
			}
		})
	}
}
