package factor

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/plan"
)

var (
	awkwardKeys = []string{
		"a", "b", "c", "enabled", "tier", "annotations", "password", "global", "config", "tenant", "group", "groups", "name", "app", "fleet",
		"namedValues", "string", "int", "null", "true", "if", "for", "let", "_", "_x", "#x", "_#x", "$x", "a.b", "a/b", "a b", "", "0", "1.10", "no",
		"<<", "~", `\(x)`, `"`, "é", "two\nlines",
	}
	awkwardScalars = []any{
		nil, nil, true, false, int64(0), int64(1), int64(-7), int64(2000000), int64(1 << 62), 0.5, -1.25, 1e-7, 1e21, 1.5e19, 1234567.5,
		"", "x", "no", "NO", "1.10", "0440", "1e3", "12:30", "null", "~", "2024-01-02", `\(config.a)`, `\`, `"""`, "#", " padded ", "a: b",
		"two\nlines\n", "\n  indented\n\n", "tab\t", "cr\r\n", "\x00\u2028\ufeff", "😀", "{{ .Release.Name }}", strings.Repeat("long ", 30),
		"NAME", "NAME.example.com", `\NAME"`, "xNAMEx-NAME", "a\nNAME",
	}
	awkwardNames = []string{"a", "acme", "x", "no", "10", "null", "example", "tenant", "big-corp", "e", "com", "globex", "1e3", "long"}
)

type generator struct{ *rand.Rand }

func pick[T any](g generator, from []T) T { return from[g.IntN(len(from))] }

func (g generator) value(depth int) any {
	switch roll := g.IntN(10); {
	case depth > 0 && roll < 4:
		return g.fields(depth - 1)
	case depth > 0 && roll < 6:
		items := make([]any, g.IntN(3))
		for i := range items {
			items[i] = g.value(depth - 1)
		}
		return items
	}
	return pick(g, awkwardScalars)
}

func (g generator) fields(depth int) manifest.Map {
	fields := manifest.Map{}
	for range g.IntN(6) {
		fields[pick(g, awkwardKeys)] = g.value(depth)
	}
	return fields
}

// vary copies a value for a tenant, now and then dropping or replacing a part.
func (g generator) vary(value any, name string, odds int) any {
	switch value := value.(type) {
	case manifest.Map:
		fields := manifest.Map{}
		for _, key := range awkwardKeys {
			field, present := value[key]
			switch roll := g.IntN(odds); {
			case !present || roll == 0:
			case roll < 3:
				fields[key] = g.vary(g.value(1), name, odds)
			default:
				fields[key] = g.vary(field, name, odds)
			}
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = g.vary(item, name, odds)
		}
		return items
	case string:
		return strings.ReplaceAll(value, "NAME", name)
	}
	return value
}

// tenants are near copies of a base and of some overlays, as real ones are.
func (g generator) tenants() []ChartRelease {
	base := merged(g.fields(3), g.fields(3))
	overlays := []manifest.Map{g.fields(2), g.fields(2), manifest.Fields(g.vary(base, "NAME", 5))}
	odds := pick(g, []int{8, 40, 400})
	tenants := make([]ChartRelease, 1+g.IntN(len(awkwardNames)))
	for i := range tenants {
		values, name := base, awkwardNames[i]
		for _, overlay := range overlays {
			if g.IntN(2) == 0 {
				values = merged(values, overlay)
			}
		}
		tenants[i] = ChartRelease{Name: name, Namespace: name, ReleaseName: "shop", Cluster: name, Values: manifest.Fields(g.vary(values, name, odds))}
		if g.IntN(8) == 0 {
			tenants[i].Namespace, tenants[i].ReleaseName = pick(g, awkwardNames), pick(g, awkwardNames)
		}
	}
	return tenants
}

// merged is how Helm merges values files.
func merged(layers ...manifest.Map) manifest.Map {
	out := manifest.Map{}
	for _, layer := range layers {
		for key, value := range layer {
			if below, above := manifest.Fields(out, key), manifest.Fields(value); below != nil && above != nil {
				value = merged(below, above)
			}
			out[key] = value
		}
	}
	return out
}

func asHelmReads(values manifest.Map) manifest.Map {
	return manifest.Fields(manifest.MapScalars(values, func(scalar any) any {
		if whole, ok := scalar.(int64); ok {
			return float64(whole)
		}
		return scalar
	}))
}

var shop = App{Name: "shop", KubeVersion: "1.34", Chart: "chart", Namespace: NameMark, ReleaseName: "shop", Cluster: NameMark}

// mustFactor factors tenants, and requires that the fleet gives each its own back.
func mustFactor(t *testing.T, app App, tenants []ChartRelease) Fleet {
	t.Helper()
	out, err := Factor(app, tenants)
	if err != nil {
		t.Fatal(err)
	}
	fsys, listing := fstest.MapFS{}, ""
	for name, data := range out.Files {
		fsys[name], listing = &fstest.MapFile{Data: data}, listing+fmt.Sprintf("-- %s --\n%s", name, data)
	}
	loaded, err := compile.Load(t.Context(), fsys)
	if err != nil || len(loaded.Findings) > 0 {
		t.Fatalf("%v\n%s", err, listing)
	}
	base, err := chartutil.ReadValues(out.Files[sharedFile])
	if err != nil {
		t.Fatal(err)
	}
	evaluator := plan.NewEvaluator(loaded)
	for _, want := range tenants {
		plan, findings := evaluator.Plan(loaded.Tenant(want.Name))
		if findings != nil {
			t.Fatalf("%s: %v\n%s", want.Name, findings, listing)
		}
		release := plan.Charts[0]
		got := ChartRelease{want.Name, release.Namespace, release.ReleaseName, loaded.Tenant(want.Name).Cluster, want.Folder, merged(append([]manifest.Map{base}, release.Values...)...), want.Comments}
		want.Values, got.Values = asHelmReads(want.Values), asHelmReads(got.Values)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("-original +fleet:\n%s\n%s", diff, listing)
		}
	}
	return out
}

func TestMergingGivesEachTenantItsValuesBack(t *testing.T) {
	const fleets = 80
	var grouped, named int
	for seed := range uint64(fleets) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := generator{rand.New(rand.NewPCG(seed, 6))}
			app, tenants := shop, g.tenants()
			app.Defaults = g.fields(2)
			out := mustFactor(t, app, tenants)
			if again, _ := Factor(app, tenants); !cmp.Equal(out, again) {
				t.Errorf("a second run differs:\n%s", cmp.Diff(out, again))
			}
			grouped += min(len(out.Groups), 1)
			named += min(len(out.Files[namedFile]), 1)
		})
	}
	if grouped < fleets/4 || named < fleets/20 {
		t.Errorf("the fleets are too plain: %d have groups and %d have %s", grouped, named, namedFile)
	}
}

func TestFoldersGiveEachTenantItsValuesBack(t *testing.T) {
	const fleets = 60
	withLayers := 0
	for seed := range uint64(fleets) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := generator{rand.New(rand.NewPCG(seed, 7))}
			app, base := shop, g.fields(2)
			variant := func() manifest.Map { return merged(g.fields(2), manifest.Fields(g.vary(base, "x", 3))) }
			app.Common = variant()
			app.Folders = []Folder{{Path: "eu", Values: variant()}, {Path: "eu/prod", Values: variant()}, {Path: "us", Values: g.fields(2)}}
			var tenants []ChartRelease
			for _, name := range awkwardNames {
				tenant := ChartRelease{Name: name, Namespace: name, ReleaseName: "shop", Cluster: name, Folder: pick(g, []string{"", "eu", "eu/prod", "us"}), Values: app.Common}
				for _, folder := range app.Folders {
					if folder.holds(tenant) {
						tenant.Values = merged(tenant.Values, folder.Values)
					}
				}
				if g.IntN(2) == 0 {
					tenant.Values = merged(tenant.Values, variant())
				}
				tenants = append(tenants, tenant)
			}
			withLayers += min(len(mustFactor(t, app, tenants).FolderTenants), 1)
		})
	}
	if withLayers < fleets/2 {
		t.Errorf("only %d fleets have a folder's layer", withLayers)
	}
}
