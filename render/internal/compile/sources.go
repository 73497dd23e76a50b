package compile

import (
	"io/fs"
	"runtime"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/helm"
	"github.com/fleetgen/fleetgen/render/internal/kustomize"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/memo"
	"github.com/fleetgen/fleetgen/render/internal/plan"
	"github.com/fleetgen/fleetgen/render/internal/transform"
)

// sources holds the charts and kustomizations of the releases in use, which are loaded
// once for all their tenants. Tenants come in order of release, so the earlier ones can go.
type sources struct {
	byTree memo.Map[*fleet.Tree, treeSources]
}

func newSources() *sources {
	return &sources{memo.Map[*fleet.Tree, treeSources]{Capacity: runtime.GOMAXPROCS(0)}}
}

type treeSources struct {
	charts         *helm.Charts
	kustomizations *kustomize.Builder
	lines          *memo.Map[string, *sourceLines]
	// onDisk has the payloads' own line ends; nil if none were changed.
	onDisk *treeSources
}

func newTreeSources(files fs.FS) treeSources {
	return treeSources{charts: helm.NewCharts(files), kustomizations: kustomize.NewBuilder(files), lines: new(memo.Map[string, *sourceLines])}
}

func (s *sources) of(tree *fleet.Tree) treeSources {
	return s.byTree.Get(tree, func() treeSources {
		loaded := newTreeSources(tree.Files)
		if len(tree.Changed) > 0 {
			loaded.onDisk = new(newTreeSources(tree.WithOriginalPayloads()))
		}
		return loaded
	})
}

// gather returns the objects of all of a plan's sources, without dropped hooks and
// with their namespaces filled in.
func (c *compiler) gather(t *fleet.Tenant, p *plan.Plan) (objects []manifest.Object, findings diag.List) {
	from := c.sources.of(p.Tree)
	for _, k := range p.Kustomizations {
		built, problems := from.kustomizations.Build(k.Dir, k.Pos)
		problems = append(problems, from.checkBuildPayloads(p.Tree, k, built)...)
		objects, findings = append(objects, built...), append(findings, problems...)
	}
	hooks := hooksOf(t)
	objects, dropped := hooks.Keep(append(objects, p.Objects...))
	findings = append(findings, dropped...)

	// Charts come last so that they can tell which CRDs the rest brings.
	crds := c.crds.With(objects)
	apiVersions := slices.Concat(t.APIVersions, crds.APIVersions())
	fromCharts := make([][]manifest.Object, len(p.Charts))
	for i, chart := range p.Charts {
		release := helm.Release{
			Chart: chart.Path, Name: chart.ReleaseName, Namespace: chart.Namespace, ValueFiles: chart.ValueFiles, Values: chart.Values,
			CRDs: chart.CRDs, Upgrade: chart.Upgrade, DropHooks: !chart.KeepHooks, ByHelm: hooks.ByHelm,
			KubeVersion: t.KubeVersion, APIVersions: apiVersions, MaxOutput: c.limits.Output, Pos: chart.Pos,
		}
		rendered, problems := from.charts.Render(release)
		problems = append(problems, from.checkChartPayloads(p.Tree, release, rendered)...)
		if !chart.KeepHooks {
			rendered = transform.DropHooks(rendered, true)
		}
		fromCharts[i], dropped = hooks.Keep(rendered)
		findings = slices.Concat(findings, problems, dropped)
		crds = crds.With(fromCharts[i])
	}

	objects = transform.FillNamespace(objects, t.Namespace, crds)
	for i, chart := range p.Charts {
		objects = append(objects, transform.FillNamespace(fromCharts[i], chart.Namespace, crds)...)
	}
	return objects, findings
}
