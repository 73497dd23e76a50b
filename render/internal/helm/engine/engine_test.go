package engine

import (
	"maps"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	helmengine "helm.sh/helm/v3/pkg/engine"
	"sigs.k8s.io/yaml"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// files are a chart's, by their paths in it.
type files map[string]string

func chartYAML(name string) string { return "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n" }

func configMap(name, data string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\ndata:\n  " + data + "\n"
}

func printing(pipeline string) files { return files{"templates/a.yaml": "{{ " + pipeline + " }}"} }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f files) load(t testing.TB) *chart.Chart {
	t.Helper()
	all := files{"Chart.yaml": chartYAML("app")}
	maps.Copy(all, f)
	var buffered []*loader.BufferedFile
	for name, text := range all {
		buffered = append(buffered, &loader.BufferedFile{Name: name, Data: []byte(text)})
	}
	loaded, err := loader.LoadFiles(buffered)
	must(t, err)
	return loaded
}

var shop = chartutil.ReleaseOptions{Name: "shop", Namespace: "acme", Revision: 1, IsInstall: true}

func request(t testing.TB, valuesYAML string) Request {
	t.Helper()
	values, err := chartutil.ReadValues([]byte(valuesYAML))
	must(t, err)
	return Request{Values: values, Release: shop, Prepare: func(*chart.Chart, manifest.Map) *chartutil.Capabilities { return chartutil.DefaultCapabilities }}
}

// render returns each template's text by its name, as Helm does.
func render(t testing.TB, e *Engine, valuesYAML string) (map[string]string, *Failure) {
	t.Helper()
	outputs, failure := e.Render(request(t, valuesYAML))
	texts := map[string]string{}
	for _, output := range outputs {
		texts[output.Name] = output.Text
	}
	return texts, failure
}

// plainRender calls Helm as `helm template` does. It changes the chart.
func plainRender(t testing.TB, c *chart.Chart, valuesYAML string) (map[string]string, error) {
	t.Helper()
	values := request(t, valuesYAML).Values
	if err := chartutil.ProcessDependenciesWithMerge(c, values); err != nil {
		return nil, err
	}
	top, err := chartutil.ToRenderValues(c, values, shop, nil)
	if err != nil {
		return nil, err
	}
	return helmengine.Render(c, top)
}

// wantSameAsHelm requires that a plain call of Helm and both of the engine's ways render the chart, to the same text.
func wantSameAsHelm(t *testing.T, f files, e *Engine, values string) {
	t.Helper()
	want, err := plainRender(t, f.load(t), values)
	must(t, err)
	v := e.variantFor(request(t, values).Values)
	for _, inHelm := range []bool{true, false} {
		v.needsHelm.Store(inHelm)
		got, failure := render(t, e, values)
		if diff := cmp.Diff(want, got); failure != nil || diff != "" {
			t.Errorf("in Helm's engine: %t, failure: %v\n-Helm +ours\n%s", inHelm, failure, diff)
		}
	}
}

const someValues = `{"n": 3, text: "a\nb", map: {b: [1, {c: no}], a: 2000000, "on": "1.10"}, t: "{{ .Release.Name }}{{ until 2 }}"}`

