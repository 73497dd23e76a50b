//go:build unix

package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

// The heavy chart's size. Large public charts have a library of about a hundred
// helpers, a thousand or so values, a schema of 100 to 200 kB, some tens of
// objects, and often a megabyte of CRDs.
const (
	helpers            = 100
	sections           = 40
	settingsPerSection = 25
	components         = 10 // of four objects each
	crds               = 3
	fieldsPerCRD       = 1500
)

var subcharts = []string{"api", "worker", "cache", "metrics"}

const (
	helper = `{{/* Formats the settings of one section. */}}
{{- define "common.section%d" -}}
{{- range $key, $value := .settings }}
{{- if kindIs "string" $value }}
{{ $key | snakecase | upper }}={{ if contains "{{" $value }}{{ tpl $value $.root }}{{ else }}{{ $value | trunc 63 }}{{ end }}
{{- else }}
{{ $key | snakecase | upper }}={{ toJson $value }}
{{- end }}
{{- end }}
{{- end -}}
`
	configMap = `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "shop.fullname" . }}-settings
  labels: {{- include "shop.labels" . | nindent 4 }}
data:
`
	configEntry = `  section%[1]d.env: |
    {{- include "common.section%[1]d" (dict "settings" .Values.section%[1]d "root" $) | nindent 4 }}
`
)

// componentHelpers pass every value through tpl, as the libraries of public charts do.
const componentHelpers = `{{- define "common.render" -}}
{{ tpl (kindIs "string" .value | ternary .value (toYaml .value)) .root }}
{{- end -}}
{{- define "common.name" -}}
{{ printf "%s-%s" (include "shop.fullname" .root) .component | trunc 63 | trimSuffix "-" }}
{{- end -}}
{{- define "common.selector" -}}
{{ include "shop.selectorLabels" .root }}
app.kubernetes.io/component: {{ .component }}
{{- end -}}
{{- define "common.metadata" -}}
name: {{ include "common.name" . }}
namespace: {{ .root.Release.Namespace }}
labels: {{- merge (include "common.selector" . | fromYaml) (include "shop.labels" .root | fromYaml) | toYaml | nindent 2 }}
annotations: {{- include "common.render" (dict "value" .root.Values.commonAnnotations "root" .root) | nindent 2 }}
{{- end -}}
`

// component is a template of four objects. COMPONENT and SECTION stand for its name and its values.
const component = `{{- $ctx := dict "root" $ "component" "COMPONENT" }}
{{- $config := include "common.SECTION" (dict "settings" .Values.SECTION "root" $) }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "common.metadata" $ctx | nindent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "common.metadata" $ctx | nindent 2 }}
data:
  app.env: | {{- $config | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "common.metadata" $ctx | nindent 2 }}
spec:
  selector: {{- include "common.selector" $ctx | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "common.metadata" $ctx | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "common.selector" $ctx | nindent 6 }}
  template:
    metadata:
      labels: {{- include "common.selector" $ctx | nindent 8 }}
      annotations:
        checksum/config: {{ sha256sum $config }}
    spec:
      serviceAccountName: {{ include "common.name" $ctx }}
      affinity: {{- include "common.render" (dict "value" .Values.componentAffinity "root" $) | nindent 8 }}
      containers:
        - name: COMPONENT
          image: {{ tpl .Values.componentImage $ }}
          ports:
            - {name: http, containerPort: 8080}
          {{- range $field := list "livenessProbe" "readinessProbe" "resources" "securityContext" }}
          {{ $field }}: {{- include "common.render" (dict "value" (index $.Values $field) "root" $) | nindent 12 }}
          {{- end }}
          volumeMounts:
            - {name: config, mountPath: /etc/app}
      volumes:
        - name: config
          configMap:
            name: {{ include "common.name" $ctx }}
`

const componentDefaults = `commonAnnotations:
  example.com/owner: '{{ .Release.Namespace }}'
componentImage: 'registry.example/shop:{{ .Chart.AppVersion }}'
componentAffinity: |
  podAntiAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 1
        podAffinityTerm:
          topologyKey: kubernetes.io/hostname
          labelSelector:
            matchLabels: {{- include "shop.selectorLabels" . | nindent 10 }}
`

