package engine

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// renderDirectly returns nil if package direct gives up.
func renderDirectly(t testing.TB, e *Engine, values string) map[string]string {
	t.Helper()
	asked := request(t, values)
	v := e.variantFor(asked.Values)
	r := v.prepare(asked)
	if !v.executeDirectly(r) {
		return nil
	}
	texts := map[string]string{}
	for _, output := range r.outputs {
		texts[output.Name] = output.Text
	}
	return texts
}

const mixedValues = `{"n": 3, s: ab, e: "", b: true, z: null, l: [1, null, {s: x}], m: {s: c, z: null, m: {}}, t: "{{ .Values.s }}{{ .Values.u }}"}`

func TestCommonTemplatesNeedNoHelm(t *testing.T) {
	for _, text := range []string{
		`{{ range $i, $v := .Values.l }}{{ if not $v }}{{ continue }}{{ end }}{{ $i }}{{ $v }}{{ if $i }}{{ break }}{{ end }}{{ else }}none{{ end }}`,
		`{{ $x := 1 }}{{ range $k, $v := .Values.m }}{{ $x = $k }}{{ $x := $v }}{{ $_ := set $.Values.m "z" 1 }}{{ $x }}{{ end }}{{ $x }}`,
		`{{ with $x := .Values.e }}a{{ else with .Values.m }}{{ $x }}{{ .s }}{{ (.u).v }}{{ end }}`,
		`{{ .Capabilities.KubeVersion }} {{ .Capabilities.KubeVersion.GitVersion }} {{ "v1" | .Capabilities.APIVersions.Has }} {{ toString .Capabilities.KubeVersion }}`,
		`{{ range $name, $_ := .Files.Glob "*.txt" }}{{ $.Files.Get $name }}{{ end }}{{ (.Files.Glob "*.txt").AsConfig }}{{ .Chart.Name }}{{ .Chart.Annotations.u }}`,
		`{{ tpl .Values.t . }}{{ tpl "" . }}{{ tpl " <no value>" . }}{{ tpl "{{/* */}} " . }}{{ tpl "{{ include \"h\" . }}" . | len }}`,
		`{{ template "h" . }}{{ include "h" .Values.u | len }}{{ include "replaced" . }}{{ include "kept" . }}`,
		`{{ $c := deepCopy $ }}{{ $_ := set $c.Values.m "s" 1 }}{{ .Values.m.s }}{{ toJson $c.Values }}{{ $c.Files.Get "a.txt" }}{{ typeOf $c }}{{ typeOf $c.Values }}{{ $c.Chart.Name }}`,
		`{{ fromJson "{\"a\": 1}" }}{{ fromJson "[" }}{{ fromJsonArray "[1]" }}{{ fromJsonArray "{}" }}{{ fromYamlArray "- a" }}{{ (fromYaml "a: 1").a | typeOf }}`,
		`{{ toToml .Values.m }}{{ fromToml "a = 1" }}{{ fromToml "=" }}{{ toYamlPretty .Values.l }}{{ toYamlPretty .Values.u }}`,
		`{{ $x := 0 }}{{ range $x, $x = .Values.l }}{{ $x }}{{ end }}{{ range $_, $_ := .Values.m }}{{ $_ }}{{ end }}{{ range $v := .Values.u }}{{ else }}{{ $v }}{{ end }}`,
		`{{ $x := 1 }}{{ if .Values.e }}{{ $x := 2 }}{{ else }}{{ $x }}{{ end }}{{ range until 2 }}{{ $x }}{{ $x := add $x 1 }}{{ $x }}{{ end }}{{ $ = 5 }}{{ $ }}`,
		`{{ 1e3 }} {{ 1e21 }} {{ 010 }} {{ typeOf 0x1e }} {{ typeOf 0x1p4 }} {{ 'a' }} {{ 1_0 }} {{ -0.0 }} {{ 1. }} {{ mulf 1000000 .Values.n }} {{ printf "%d %v" .Values.n .Values.u }}`,
		`{{ and .Values.e (fail "x") }}{{ or 1 (set .Values "s" 2) }}{{ .Values.s }}{{ set .Values "s" 3 | or 1 }}{{ .Values.s }}{{ 0 | and 1 }}`,
		`{{ fromYaml "a: b-1" }}{{ fromYaml "c: 1e3" }}{{ fromYaml "a: b\na: c" }}{{ fromYaml "a b" }}{{ fromYaml "# a" | toJson }}{{ fromYaml "null" | toJson }}`,
		`{{ $l := splitList "," "c,b,a" }}{{ $x := index $l 0 }}{{ $y := index $l (add 1 1) }}{{ $z := first $l }}{{ $_ := sortAlpha $l }}{{ $x }}{{ upper $y }}{{ $z }}`,
		`{{ $l := splitList "," "c,b,a" }}{{ range $l }}{{ . }}{{ $_ := sortAlpha $l }}{{ . }}{{ end }}{{ eq (deepCopy .Capabilities) .Capabilities }}`,
		`{{ regexMatch "^a" "ab" }}{{ regexFind "b+" "abb" }}{{ regexReplaceAll "(a)" "ab" "${1}x" }}{{ semverCompare ">=1.2-0" "1.3.0" }}{{ (semver "1.2.3").Minor }}{{ typeOf 1e3 }}`,
	} {
		f := files{
			"templates/a.yaml": text, "a.txt": "text",
			"templates/_a.tpl": `{{ define "replaced" }}a{{ end }}{{ define "kept" }} {{ end }}{{ define "h" }}{{ .Template }}{{ end }}`,
			"templates/_b.tpl": `{{ define "replaced" }}b{{ end }}{{ define "kept" }}b{{ end }}`,
		}
		want, err := plainRender(t, f.load(t), mixedValues)
		must(t, err)
		if diff := cmp.Diff(want, renderDirectly(t, New(f.load(t)), mixedValues)); diff != "" {
			t.Errorf("%s\n-Helm +ours\n%s", text, diff)
		}
	}
}