func TestWatchedFunctionsAgreeWithHelms(t *testing.T) {
	for _, pipeline := range []string{
		`toYaml .Values`, `toYaml .Values.unset`, `toYaml .Chart`, `toYaml (list)`, `toYaml .Values.text`,
		`fromYaml "a: [1, no]" | toJson`, `fromYaml "" | toYaml`, `fromYaml "[1]" | toJson`,
		`list (set (fromYaml "a: 1") "b" 2) (fromYaml "a: 1") | toJson`, `(fromYaml "a: 1").a | kindOf`,
		`until 3`, `until -2`, `until (int (add 1 2))`, `3 | until`, `untilStep 1 9 3`, `untilStep 1 9 0`,
		`seq 3`, `seq 5 2`, `seq 0 2 7`, `repeat 2 "ab"`,
		`.Values.text | indent (int .Values.n)`, `.Values.text | nindent (int .Values.n)`,
		`replace "a" .Values.text "banana"`, `join .Values.text (list 1 nil "x")`, `join .Values.text .Values.unset`,
		`required "m" .Values.n`, `required "m" .Values.map`, `required "m" false`,
		`lookup "v1" "Secret" "a" "b"`, `(lookup "v1" "Secret" "a" "").items`, `getHostByName "localhost"`,
		`tpl .Values.t .`, `. | tpl .Values.t`, `tpl (printf "%s)" "{{ 1 }}") $`, "tpl `{{ \"}}\" }}` .", `tpl (tpl .Values.t .) .`,
		`sortAlpha (keys .Values.map .Values)`, `keys .Values.map | len`, `keys (dict) | toJson`, `values (dict "a" 1)`,
		`merge (dict "a" 1) .Values.map | toJson`, `mustMergeOverwrite (dict "a" 1) .Values.map | toJson`,
		`mergeOverwrite (dict "a" 1) .Values.map | toJson`, `merge .Values.map .Values.map | toJson`, `set . "root" $ | len`,
		`unset .Values.map "a" | toJson`,
		`dateInZone "15:04" 0 "Asia/Tokyo"`, `date_in_zone "15:04" 0 "UTC"`, `durationRound "2h10m"`,
		`osBase "a/b"`, `htpasswd "a:b" "c"`, `encryptAES "key" ""`, `randAlpha 7 | len`, `uuidv4 | len`, `now.Year | kindOf`,
		`list .Template .Release .Chart.IsRoot (.Files.Get "Chart.lock") | toJson`,
	} {
		t.Run(pipeline, func(t *testing.T) {
			f := printing(pipeline)
			wantSameAsHelm(t, f, New(f.load(t)), someValues)
		})
	}
}

func TestWatchedFunctionsFailForHelmsReason(t *testing.T) {
	for pipeline, reason := range map[string]string{
		`fromYaml 1`:                       `expected string`,
		`until .Values.n`:                  `expected int`,
		`repeat -1 "ab"`:                   `negative Repeat count`,
		`required "no host" .Values.unset`: `no host`,
		`required "no host" ""`:            `no host`,
		`fail "no host"`:                   `no host`,
		`tpl .Values.n .`:                  `expected string`,
		`tpl`:                              `wrong number of args`,
		`set .Values.unset "a" 1`:          `wrong type for value`,
		`mustToDate "2006" "x"`:            `cannot parse "x"`,
		`randInt 3 3`:                      `invalid argument to Intn`,
	} {
		f := printing(pipeline)
		_, err := plainRender(t, f.load(t), someValues)
		_, failure := render(t, New(f.load(t)), someValues)
		if err == nil || failure == nil || !strings.Contains(err.Error(), reason) || !strings.Contains(failure.Message, reason) {
			t.Errorf("%s: want %q from both\nHelm: %v\nours: %v", pipeline, reason, err, failure)
		}
	}
}

func TestTheChartOfHelmCreate(t *testing.T) {
	dir, err := chartutil.Create("web", t.TempDir())
	must(t, err)
	loaded, err := loader.Load(dir)
	must(t, err)
	e := New(loaded)
	for _, values := range []string{"{}", "{ingress: {enabled: true}, autoscaling: {enabled: true}, podLabels: {a: b}}"} {
		want, err := plainRender(t, copyChart(loaded), values)
		must(t, err)
		if got, failure := render(t, e, values); failure != nil || !maps.Equal(want, got) {
			t.Errorf("failure: %v\n-Helm +ours\n%s", failure, cmp.Diff(want, got))
		}
	}
}

func TestTemplatesSeeEachOthersChangesInHelmsOrder(t *testing.T) {
	visit := func(name string) string {
		return `{{ $_ := set .Release "Seen" (print .Release.Seen "` + name + `") }}{{ $_ := set $ "own" (print $.own "` + name + `") }}` +
			configMap(name, "out: {{ .Release.Seen }} {{ $.own }} {{ first .Chart.Keywords }}{{ sortAlpha .Chart.Keywords }}")
	}
	f := files{
		"Chart.yaml":       chartYAML("app") + "keywords: [z, x]\n",
		"templates/a.yaml": visit("a"), "templates/b.yaml": visit("b"), "templates/deep/c.yaml": visit("c"),
		"templates/NOTES.txt":   `{{ $_ := set .Release "Seen" "notes" }}`,
		"charts/sub/Chart.yaml": chartYAML("sub"), "charts/sub/templates/d.yaml": visit("d"),
	}
	e := New(f.load(t))
	wantSameAsHelm(t, f, e, "{run: 1}")
	wantSameAsHelm(t, f, e, "{run: 2}")
}

