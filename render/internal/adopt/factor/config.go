package factor

import (
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/secret"
)

const configHeader = `package app

// What a file in tenants/ may set under "config". Each field is the chart's
// value of the same name; add a line here to let tenants set another.
//
//	a: *1 | int   has a default
//	b!: string    must be set
//	c?: string    may be set; otherwise values.yaml or the chart decides
//	...           takes further keys
#Config: `

// intOrStringSamples has samples for the keys of Kubernetes that take a number or a string.
var intOrStringSamples = map[string][]any{
	"cpu": {0.5, "500m"}, "memory": {"1Gi"}, "minAvailable": {"50%"}, "maxUnavailable": {"50%"}, "maxSurge": {"50%"}, "targetPort": {"http"},
}

func isNumber(value any) bool { return kindOf(value) == "int" || kindOf(value) == "number" }

// structOf declares the settings below a field.
func (f *factoring) structOf(parent *field) string {
	if parent.dictionary {
		f.Settings++
		return dictionaryType(parent.samples())
	}
	var lines []string
	for _, setting := range parent.fields {
		if !setting.shared {
			lines = append(lines, f.declare(setting))
		}
	}
	if parent.open || len(lines) == 0 && parent != f.root {
		lines = append(lines, "...")
	}
	if len(lines) == 1 && lines[0] == "..." {
		f.Settings++
		return "{...}"
	}
	return cueStruct(lines)
}

func (f *factoring) declare(setting *field) string {
	samples := setting.samples()
	// A new tenant may inherit what all of today's override.
	for _, value := range setting.inFolders {
		if kindOf(value) != "map" {
			samples = append(samples, value)
		}
	}
	if setting.fallback != nil && len(setting.fallback.tenants) == 0 {
		samples = append(samples, setting.fallback.value)
	}
	if setting.chartDefault != nil && !slices.ContainsFunc(samples, showsType) { // only null and [], so the chart has to tell
		samples = append(samples, setting.chartDefault)
	}
	if slices.ContainsFunc(samples, isNumber) { // such as cpu: 2, which the next tenant will want as 500m
		samples = append(samples, intOrStringSamples[setting.key()]...)
	}
	onlyMaps := !slices.ContainsFunc(samples, func(sample any) bool { return kindOf(sample) != "map" })
	anyMaps := slices.ContainsFunc(samples, func(sample any) bool { return kindOf(sample) == "map" })
	if !anyMaps {
		f.Settings++
	}
	kind := typeOf(samples, 0, func() string { return f.structOf(setting) })
	marker := "?"
	switch {
	case setting.defaultInConfig():
		marker, kind = "", "*"+setting.fallback.text+" | "+kind
	case setting.direct && onlyMaps:
		marker = ""
	case setting.direct && !anyMaps && setting.fallback == nil && !setting.namedInGroup:
		marker = "!"
	}
	var text strings.Builder
	for _, line := range f.describe(setting, marker) {
		text.WriteString("// " + line + "\n")
	}
	return text.String() + cueLabel(setting.key()) + marker + ": " + kind
}

func showsType(value any) bool {
	items, isList := value.([]any)
	return value != nil && (!isList || len(items) > 0)
}

// describe takes what the chart says of a value, and adds what applies when no
// layer sets it.
func (f *factoring) describe(setting *field, marker string) []string {
	lines := slices.Clip(f.Docs[PathKey(setting.path)])
	showable := func(value any) bool {
		return (&form{value: value, text: cueValue(value)}).isBrief() && value != nil && value != "" && kindOf(value) != "list" && !secret.IsCredential(fieldpath.Of(setting.path...), value)
	}
	switch {
	case setting.defaultInConfig():
		if own := f.CommonLayout.Comments[PathKey(setting.path)]; own != nil {
			return own
		}
	case setting.fallback != nil && setting.fallback.named:
		lines = append(lines, "The default is in "+strings.TrimPrefix(namedFile, "schema/")+".")
	case setting.fallback != nil:
		lines = append(lines, "The default is in "+strings.TrimPrefix(sharedFile, "schema/")+".")
	case marker == "?" && showable(setting.chartDefault):
		lines = append(lines, "The chart's default is "+cueValue(setting.chartDefault)+".")
	case len(lines) == 0 && len(setting.cells) > 0 && setting.inFolders == nil:
		if example := setting.values[setting.forms()[0].tenants[0]]; showable(example) && kindOf(example) != "bool" {
			lines = append(lines, "For example "+cueValue(example)+".")
		}
	}
	return lines
}
