package engine

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/fleetgen/fleetgen/render/internal/helm/engine/direct"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// variant is a chart after Helm's dependency processing: aliases are applied,
// disabled subcharts are gone, and values are imported. It is not changed afterwards.
type variant struct {
	*Engine
	chart    *chart.Chart
	err      error
	defaults manifest.Map // the values of a release that sets none

	named   map[string]*template // by the name that Helm's errors use
	ordered []*template          // those that Helm executes, in its order
	idle    chan *session

	// These are for package direct.
	templates map[string]*direct.Template
	rootScope chartutil.Values
	states    *sync.Pool
	// needsHelm is set once Helm's engine has done what package direct could not.
	needsHelm atomic.Bool
}

// template is a template file in its place in a variant.
type template struct {
	name, basePath string
	file           *chart.File // as it was loaded
	chart          *chart.Chart
}

// variantFor returns the chart with the subcharts that the user's values ask for.
func (e *Engine) variantFor(user manifest.Map) *variant {
	chosen := switches(user, e.switchKeys)
	key, _ := json.Marshal(chosen) // only maps, booleans, null and strings
	return e.variants.Get(string(key), func() *variant { return e.newVariant(chosen) })
}

func (e *Engine) newVariant(switches manifest.Map) *variant {
	v := &variant{Engine: e, chart: copyChart(e.root), named: map[string]*template{}, idle: make(chan *session, runtime.GOMAXPROCS(0))}
	if v.err = chartutil.ProcessDependenciesWithMerge(v.chart, switches); v.err != nil {
		return v
	}
	if defaults, err := chartutil.CoalesceValues(v.chart, nil); err == nil {
		v.defaults = defaults
	}
	for c := range Charts(v.chart) {
		for _, file := range c.Templates {
			name := path.Join(c.ChartFullPath(), file.Name)
			v.named[name] = &template{name: name, basePath: path.Join(c.ChartFullPath(), "templates"), file: e.originals[file], chart: c}
		}
	}
	for _, name := range slices.SortedFunc(maps.Keys(v.named), executionOrder) {
		t := v.named[name]
		if !strings.HasPrefix(path.Base(name), "_") && !strings.EqualFold(t.chart.Metadata.Type, "library") {
			v.ordered = append(v.ordered, t)
		}
	}
	v.templates, v.rootScope, v.states = v.directTemplates(), rootScope(v.chart), newStatePool()
	return v
}

// executionOrder is Helm's: deepest path first, then by name, backwards. It
// matters when one template changes a value that another reads.
func executionOrder(a, b string) int {
	return cmp.Or(cmp.Compare(strings.Count(b, "/"), strings.Count(a, "/")), cmp.Compare(b, a))
}