// randomValues favours the keys that Helm treats specially.
func randomValues(random *rand.Rand, depth int) manifest.Map {
	keys := []string{"a", "b", "enabled", "global", "db", "replica", "inner", "tags", "extra"}
	values := manifest.Map{}
	for range random.IntN(5) {
		key := keys[random.IntN(len(keys))]
		scalars := []any{nil, true, false, "text", 1, []any{2}}
		if plain := key == "a" || key == "b"; depth == 0 || key == "enabled" || key == "extra" || plain && random.IntN(2) == 0 || random.IntN(40) == 0 {
			values[key] = scalars[random.IntN(len(scalars))]
		} else {
			values[key] = randomValues(random, depth-1)
		}
	}
	return values
}

func TestValuesAndSubchartsAgreeWithHelm(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() string {
		data, err := yaml.Marshal(randomValues(random, 4))
		must(t, err)
		return string(data)
	}
	dump := configMap(`{{ .Template.BasePath | replace "/" "-" }}`,
		`out: {{ list .Values .Chart.Dependencies (include "who" .) (keys .Subcharts | sortAlpha) | toJson | quote }}{{ $_ := set .Values "changed" (add1 .Values.changed) }}`)
	const charts, releases = 15, 12
	var compared atomic.Int32
	for range charts {
		f := files{
			"Chart.yaml": chartYAML("app") + `dependencies:
- {name: db, version: 1.x, condition: "db.enabled,global.a", import-values: [{child: a, parent: b}]}
- {name: cache, version: 1.x, alias: replica, tags: [extra]}
- {name: lib, version: 1.x}`,
			"values.yaml": text(), "templates/a.yaml": dump,
			"charts/db/Chart.yaml":  chartYAML("db") + "dependencies: [{name: inner, version: 1.x, condition: \"global.b,inner.enabled\"}]",
			"charts/db/values.yaml": text(), "charts/db/templates/a.yaml": dump, "charts/db/templates/_who.tpl": `{{ define "who" }}db{{ end }}`,
			"charts/db/charts/inner/Chart.yaml":  chartYAML("inner"),
			"charts/db/charts/inner/values.yaml": text(), "charts/db/charts/inner/templates/a.yaml": dump,
			"charts/cache/Chart.yaml": chartYAML("cache"), "charts/cache/values.yaml": text(), "charts/cache/templates/a.yaml": dump,
			"charts/lib/Chart.yaml": chartYAML("lib") + "type: library", "charts/lib/templates/never.yaml": configMap("never", "a: b"),
			"charts/lib/templates/_who.tpl": `{{ define "who" }}lib{{ end }}`,
		}
		e := New(f.load(t))
		var tenants sync.WaitGroup
		for range releases {
			values := text()
			tenants.Go(func() {
				ours, failure := render(t, e, values)
				helms, err := plainRender(t, f.load(t), values)
				switch {
				case err == nil && failure == nil:
					compared.Add(1)
					if diff := cmp.Diff(helms, ours); diff != "" {
						t.Errorf("-Helm +ours\n%s\nvalues: %s\nchart: %v", diff, values, f)
					}
				case err == nil || failure == nil || failure.Value == nil || !strings.Contains(err.Error(), "type mismatch"):
					t.Errorf("Helm: %v\nours: %v\nvalues: %s\nchart: %v", err, failure, values, f)
				}
			})
		}
		tenants.Wait()
	}
	if n := compared.Load(); n < charts*releases/2 {
		t.Errorf("only %d of %d releases gave output to compare", n, charts*releases)
	}
}

func TestSessionsEndWithTheirEngine(t *testing.T) {
	before := runtime.NumGoroutine()
	for range 20 {
		f := printing("1")
		wantSameAsHelm(t, f, New(f.load(t)), "{}")
	}
	for deadline := time.Now().Add(time.Minute); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
		if runtime.GC(); time.Now().After(deadline) {
			t.Fatalf("%d goroutines, from %d", runtime.NumGoroutine(), before)
		}
	}
}
