package factor

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

func valuesOf(t *testing.T, text string) manifest.Map {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	values, err := manifest.FromJSON(data)
	if err != nil {
		t.Fatal(err)
	}
	return manifest.Fields(values)
}

// tenantsOf calls the tenants t0, t1 and so on, and puts that in place of NAME.
func tenantsOf(t *testing.T, texts ...string) (tenants []ChartRelease) {
	t.Helper()
	for i, text := range texts {
		name := fmt.Sprint("t", i)
		tenants = append(tenants, ChartRelease{Name: name, Namespace: name, ReleaseName: "shop", Cluster: name, Values: valuesOf(t, strings.ReplaceAll(text, "NAME", name))})
	}
	return tenants
}

// settings gives #Config on one line, without comments.
func settings(out Fleet) string {
	_, body, _ := strings.Cut(string(out.Files["schema/config.cue"]), "\n#Config: ")
	lines := slices.DeleteFunc(strings.Split(body, "\n"), func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "//") })
	return strings.Join(strings.Fields(strings.Join(lines, " ")), " ")
}

func TestConfig(t *testing.T) {
	for _, c := range []struct {
		name, chart string
		tenants     []string
		want        string
	}{
		{"shared", "", []string{"a: 1", "a: 1"}, `{}`},
		{"commonest", "", []string{"a: 1", "a: 2", "a: 2"}, `{ a: *2 | int }`},
		{"under half", "", []string{"a: 1", "a: 1", "a: 2", "a: 3", "a: 4"}, `{ a!: int }`},
		{"a map that under half have", "", []string{"a: {b: 1}", "a: null", "a: null"}, `{ a?: { b?: int } | null }`},
		{"all different", "", []string{"a: 1", "a: 2.5"}, `{ a!: number }`},
		{"one is the chart's", "a: 2", []string{"a: 1", "a: 2"}, `{ a: *2 | int }`},
		{"unset by one", "", []string{"a: 1", "a: 1", "{}"}, `{ a?: int }`},
		{"mixed types", "", []string{"a: 1", "a: 1", "a: x", "a: null"}, `{ a: *1 | int | string | null }`},
		{"a map or null", "", []string{"a: {b: 1}", "a: {b: 2}", "a: null"}, `{ a?: { b?: int } | null }`},
		{"only null", "a: {b: 1}", []string{"a: null", "{}"}, `{ a?: {...} | null }`},
		{"a quantity", "", []string{"cpu: 2", "{}"}, `{ cpu?: number | string }`},
		{"a password", "", []string{"password: x", "password: x", "password: z"}, `{ password!: string }`},
		{"the name", "", []string{"a: NAME.example.com", "a: NAME.example.com"}, `{ a: *"\(tenant.name).example.com" | string }`},
		{"the name in a word", "", []string{"a: dbNAME", "a: dbNAME"}, `{ a: *"db\(tenant.name)" | string }`},
		{"a name by chance", "", []string{"a: t0", "a: t0", "a: x"}, `{ a: *"t0" | string }`},
		{"a key that hides", "", []string{"tenant: NAME", "tenant: NAME"}, `{ "tenant": *tenant.name | string }`},
		{"annotations", "", []string{"podAnnotations: {a: b}", "podAnnotations: {c: d}"}, `{ podAnnotations: {[string]: string} }`},
		{"passed on whole", "a: {}", []string{"a: {b: 1}", "{}"}, `{ a?: { b?: int ... } }`},
		{"a list of scalars", "", []string{"a: [x]", "a: [x]", "a: []"}, `{ a: *["x"] | [...string] }`},
		{"part of the commonest list", "", []string{"a: [{b: 1, c: 2}]", "a: [{b: 1, c: 2}]", "a: [{b: 1}]"}, `{ a?: [...{ b?: int c?: int ... }] }`},
	} {
		t.Run(c.name, func(t *testing.T) {
			app := shop
			app.Defaults = valuesOf(t, c.chart)
			if got := settings(mustFactor(t, app, tenantsOf(t, c.tenants...))); got != c.want {
				t.Errorf("#Config is %s, want %s", got, c.want)
			}
		})
	}
}

func TestGroups(t *testing.T) {
	three := func(text string) []string { return slices.Repeat([]string{text}, 3) }
	plain := three("{}")
	for _, c := range []struct {
		name    string
		tenants [][]string
		want    map[string]int
	}{
		{"too few", [][]string{three("{a: 1, b: 2}")[:2], plain}, nil},
		{"one short value", [][]string{three("a: 1"), plain}, nil},
		{"by kind", [][]string{three("{a: 1, customerTier: Gold}"), plain}, map[string]int{"tier-gold": 3}},
		{"by switch", [][]string{three("podMonitor: {enabled: true, a: 1}"), three("cache: {enabled: false, b: 1}")}, map[string]int{"pod-monitor": 3, "no-cache": 3}},
		{"by subject", [][]string{three("tolerations: [{key: a}]"), plain}, map[string]int{"tolerations": 3}},
		{"by value", [][]string{three("disk: {a: 1Gi, b: 1}"), three("disk: {a: 9Gi, b: 2}"), plain}, map[string]int{"disk-1gi": 3, "disk-9gi": 3}},
		{"only values with the name", [][]string{three("{host: NAME.example.com, user: NAME}"), plain}, nil},
		{"a key that says nothing", [][]string{three("config: {a: 1, b: 2}"), plain}, nil},
		{"a switch that says nothing", [][]string{three("{a: {default: true}, b: 2}"), plain}, nil},
		{"no subject", [][]string{three("{a: 1, b: 2}"), plain}, nil},
		{"only numbers tell them apart", [][]string{three("disk: {a: 1, b: 1}"), three("disk: {a: 9, b: 2}"), plain}, nil},
		{"a member overrides", [][]string{three("x: {a: 1, b: 2, c: 3}"), {"x: {a: 1, b: 2, c: 4}"}, plain}, map[string]int{"x": 4}},
		{"a member cannot unset", [][]string{three("x: {a: 1, b: 2, c: 3}"), {"x: {a: 1, b: 2}"}, plain}, map[string]int{"x": 3}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := mustFactor(t, shop, tenantsOf(t, slices.Concat(c.tenants...)...)).Groups; !maps.Equal(got, c.want) {
				t.Errorf("the groups are %v, want %v", got, c.want)
			}
		})
	}
}