func TestMergingScopesChangesNoOtherRun(t *testing.T) {
	f := files{
		"templates/a.yaml":      `{{ .Files.Get "sub.txt" }}{{ $_ := mergeOverwrite (deepCopy $) (pick .Subcharts.sub "Files") }}{{ .Files.Get "sub.txt" }}`,
		"templates/0.yaml":      `{{ $_ := mergeOverwrite $ (pick .Subcharts.sub "Files") }}`,
		"charts/sub/Chart.yaml": chartYAML("sub"), "charts/sub/sub.txt": "sub", "own.txt": "own",
	}
	e := New(f.load(t))
	wantSameAsHelm(t, f, e, "{run: 1}")
	wantSameAsHelm(t, f, e, "{run: 2}")
}

func TestSortingADependencysTagsChangesNoOtherRun(t *testing.T) {
	f := files{
		"Chart.yaml":            chartYAML("app") + "dependencies: [{name: sub, version: 1.x, tags: [z, a]}]\n",
		"templates/a.yaml":      `{{ range .Chart.Dependencies }}{{ .Tags }}{{ sortAlpha .Tags }}{{ end }}`,
		"charts/sub/Chart.yaml": chartYAML("sub"),
	}
	e := New(f.load(t))
	wantSameAsHelm(t, f, e, "{run: 1}")
	wantSameAsHelm(t, f, e, "{run: 2}")
}

func TestRareTemplatesAreLeftToHelm(t *testing.T) {
	for _, pipeline := range []string{`tpl "{{ define \"x\" }}1{{ end }}{{ include \"x\" . }}" .`, `"" }}{{ range 2 }}a{{ end`} {
		// The run starts over, with values that the first attempt has not changed.
		f := printing(`set .Values "n" (add1 .Values.n) | len }}{{ .Values.n }}{{ ` + pipeline)
		if renderDirectly(t, New(f.load(t)), mixedValues) != nil {
			t.Errorf("%s was executed directly", pipeline)
		}
		wantSameAsHelm(t, f, New(f.load(t)), mixedValues)
	}
}

// Whatever package direct does not give up on, Helm must accept and print alike.
func TestRandomTemplatesAgreeWithHelm(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words string) string {
		all := strings.Fields(words)
		return all[random.IntN(len(all))]
	}
	var pipeline func(depth int) string
	operand := func(depth int) string {
		if depth > 0 && random.IntN(4) == 0 {
			return "(" + pipeline(depth-1) + ")" + strings.Trim(pick("- - .s .z.s"), "-")
		}
		return pick(`. .s .z .m $v $v.s $v.u $.Values.n $.Values.s $.Values.e $.Values.b $.Values.z $.Values.u $.Values.u.v $.Values.l $.Values.m $.Values.t
			$.Capabilities.KubeVersion $.Chart.Keywords $.Capabilities.KubeVersion.Major "s" "" 0 1 2.5 true false nil list dict`)
	}
	pipeline = func(depth int) string {
		if random.IntN(3) == 0 {
			return operand(depth)
		}
		text := pick(`and or not eq ne lt gt le len index index slice print printf default empty ternary coalesce quote toString kindOf typeOf kindIs
			hasKey get dict list first append deepCopy omit toYaml toJson tpl required upper contains trunc int add`)
		for range 1 + random.IntN(2) {
			text += " " + operand(depth) //nolint:modernize // a few short pieces
		}
		if depth > 0 && random.IntN(4) == 0 {
			return pipeline(depth-1) + " | " + text
		}
		return text
	}
	compared := 0
	const tries = 3000
	for range tries {
		head := []string{"if", "with", "range", "with $v =", "range $v :=", "range $k, $v ="}[random.IntN(6)]
		text := "{{ $k := 0 }}{{ $v := .Values.m }}{{ with .Values }}{{ " + head + " " + operand(1) + " }}{{ " + pipeline(2) + " }}{{ else }}else{{ end }}{{ $v }}{{ end }}"
		f := files{"templates/a.yaml": text}
		got := renderDirectly(t, New(f.load(t)), mixedValues)
		if got == nil {
			continue
		}
		compared++
		if want, err := plainRender(t, f.load(t), mixedValues); err != nil || !cmp.Equal(want, got) {
			t.Errorf("%s\nHelm: %q, %v\nours: %q", text, want, err, got)
		}
	}
	if compared < tries/5 {
		t.Errorf("only %d of %d templates were compared", compared, tries)
	}
}
