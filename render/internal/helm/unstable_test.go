package helm

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/fleetgen/fleetgen/render/internal/diag"
)

func TestUnstableOutputIsFoundOnEveryRun(t *testing.T) {
	for pipeline, function := range map[string]string{
		`randAlphaNum 1`: "randAlphaNum", `randAlpha 1 | upper`: "randAlpha", `randAscii 9`: "randAscii", `randNumeric 1`: "randNumeric",
		`randBytes 1`: "randBytes", `randInt 0 2`: "randInt", `uuidv4 | trunc 1`: "uuidv4", `shuffle "aba"`: "shuffle",
		`now | date "2006"`: "now", `now.Weekday`: "now", `date "2006" "not a date"`: "date", `ago 0`: "ago", `toDate "2006" "2020" | durationRound`: "durationRound",
		`encryptAES "key" "text"`: "encryptAES", `genPrivateKey "ed25519" | sha256sum`: "genPrivateKey",
		`keys (dict "a" 1 "b" 2)`: "keys", `index (keys (dict "a" 1 "b" 2 "c" 3)) 1`: "keys", `values (dict "a" 1 "b" 2)`: "values",
		`tpl .Values.text .`: "randAlpha",
	} {
		charts := printing(pipeline).charts()
		for range 20 {
			_, findings := charts.Render(releaseWith(t, `text: "{{ randAlpha 5 }}"`))
			wantFindings(t, findings, "unstable-output templates/a.yaml:5: data.out differs from one run to the next, as it comes from "+function)
		}
	}
}

func TestWaivedOutputIsRandom(t *testing.T) {
	for pipeline, form := range map[string]string{
		`randAlphaNum 40`:     `^[a-z0-9]*[A-Z][a-zA-Z0-9]*$`,
		`htpasswd "me" "pwd"`: `^me:\$2a\$10\$.*[A-Z]`,
		`(genSignedCertWithKey "a" nil (list "b") 1 (genCAWithKey "ca" 1 (genPrivateKey "ecdsa")) (genPrivateKey "ecdsa")).Cert`: `^-----BEGIN CERTIFICATE-----\nMII`,
	} {
		charts := printing(pipeline).charts()
		first, findings := charts.Render(releaseWith(t))
		second, _ := charts.Render(releaseWith(t))
		if len(findings) != 1 || findings[0].Code != diag.UnstableOutput || findings[0].Kind != "ConfigMap" || findings[0].Name != "a" {
			t.Fatalf("%s: %v", pipeline, findings)
		}
		if out(first) == out(second) || !regexp.MustCompile(form).MatchString(out(first)) {
			t.Errorf("%s gave %q, then %q", pipeline, out(first), out(second))
		}
	}
}

func TestUnusedResultsAreStable(t *testing.T) {
	for i, f := range []files{
		printing(`"given" | default (randAlphaNum 8)`),
		printing(`and false now`),
		printing(`sortAlpha (keys (dict "a" 1 "b" 2))`),
		printing(`eq (randAlphaNum 20) (randAlphaNum 20)`),
		{"templates/a.yaml": "# made {{ now }}\n" + configMap("a", "a: b")},
		{"templates/a.yaml": `{{ $unused := genSelfSignedCertWithKey "a" nil nil 1 (genPrivateKey "ecdsa") }}` + configMap("a", "a: b")},
		{"templates/NOTES.txt": `{{ now }}{{ required "x" 1 }}`},
		{"templates/a.yaml": hook("a", "pre-delete", "{{ uuidv4 }}") + "---\n" + configMap("b", "a: b")},
		{"templates/a.yaml": hook("a", "test", `{{ required "x" uuidv4 }}`)},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) { mustRender(t, f.charts(), releaseWith(t)) })
	}
}

func TestUnstableOutputNamesTheTemplateThatWritesIt(t *testing.T) {
	_, findings := files{
		"templates/z.yaml":       `{{ $_ := set .Values "shared" (randAlpha 9) }}`,
		"templates/_helpers.tpl": "\n{{ define \"id\" }}{{ uuidv4 }}{{ end }}",
		"templates/a.yaml":       configMap("a", "out: {{ .Values.shared }}"),
		"templates/b.yaml":       configMap("b", "out: same") + "---\n" + configMap(`x{{ include "id" . }}`, "out: same"),
		"templates/c.yaml":       "{{ if randInt 0 2 }}" + configMap("c", "out: same") + "{{ end }}",
	}.charts().Render(releaseWith(t))
	const differs = " differs from one run to the next, as it comes from "
	wantFindings(t, findings,
		"unstable-output templates/c.yaml:1: the template's output"+differs+"randInt",
		"unstable-output templates/b.yaml: metadata.name"+differs+"uuidv4 | uuidv4 is called at schema/chart/templates/_helpers.tpl:2",
		"unstable-output templates/a.yaml: data.out"+differs+"randAlpha | randAlpha is called at schema/chart/templates/z.yaml:1")
}