// crd is the start of a definition, whose fields follow.
const crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kind%[1]ds.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Kind%[1]d, plural: kind%[1]ds}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
`

func (b *bench) heavyChart() ([]row, error) {
	chart := filepath.Join(b.dir, "heavy")
	if err := helmCreate(chart, "shop"); err != nil {
		return nil, err
	}
	if err := makeHeavy(chart); err != nil {
		return nil, err
	}
	result, err := b.timeChart("the heavy chart", chart, "")
	return []row{result}, err
}

// objectTemplates returns the components and the CRDs. Public charts keep CRDs in either of two folders.
func objectTemplates() map[string]string {
	files := map[string]string{}
	for i := range components {
		files[fmt.Sprintf("templates/part%d.yaml", i)] = strings.NewReplacer("COMPONENT", fmt.Sprint("part", i), "SECTION", fmt.Sprint("section", i)).Replace(component)
	}
	for i := range crds {
		var text strings.Builder
		fmt.Fprintf(&text, crd, i)
		for field := range fieldsPerCRD {
			fmt.Fprintf(&text, "            field%d:\n              type: string\n              description: %s\n", field, strings.Repeat("What this field is for. ", 6))
		}
		files[fmt.Sprintf("%s/crd%d.yaml", []string{"templates", "crds"}[i%2], i)] = text.String()
	}
	return files
}

// makeHeavy adds subcharts, a library chart, objects, many values and their schema to a starter chart.
func makeHeavy(chart string) error {
	if err := writeFiles(chart, objectTemplates()); err != nil {
		return err
	}
	var metadata, library, defaults, template strings.Builder
	metadata.WriteString("apiVersion: v2\nname: shop\nversion: 1.0.0\nappVersion: 1.0.0\ndependencies:\n  - {name: common, version: 1.0.0}\n")
	for i, name := range subcharts {
		if err := helmCreate(filepath.Join(chart, "charts", name), name); err != nil {
			return err
		}
		fmt.Fprintf(&metadata, "  - {name: %s, version: 0.1.0, condition: %[1]s.enabled}\n", name)
		fmt.Fprintf(&defaults, "%s: {enabled: %t}\n", name, i < len(subcharts)-1)
	}
	library.WriteString(componentHelpers)
	defaults.WriteString(componentDefaults)
	for i := range helpers {
		fmt.Fprintf(&library, helper, i)
	}
	var properties []string
	for section := range sections {
		text, schema := sectionOf(section)
		defaults.WriteString(text)
		properties = append(properties, schema)
		if section%4 == 0 { // most of a large chart's values are for features that are off
			fmt.Fprintf(&template, configEntry, section)
		}
	}
	if err := appendTo(filepath.Join(chart, "values.yaml"), defaults.String()); err != nil {
		return err
	}
	return writeFiles(chart, map[string]string{
		"Chart.yaml":                           metadata.String(),
		"values.schema.json":                   `{"type": "object", "properties": {` + strings.Join(properties, ",\n") + "}}\n",
		"templates/settings.yaml":              configMap + template.String(),
		"charts/common/Chart.yaml":             "apiVersion: v2\nname: common\nversion: 1.0.0\ntype: library\n",
		"charts/common/templates/_helpers.tpl": library.String(),
	})
}

// sectionOf returns a section's default values, and its part of the schema.
func sectionOf(section int) (defaults, schema string) {
	kinds := []struct{ value, rules string }{
		{"true", `"type": "boolean"`},
		{"30", `"type": "integer", "minimum": 0, "maximum": 3600`},
		{"standard", `"type": "string", "enum": ["basic", "standard", "premium"]`},
		{"[one, two]", `"type": "array", "items": {"type": "string", "pattern": "^[a-z]+$"}`},
	}
	lines := []string{fmt.Sprintf("section%d:\n  endpoint: '{{ .Release.Name }}.{{ .Release.Namespace }}.svc'", section)}
	var properties []string
	for i := range settingsPerSection - 1 {
		kind, about := kinds[i%len(kinds)], fmt.Sprintf("Setting %d of section %d, which the chart passes to the app in its environment", i, section)
		lines = append(lines, fmt.Sprintf("  # %s\n  setting%d: %s", about, i, kind.value))
		properties = append(properties, fmt.Sprintf(`"setting%d": {%s, "description": %q}`, i, kind.rules, about))
	}
	return strings.Join(lines, "\n") + "\n", fmt.Sprintf(`"section%d": {"type": "object", "properties": {%s}}`, section, strings.Join(properties, ",\n"))
}
