package plan

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/cueval"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/images"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// Plan is what one tenant runs, as plain data. Paths are from the fleet's folder.
type Plan struct {
	Tree           *fleet.Tree
	Pos            diag.Pos // of app
	Path           string
	PathPos        diag.Pos
	Charts         []Chart
	Kustomizations []Kustomization
	Objects        []manifest.Object
	Patches        []manifest.Patch
	Images         []images.Rule
	ConfigRollout  string
	External       map[string][]string
	EmptyKeys      []EmptyKeys
	// ConfigRolloutKinds are the custom workloads that ConfigRollout also applies to.
	ConfigRolloutKinds []string
	// HelmRelease is the release that the deployer helm upgrades; "" for any other deployer.
	HelmRelease    string
	HelmReleasePos diag.Pos
	// PolicyUses is set by CheckPolicy.
	PolicyUses []PolicyUse

	policies []policy
}

// Chart is one release of a Helm chart.
type Chart struct {
	Name                         string // its key under app.helm
	Path, ReleaseName, Namespace string
	ValueFiles                   []string
	Values                       []manifest.Map
	KeepHooks, CRDs, Upgrade     bool
	Pos                          diag.Pos
}

// Kustomization is a folder for kustomize to build.
type Kustomization struct {
	Dir string
	Pos diag.Pos
}

// Plan evaluates a tenant that is not retired. With findings there is no plan.
func (e *Evaluator) Plan(t *fleet.Tenant) (*Plan, diag.List) {
	ev, findings := e.evaluate(t)
	if findings != nil {
		return nil, findings
	}
	return e.planOf(t, ev)
}

func (e *Evaluator) planOf(t *fleet.Tenant, ev *evaluated) (*Plan, diag.List) {
	// Rules that a schema states outside app and #Config apply too.
	if err := ev.filled.Value.Validate(); err != nil {
		return nil, ev.packageFindings(t, err)
	}
	app, findings := ev.filled.Export("app", e.fleet.Definitions.App, diag.Render)
	if findings != nil {
		return nil, findings
	}
	p := planner{Plan: &Plan{Tree: ev.tree, Pos: app.Pos, ConfigRollout: app.Get("configRollout").Text()}}
	p.ConfigRolloutKinds = app.Get("configRolloutKinds").Texts()
	p.addPath(t, app)
	p.addSources(t, app)
	s := t.Stack()
	p.addHelmRelease(e.fleet, t, s)
	p.addObjects(app.Get("objects"))
	p.addObjects(node.WithoutNulls(s.Merged("objects")))
	p.addPatches(slices.Concat(app.Get("patches").List(), s.Accumulated("patches")))
	p.Images = imageRules(app, t, s)
	p.External = s.External()
	for kind, names := range (fleet.Stack{app}).External() {
		p.External[kind] = append(names, p.External[kind]...)
	}
	p.policies, findings = e.policies(ev)
	if findings = append(p.findings, findings...); len(findings) > 0 {
		return nil, findings
	}
	return p.Plan, nil
}

type planner struct {
	*Plan
	findings diag.List
}

var pathSegment = regexp.MustCompile(`^[A-Za-z0-9]([-+._A-Za-z0-9]{0,253}[-+_A-Za-z0-9])?$`)

func (p *planner) addPath(t *fleet.Tenant, app *node.Node) {
	p.Path, p.PathPos = t.Name, diag.Pos{File: t.File}
	n := app.Get("path")
	if n == nil {
		return
	}
	p.Path, p.PathPos = strings.TrimSuffix(strings.TrimPrefix(n.Text(), "./"), "/"), n.Pos
	for segment := range strings.SplitSeq(p.Path, "/") {
		if !pathSegment.MatchString(segment) || fleet.IsDataFile(segment) || segment == "hydrator.metadata" {
			d := diag.New(diag.Render, n.Pos, "app.path %q is not a plain folder inside the output", n.Text())
			d.Subject = "app.path"
			p.findings = append(p.findings, d.WithHint("each part starts with a letter or digit and holds only those and -+._; there is no \"..\""))
			return
		}
	}
}