func TestDroppedHooksAreNotUnstable(t *testing.T) {
	charts, r := files{"templates/a.yaml": hook("a", "pre-install", "x{{ uuidv4 }}")}.charts(), releaseWith(t)
	if _, findings := charts.Render(r); !findings.HasErrors() {
		t.Error("a hook that is kept passed")
	}
	r.DropHooks = true
	mustRender(t, charts, r)
}

func TestADeleteHookIsUnstableUnderHelm(t *testing.T) {
	r := releaseWith(t)
	r.ByHelm = true
	_, findings := files{"templates/a.yaml": hook("a", "pre-delete", "x{{ uuidv4 }}")}.charts().Render(r)
	wantFindings(t, findings, "unstable-output templates/a.yaml:8: data.out differs from one run to the next, as it comes from uuidv4")
}

func TestAFixedEventIsReportedOnlyWhereItMatters(t *testing.T) {
	const fixed = ", which is fixed: every deployment gets what the chart writes for an install"
	helper := files{"templates/_h.tpl": `{{ define "h" }}{{ .Release.IsInstall }}{{ end }}`}
	for _, c := range []struct {
		chart files
		want  []string
	}{
		{printing(`.Release.IsUpgrade`), []string{"hook templates/a.yaml:5: the output depends on .Release.IsUpgrade" + fixed}},
		{printing(`.Release.Revision`), []string{"hook templates/a.yaml:5: the output depends on .Release.Revision" + fixed}},
		{printing(`and .Release.IsUpgrade (fail "no")`), []string{"hook templates/a.yaml:5: the output depends on .Release.IsUpgrade" + fixed}},
		{printing(`include "h" .`).with(helper), []string{"hook templates/a.yaml: the output depends on .Release.IsInstall" + fixed}},
		{printing(`1`).with(helper).with(files{"templates/NOTES.txt": "{{ .Release.IsUpgrade }}"}), nil},
	} {
		r := releaseWith(t)
		mustRender(t, c.chart.charts(), r)
		r.ByHelm = true
		_, findings := c.chart.charts().Render(r)
		wantFindings(t, findings, c.want...)
	}
}

// Helm executes b.yaml first. A probe skips a.yaml unless b.yaml can pass its result on.
func TestRandomResultsAreFollowedThroughMaps(t *testing.T) {
	for first, isPassedOn := range map[string]bool{
		`set .Values.kept.inner "v" (randAlpha 9)`:                                        true,
		`merge .Values.kept (dict "inner" (dict "v" (randAlpha 9)))`:                      true,
		`merge (dict "a" .Values.kept.inner) (dict "a" (dict "v" (randAlpha 9)))`:         true,
		`merge (dict) .Values.kept (dict "inner" (dict "v" (randAlpha 9)))`:               true,
		`set (merge (dict) .Values.kept).inner "v" (randAlpha 9)`:                         true,
		`set .Values.kept "inner" $made }}{{ $_ := set $made "v" (randAlpha 9)`:           true,
		`and (eq (randInt 0 1000000) 0) (set .Values.kept.inner "v" "only in one probe")`: true,
		`set $made "v" (randAlpha 9)`:                                                     false,
		`merge (deepCopy .Values.kept) (dict "inner" (dict "v" (randAlpha 9)))`:           false,
	} {
		f := files{"templates/b.yaml": "{{ $made := dict }}{{ $_ := " + first + " }}", "templates/a.yaml": configMap("a", `out: "{{ .Values.kept.inner.v }}"`)}
		_, findings := f.charts().Render(releaseWith(t, "kept: {inner: {other: 1}}"))
		if isFound := len(findings) == 1 && findings[0].Code == diag.UnstableOutput; isFound != isPassedOn || len(findings) > 1 {
			t.Errorf("%s: %v", first, findings)
		}
	}
}
