package helm

import "testing"

func TestASyntaxErrorInAValuesFileNamesItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"a:\n\tb: 1\n":              "YAML is indented with spaces",
		"```yaml\n# a\na: 1\n```\n": "remove the Markdown code fence",
	} {
		release := releaseWith(t)
		release.ValueFiles = []string{release.Chart + "/production.yaml"}
		_, findings := printing("1").with(files{"production.yaml": text}).charts().Render(release)
		if len(findings) != 1 || findings[0].Hint != want {
			t.Errorf("%q: got %+v, want the hint %q", text, findings, want)
		}
	}
}

func TestKeysThatHelmReadsAtRandomAreRefused(t *testing.T) {
	const ports = `{80: a, "80": b}`
	const problem = `two keys of one map are both read as "80", so either value could be used`
	for want, chart := range map[string]files{
		"input values.yaml: ":                                        printing("1").with(files{"values.yaml": "tcp: " + ports}),
		"input production.yaml: ":                                    printing("1").with(files{"production.yaml": "tcp: " + ports}),
		"input charts/db/values.yaml: ":                              printing("1").with(files{"charts/db/Chart.yaml": chartYAML("db"), "charts/db/values.yaml": ports}),
		"render templates/a.yaml: ":                                  {"templates/a.yaml": configMap("a", ports)},
		"render templates/a.yaml:5: in the text for fromYaml, ":      printing("fromYaml `" + ports + "`"),
		"render templates/a.yaml:5: in the text for fromYamlArray, ": printing("fromYamlArray `[" + ports + "]`"),
	} {
		release := releaseWith(t)
		release.ValueFiles = []string{release.Chart + "/production.yaml"}
		_, findings := files{"production.yaml": ""}.with(chart).charts().Render(release)
		wantFindings(t, findings, want+problem)
	}
}
