package plan

import (
	"cmp"
	"slices"

	"cuelang.org/go/cue"

	"github.com/fleetgen/fleetgen/render/internal/cueval"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/helm"
	"github.com/fleetgen/fleetgen/render/internal/images"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/node"
	"github.com/fleetgen/fleetgen/render/internal/secret"
)

// Explanation says where one tenant's settings come from. Its JSON form is a
// public format.
type Explanation struct {
	Tenant   string    `json:"tenant"`
	Release  string    `json:"release,omitempty"`
	Layers   []string  `json:"layers"` // weakest first
	Settings []Setting `json:"settings"`
}

// Setting is a scalar, a list of scalars, an empty map, or a list that layers add to.
type Setting struct {
	Path string `json:"path"`
	Shown
	// Sources starts with the one that sets the value; the rest are strongest first.
	Sources []Source `json:"sources"`
}

// Shown is a value unless it is secret. The zero value is for no value at all.
type Shown struct {
	Value  *any `json:"value,omitempty"` // a pointer, since null is a value
	Hidden bool `json:"hidden,omitempty"`
	// LeftToApp says that the fleet gives no value, and that a chart, a kustomization or CUE may have a default.
	LeftToApp bool `json:"leftToApp,omitempty"`
}

// HasValue reports whether there is a value, hidden or not.
func (s Shown) HasValue() bool { return s.Value != nil || s.Hidden }

// Source is what one layer, the schema or fleetgen does to a setting.
type Source struct {
	Effect Effect `json:"effect"`
	From   Origin `json:"from"`
	Shown
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	When string `json:"when,omitempty"` // the range of its when block
	// As is the chart's value, or the object's field, that stands in for a setting with no value.
	As string `json:"as,omitempty"`
}

// Effect is what a source did to the final value.
type Effect string

// The effects. A source with no value is a null, or what replaced a whole map or list.
const (
	Sets        Effect = "sets"
	Adds        Effect = "adds"
	Contributes Effect = "contributes" // gives an image's name, or its tag
	Removes     Effect = "removes"
	Overridden  Effect = "overridden"
	Skipped     Effect = "skipped" // its when block is for other releases
)

// Origin is the kind of place that a source is in.
type Origin string

// The origins.
const (
	FromLayer   Origin = "layer"
	FromDefault Origin = "default" // of the schema
	FromSchema  Origin = "schema"  // which leaves no choice
	FromWave    Origin = "wave"
	FromRelease Origin = "release" // an image-only one
	FromApp     Origin = "app"     // its own images, or the object that has the image
	FromBuiltIn Origin = "built-in"

	FromValuesFile Origin = "values-file" // one of a chart's valueFiles
	FromChart      Origin = "chart"       // its own values.yaml, or a subchart's
	FromTemplate   Origin = "template"    // a default in what makes the object
)

func sourceAt(from Origin, pos diag.Pos, value any) Source {
	return Source{Effect: Overridden, From: from, Shown: Shown{Value: &value}, File: pos.File, Line: pos.Line}
}

// Question narrows an explanation.
type Question struct {
	// Path is that of a setting or of a map, where "config." may be left out; "" for all.
	Path string
	// Brief is for comparing tenants. It skips the search for the defaults that layers
	// override, and gives a renamed setting its newest name.
	Brief bool
	// Objects are the tenant's, as far as it renders. Their Secrets show which settings to hide.
	Objects []manifest.Object
	// Images are what happens to the images of those objects.
	Images       []images.Use
	ReplacedTags []ReplacedTag
	// Also holds further paths, each to be explained if it has a value.
	Also []string
	// Charts merges the values of one of a plan's charts.
	Charts func(*Plan, Chart) (*helm.Values, diag.List)
	// Render returns the objects of a plan, before any patch.
	Render func(*Plan) []manifest.Object
}

// explainer compares one tenant's layers with the values that result from them.
type explainer struct {
	Question
	tenant          *fleet.Tenant
	blocks          []fleet.Block
	layerDefinition *cueval.Definition
	// result has a field for each of a layer's, with what the tenant ends up with.
	result *node.Node
	// ev is nil where the config was not unified, and is shown as written.
	ev        *evaluated
	fallbacks map[string]Source
	secrets   *secret.Values
	// roughDefaults takes overridden defaults from #Config alone.
	roughDefaults bool

	// These are only for the values of charts, and are filled on first use.
	evaluator     *Evaluator
	plan          *Plan
	loadedCharts  []loadedChart
	traced        int
	chartFindings diag.List
	allWritten    []fleet.Written
	experiments   map[diag.Pos]experiment
}

