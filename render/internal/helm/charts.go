package helm

import (
	"io/fs"
	"slices"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/kube"
	"github.com/fleetgen/fleetgen/render/internal/limit"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/memo"
)

// Release is one use of a chart. Paths are relative to the fleet.
type Release struct {
	Chart, Name, Namespace string
	// ValueFiles and then Values are merged in order, as -f files are.
	ValueFiles []string
	Values     []manifest.Map
	// CRDs adds the objects in crds/. Upgrade sets .Release.IsUpgrade.
	CRDs, Upgrade bool
	// DropHooks says that the caller drops every hook, so that none is reported
	// as unstable output.
	DropHooks bool
	// ByHelm says that Helm deploys the objects, and so gets rollback and delete hooks too.
	ByHelm      bool
	KubeVersion kube.Version
	// APIVersions are served besides those of KubeVersion.
	APIVersions []string
	// MaxOutput bounds what the templates write; 0 for the default.
	MaxOutput limit.Size
	// Pos is where the release is declared.
	Pos diag.Pos
}

// Charts renders the charts of one tree. It is safe for concurrent use.
type Charts struct {
	fsys        fs.FS
	sources     memo.Map[string, loadedSource]
	valueFiles  memo.Map[string, valueFile]
	valueSyntax memo.Map[string, *yaml.Node]
	// locatedValues are values files with their lines, which only Values needs.
	locatedValues memo.Map[place, ValuesFile]
	served        memo.Map[kube.Version, []string]
	parsed        memo.Map[renderedText, parsed]
	readers       memo.Map[*chart.File, *manifest.Similar]
	shapes        *manifest.Shapes
}

type loadedSource struct {
	source   *source
	findings diag.List
}

type renderedText struct {
	template *chart.File
	text     string
}

// parsedSize counts a large output as less than it is. Such outputs are usually CRDs that
// all tenants share, and must not push each other out.
func parsedSize(key renderedText, _ parsed) int { return min(len(key.text), 128<<10) + 64 }

// NewCharts returns a renderer for the charts in fsys.
func NewCharts(fsys fs.FS) *Charts {
	return &Charts{
		fsys:        fsys,
		valueFiles:  memo.Map[string, valueFile]{Capacity: 1024},
		valueSyntax: memo.Map[string, *yaml.Node]{Capacity: 1024},
		parsed:      memo.Map[renderedText, parsed]{Capacity: 2 << 20, Size: parsedSize},
		shapes:      manifest.NewShapes(),
	}
}

// Render returns the objects that `helm template --skip-tests` prints for a
// release. A finding about a value is at r.Pos, with a Field such as
// values.a.b[0]. If every finding can be waived, the objects are returned too.
func (c *Charts) Render(r Release) ([]manifest.Object, diag.List) {
	source, findings := c.source(r)
	user, problems := c.userValues(r)
	findings = slices.Concat(findings, problems)
	if chartutil.ValidateReleaseName(r.Name) != nil {
		findings = append(findings, diag.New(diag.Input, r.Pos, "%q is not a Helm release name", r.Name).
			WithHint("set releaseName to at most 53 lower-case letters, digits, hyphens and dots"))
	}
	if findings.HasErrors() {
		return nil, findings
	}
	j := &job{Release: r, charts: c, source: source, user: user}
	return j.render()
}

func (c *Charts) source(r Release) (*source, diag.List) {
	if _, err := fs.Stat(c.fsys, r.Chart); err != nil {
		return nil, diag.List{diag.New(diag.Input, r.Pos, "there is no chart at %s", r.Chart).
			WithHint("chart is a folder or a .tgz, relative to the schema folder; `fleetgen vendor` fetches one")}
	}
	loaded := c.sources.Get(r.Chart, func() loadedSource {
		source, findings := loadSource(c.fsys, r.Chart)
		return loadedSource{source, findings}
	})
	return loaded.source, loaded.findings
}