func (p *planner) addSources(t *fleet.Tenant, app *node.Node) {
	for _, name := range app.Get("helm").Keys() {
		n := app.Get("helm", name)
		chart := Chart{
			Name: name, Path: p.inTree(n.Get("chart")), Pos: n.Get("chart").Pos,
			ReleaseName: cmp.Or(n.Get("releaseName").Text(), name), Namespace: cmp.Or(n.Get("namespace").Text(), t.Namespace),
			KeepHooks: n.Get("hooks").Text() == "keep", CRDs: n.Get("crds").Bool(), Upgrade: n.Get("upgrade").Bool(),
		}
		for _, file := range n.Get("valueFiles").List() {
			chart.ValueFiles = append(chart.ValueFiles, p.inTree(file))
		}
		values := n.Get("values").List()
		if single := n.Get("values"); single != nil && single.Kind == node.Map {
			values = []*node.Node{single}
		}
		for i, item := range values {
			fields, ok := item.Data().(manifest.Map)
			if !ok {
				at := fieldpath.Of("app", "helm", name, "values").Index(i)
				p.findings = append(p.findings, cueval.WrongType(at, item, "a map").Finding(diag.Input, at, item))
			}
			chart.Values = append(chart.Values, fields)
		}
		p.Charts = append(p.Charts, chart)
	}
	for _, name := range app.Get("kustomize").Keys() {
		dir := app.Get("kustomize", name, "dir")
		p.Kustomizations = append(p.Kustomizations, Kustomization{Dir: p.inTree(dir), Pos: dir.Pos})
	}
}

// inTree resolves one of the app's paths against its release.
func (p *planner) inTree(n *node.Node) string {
	name := path.Clean(strings.ReplaceAll(n.Text(), `\`, "/"))
	if strings.Contains(n.Text(), "://") {
		p.findings = append(p.findings, diag.New(diag.Input, n.Pos, "%q is a URL, and rendering uses no network", n.Text()).
			WithHint("copy it into schema/; \"fleetgen vendor\" does that for a chart"))
	} else if !fs.ValidPath(name) {
		p.findings = append(p.findings, diag.New(diag.Input, n.Pos, "%q is outside %s/", n.Text(), p.Tree.Root).
			WithHint("move it into schema/, or link to it from there, so that a release can freeze it"))
	}
	return path.Join(p.Tree.Root, name)
}

func (p *planner) addObjects(objects *node.Node) {
	for _, name := range objects.Keys() {
		n := objects.Get(name)
		p.addEmptyKeys(n, "")
		parsed, findings := manifest.FromValue(n.Data(), n.KeyPos)
		if n.Get("apiVersion") == nil && len(findings) > 0 && !strings.HasPrefix(n.KeyPos.File, p.Tree.Root+"/") {
			findings[0].Hint = "write the whole object; to change one of the app's, use patches"
		}
		p.Objects, p.findings = append(p.Objects, parsed...), append(p.findings, findings...)
	}
}

func (p *planner) addPatches(patches []*node.Node) {
	for _, n := range patches {
		patch := manifest.Patch{Text: n.Get("patch").Text(), Optional: n.Get("optional").Bool(), Pos: n.Pos}
		if body := n.Get("patch"); body.Kind != node.Scalar {
			patch.Text = string(manifest.YAML(body.Data()))
			p.addEmptyKeys(body, n.Get("target", "kind").Text())
		} else {
			p.checkPatchText(body)
		}
		if target := n.Get("target"); target != nil && !target.IsNull() {
			p.checkTarget(target)
			patch.Target = &manifest.Target{
				Group: target.Get("group").Text(), Version: target.Get("version").Text(), Kind: target.Get("kind").Text(),
				Name: target.Get("name").Text(), Namespace: target.Get("namespace").Text(),
				LabelSelector: target.Get("labelSelector").Text(), AnnotationSelector: target.Get("annotationSelector").Text(),
			}
		}
		p.Patches = append(p.Patches, patch)
	}
}
