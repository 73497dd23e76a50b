// Package engine executes a chart's templates as Helm's engine does. It holds all
// the code that relies on how Helm works inside, behind Engine.Render. Its tests
// compare that with a plain call of Helm, so run them after each upgrade of Helm.
//
// A variant is a chart with one choice of subcharts turned on. A run executes a
// variant's templates once, for one release. A probe is a run in which random
// and time functions return fixed stand-ins.
//
// Helm is made to render one release and exit. Here, work that does not depend on
// the release is done once. Dependencies are processed once per variant
// (variant.go). Helm merges only the defaults that a release touches
// (coalesce.go). Package direct executes the templates (direct.go, functions.go).
// If it gives up, as it does on every error, the run starts over in Helm's own
// engine. That stays alive with the templates parsed, and is given one run after
// another (session.go).
//
// Helm 3 has no way to replace a template function, but it lets the caller
// answer lookup. So calls that must be watched are rewritten (rewrite.go), and
// every line stays where it was:
//
//	{{ randAlphaNum 8 }}
//	{{ (lookup "fleetgen" "3" "" "randAlphaNum").site.RandAlphaNum 8 }}
//
// The method replaces the function, and knows that it is call site 3 (calls.go).
package engine

import (
	"io"
	"log"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/limit"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/memo"
)

// Engine renders one chart. It is safe for concurrent use.
type Engine struct {
	root       *chart.Chart                // a copy with rewritten templates
	originals  map[*chart.File]*chart.File // by rewritten template
	sites      []Site                      // of the watched calls, by their numbers
	defined    map[*chart.File]definitions // by original template
	switchKeys map[string]bool

	variants memo.Map[string, *variant]
	tplTexts memo.Map[string, definitions]
	toYAML   memo.Map[string, string]
	fromYAML memo.Map[string, readYAML]
}

// Request is one release to render.
type Request struct {
	// Values are the user's, as Helm reads them from a file. Render does not change them.
	Values  manifest.Map
	Release chartutil.ReleaseOptions
	Mode    Mode
	// Prepare is called before any template runs, and again if the run starts over. It gets the chart with the
	// subcharts that are turned on, and the merged values, which it may change.
	// It returns .Capabilities, or nil to execute no template.
	Prepare func(enabled *chart.Chart, values manifest.Map) *chartutil.Capabilities
	// Skip holds the names of templates that are not executed. Their outputs are empty.
	Skip map[string]bool
	// Actual may be given to a probe: the outputs of the same release in mode Actual. A
	// template that no stand-in can reach is then not executed, and has its output from there.
	Actual []Output
	// MaxOutput bounds what the templates write; 0 for the default.
	MaxOutput limit.Size
}

// Mode says what the functions whose results vary return.
type Mode int

// The two probes return stand-ins that differ from each other as much as they can.
const (
	Actual Mode = iota
	FirstProbe
	SecondProbe
)

// Output is what one template did.
type Output struct {
	// Name is Helm's name for the template. A subchart with two aliases has one
	// File under two names.
	Name string
	File *chart.File
	Text string
	// Varying lists the calls whose results differ from run to run.
	Varying []Call
	// Lookup is the first call of lookup, or nil.
	Lookup *Site
	// ChangesMap says that the template changed a map that a later one can read.
	ChangesMap bool
}

func (o Output) spreads() bool { return len(o.Varying) > 0 && o.ChangesMap }

// IsNotes reports whether Helm reads the text as release notes, not as objects.
func (o Output) IsNotes() bool { return strings.HasSuffix(o.Name, "NOTES.txt") }

// Site is a line of a template. Line is 0 where it is not known.
type Site struct {
	File *chart.File
	Line int
}

// Call is one call of a template function.
type Call struct {
	Site
	Function string
}

// Failure says why a release cannot be rendered.
type Failure struct {
	// Site has no File if the failure is in no template.
	Site
	Code          diag.Code
	Message, Hint string
	// Value is the path of the value that is at fault, if that is known.
	Value fieldpath.Path
}

// New returns an engine for a loaded chart, which it does not change. It silences
// the standard logger, where Helm prints remarks that hold the user's values.
func New(root *chart.Chart) *Engine {
	log.SetOutput(io.Discard)
	const megabyte = 1 << 20
	e := &Engine{
		root: copyChart(root), originals: map[*chart.File]*chart.File{}, switchKeys: switchKeys(root),
		defined:  map[*chart.File]definitions{},
		tplTexts: memo.Map[string, definitions]{Capacity: 4 * megabyte, Size: func(text string, _ definitions) int { return len(text) + 512 }},
		variants: memo.Map[string, *variant]{Capacity: 32},
		toYAML:   memo.Map[string, string]{Capacity: megabyte, Size: func(in, out string) int { return len(in) + len(out) + 64 }},
		fromYAML: memo.Map[string, readYAML]{Capacity: megabyte, Size: func(in string, _ readYAML) int { return 8*len(in) + 64 }},
	}
	for c := range Charts(e.root) {
		c.Templates = slices.Clone(c.Templates)
		for i, file := range c.Templates {
			c.Templates[i] = e.withWatchedCalls(file)
			e.originals[c.Templates[i]] = file
		}
	}
	return e
}

// Render returns the templates' outputs in the order in which Helm executes them.
// If a template fails, its output is the last.
func (e *Engine) Render(request Request) ([]Output, *Failure) {
	v := e.variantFor(request.Values)
	if !v.needsHelm.Load() {
		if r := v.prepare(request); r.capabilities == nil || v.executeDirectly(r) {
			return r.outputs, r.failure
		}
	}
	r := v.prepare(request)
	if r.capabilities != nil {
		v.execute(r)
		v.needsHelm.CompareAndSwap(false, r.failure == nil)
	}
	return r.outputs, r.failure
}

// prepare returns a run that has no capabilities if no template is to be executed.
func (v *variant) prepare(request Request) *run {
	values, err := v.coalesce(request.Values)
	if err != nil {
		return &run{failure: valuesFailure(err)}
	}
	return &run{Request: request, variant: v, values: values, capabilities: request.Prepare(v.chart, values)}
}