// Explain traces a tenant's settings. With findings, which are the tenant's own
// mistakes, config is explained as far as the layers go.
func (e *Evaluator) Explain(t *fleet.Tenant, q Question) (*Explanation, diag.List) {
	x := &explainer{Question: q, evaluator: e, tenant: t, blocks: t.Blocks(), fallbacks: fallbacksOf(e.fleet, t), layerDefinition: e.fleet.Definitions.Layer}
	findings := t.Findings
	if !t.Retired { // its release may be long gone
		x.ev, findings = e.evaluate(t)
	}
	for i := 0; x.ev != nil && i < len(x.blocks); i++ {
		x.blocks[i].Node, _ = x.ev.renameIn(x.blocks[i].Node, e.fleet.Renames)
	}
	x.result = x.mergedFields()
	x.secrets = secret.Of(q.Objects, append(t.Settings(), x.result.Data())...)
	out := &Explanation{Tenant: t.Name, Release: t.Release, Layers: t.LayerFiles(), Settings: []Setting{}}
	paths := x.choose(x.paths())
	x.roughDefaults = len(paths) > maxExactDefaults
	for _, r := range paths {
		out.Settings = append(out.Settings, x.orAsRendered(r, x.setting(r))...)
	}
	if values := x.askedValues(len(paths) > 0); values != nil {
		out.Settings = append(slices.DeleteFunc(out.Settings, func(s Setting) bool { return !s.HasValue() }), values...)
	}
	out.Settings = x.withAskedNames(x.withAlso(out.Settings))
	if len(out.Settings) == 0 { // a chart that cannot be read may be why
		findings = append(findings, x.chartFindings...)
	}
	return out, x.secrets.Scrub(findings, e.fleet.Files())
}

// mergedFields merges each field by its own rule.
func (x *explainer) mergedFields() *node.Node {
	var s fleet.Stack
	for _, b := range x.blocks {
		if b.Applies {
			s = append(s, b.Node)
		}
	}
	result := &node.Node{Kind: node.Map, Fields: map[string]*node.Node{}}
	for _, field := range x.layerDefinition.Fields() {
		merged := s.Merged(field)
		switch {
		case merged == nil || field == "when":
		case field == "config":
			result.Fields[field] = merged
		default:
			result.Fields[field] = merged.Rewrite(nil, func(r fieldpath.Path, n *node.Node) *node.Node {
				if len(r) == 1 && n.IsNull() {
					return nil
				}
				return n
			})
		}
	}
	if x.ev != nil {
		result.Fields["config"] = cueval.ToNode(x.ev.filled.At(configPath))
	}
	return result
}

// fallbacksOf returns the values, other than config, that hold where no layer sets one.
func fallbacksOf(f *fleet.Fleet, t *fleet.Tenant) map[string]Source {
	builtIn := func(value any) Source { return sourceAt(FromBuiltIn, diag.Pos{}, value) }
	all := map[string]Source{
		"namespace": builtIn(t.Name), "cluster": builtIn(t.Name), "retired": builtIn(false),
		"rights": builtIn(fleet.Stack{}.Rights()), "podSecurity": builtIn(fleet.Stack{}.PodSecurity()),
		"kubeVersion": sourceAt(FromDefault, f.DefaultKubeVersion.Pos, f.DefaultKubeVersion.Text()),
	}
	if wave := f.Wave(t.Wave); wave != nil {
		all["release"] = sourceAt(FromWave, wave.ReleasePos, wave.Release)
	} else if f.Waves == nil {
		all["release"] = builtIn(fleet.Dev)
	}
	for _, image := range cmp.Or(t.Runs, &fleet.Release{}).Images() {
		all[fieldpath.Of("images").Key(image.Name).Quoted()] = sourceAt(FromRelease, image.Pos, image.Ref)
	}
	return all
}

func (x *explainer) setting(r fieldpath.Path) Setting {
	s := Setting{Path: r.Quoted()}
	if accumulates(r) {
		s.Sources, s.Value = x.additions(r)
	} else {
		s.Sources, s.Value = x.history(r)
	}
	// The source that sets the value comes first, even if a null or a skipped block follows it.
	if i := slices.IndexFunc(s.Sources, func(source Source) bool { return source.Effect == Sets }); i > 0 {
		s.Sources = slices.Concat(s.Sources[i:i+1], s.Sources[:i], s.Sources[i+1:])
	}
	x.showImagesInForce(r, &s)
	x.hideSecrets(r, &s)
	return s
}

// typedData returns a node's data, with unquoted scalars typed as well as is possible.
func (x *explainer) typedData(r fieldpath.Path, n *node.Node) any {
	return n.Rewrite(r, func(r fieldpath.Path, n *node.Node) *node.Node {
		if n.Kind != node.Untyped {
			return n
		}
		kinds := cue.TopKind
		if x.ev != nil && r.HasPrefix(configPath) {
			kinds = cmp.Or(x.ev.generalKinds(r[1:]), kinds)
		}
		value, _ := node.ReadScalar(n.Text(), cueval.ScalarTypes(kinds))
		return n.WithValue(value)
	}).Data()
}
