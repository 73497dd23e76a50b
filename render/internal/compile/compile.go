// Package compile is the pipeline from a fleet's files to its manifests. It
// writes nothing, and reads only the fs.FS and the cache that it is handed.
//
// Compile loads the fleet and selects tenants. Each tenant then has an outcome,
// from the cache or from renderTenant, on every core. An outcome is plain data
// that depends on that tenant alone, which is why a tenant's bytes are the same
// alone, in the fleet, and cached. Last, assemble puts the outcomes together
// and runs the checks that span tenants. Several does the same for many fleets,
// and checks their outcomes against each other before it assembles each.
package compile

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"sync/atomic"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/images"
	"github.com/fleetgen/fleetgen/render/internal/kube"
	"github.com/fleetgen/fleetgen/render/internal/kustomize"
	"github.com/fleetgen/fleetgen/render/internal/limit"
	"github.com/fleetgen/fleetgen/render/internal/plan"
	"github.com/fleetgen/fleetgen/render/internal/secret"
)

// Options adjust one compilation. The zero value compiles every tenant.
type Options struct {
	Select Selection
	// Release puts the selected tenants on one release, whatever they run.
	Release string
	// KubeVersion puts the selected tenants on one version of Kubernetes.
	KubeVersion string
	// TrySchema runs the tests of schema/. In a run over the whole fleet, it also
	// checks schema/ if every tenant runs a frozen release.
	TrySchema bool
	// SkipFiles leaves Result.Files empty, for a caller that only checks.
	SkipFiles bool
	// IgnoreHolds treats tenants on hold like any other, for a caller that has no
	// earlier output to keep.
	IgnoreHolds bool
	// Cache may be nil.
	Cache Cache
	// Workers is how many tenants are rendered at once; 0 for one per core.
	Workers int
	// Progress is called from any goroutine as tenants finish.
	Progress func(done, total int)
}

// isWholeFleet reports whether the run sees every tenant as its layers describe it.
func (o Options) isWholeFleet() bool {
	return !o.Select.IsPartial() && o.Release == "" && o.KubeVersion == ""
}

// compiler is what the tenants of one run share.
type compiler struct {
	Options
	fsys        fs.FS
	fsysLines   fs.FS // fsys, for hiding secrets in findings
	fleet       *fleet.Fleet
	crds        *kube.CRDs
	limits      limit.Limits
	sources     *sources
	texts       *texts
	patcher     *kustomize.Patcher
	replacer    *images.Replacer
	serverCache *kube.Cache
	// neighbours has, by tenant, the files that other fleets render in its namespaces.
	neighbours map[string][]File
}

func newCompiler(f *fleet.Fleet, limits limit.Limits, options Options) *compiler {
	return &compiler{
		Options: options, fsys: f.Files(), fsysLines: secret.Share(f.Files()), fleet: f, crds: (*kube.CRDs)(nil).With(f.CRDs), limits: limits,
		sources: newSources(), texts: newTexts(), patcher: kustomize.NewPatcher(), replacer: new(images.Replacer), serverCache: kube.NewCache(),
	}
}

// newWorker returns a worker for one goroutine. For a retry it shares no charts
// with the others, since a chart remembers what it has rendered.
func (c *compiler) newWorker(retry bool) *worker {
	if retry {
		own := *c
		own.sources, own.patcher, own.serverCache = newSources(), kustomize.NewPatcher(), kube.NewCache()
		c = &own
	}
	return &worker{compiler: c, evaluator: plan.NewEvaluator(c.fleet)}
}

// Compile renders and checks a fleet. Mistakes in tenants are diagnostics of
// the result. Where there can be no result, as when the schema does not compile,
// the error is a diag.List.
func Compile(ctx context.Context, fsys fs.FS, options Options) (*Result, error) {
	limits, err := limit.FromEnvironment()
	if err != nil {
		return nil, err
	}
	f, err := fleet.Load(ctx, fsys, limits)
	if err != nil {
		return nil, err
	}
	c := newCompiler(f, limits, options)
	selected, err := c.Select.Of(ctx, f)
	if err != nil {
		return nil, err
	}
	tenants, findings := c.onTrial(selected)
	if findings != nil {
		return nil, findings.Merge()
	}
	result, err := c.compile(ctx, tenants)
	if err != nil {
		return nil, err
	}
	if err := c.addSchemaFindings(ctx, result, tenants); err != nil {
		return nil, err
	}
	return result, nil
}

func (c *compiler) addSchemaFindings(ctx context.Context, result *Result, tenants []*fleet.Tenant) error {
	if !c.TrySchema {
		return nil
	}
	findings, err := c.checkSchema(ctx, tenants)
	if len(findings) > 0 {
		result.Diagnostics = slices.Concat(result.Diagnostics, findings).Merge()
	}
	return err
}

func (c *compiler) compile(ctx context.Context, tenants []*fleet.Tenant) (*Result, error) {
	outcomes, stopped, err := c.outcomes(ctx, tenants)
	if err != nil {
		return nil, err
	}
	return c.resultOf(tenants, outcomes, stopped), nil
}

func (c *compiler) resultOf(tenants []*fleet.Tenant, outcomes []*outcome, stopped diag.List) *Result {
	result := c.assembleWithHolds(tenants, outcomes)
	result.Diagnostics = slices.Insert(result.Diagnostics, result.Diagnostics.Count(diag.Error), stopped...)
	return result
}

// Load reads a fleet within the limits of time and memory, and renders nothing.
// The error is a diag.List unless ctx ended.
func Load(ctx context.Context, fsys fs.FS) (*fleet.Fleet, error) {
	limits, err := limit.FromEnvironment()
	if err != nil {
		return nil, err
	}
	return fleet.Load(ctx, fsys, limits)
}

// onTrial puts tenants on the release and the Kubernetes version that the options name.
func (c *compiler) onTrial(tenants []*fleet.Tenant) ([]*fleet.Tenant, diag.List) {
	if c.KubeVersion != "" {
		for i, t := range tenants {
			tenants[i] = t.OnKubeVersion(c.KubeVersion)
		}
	}
	if c.Release == "" {
		return tenants, nil
	}
	release, findings := c.fleet.Release(c.Release, diag.Pos{})
	if findings != nil {
		return nil, findings
	}
	for i, t := range tenants {
		tenants[i] = t.On(release)
	}
	return tenants, nil
}

// outcomes has an outcome for each tenant. If limits ended the run early, stopped
// has an error, and the tenants that were skipped yield nothing.
func (c *compiler) outcomes(ctx context.Context, tenants []*fleet.Tenant) (outcomes []*outcome, stopped diag.List, err error) {
	// The API server's code is set to one version at a time, for the whole process.
	// Tenants of one release come together too, so that few are loaded at once.
	order := make([]int, len(tenants))
	releases := make([]string, len(tenants))
	for i, t := range tenants {
		if order[i] = i; t.Version() != nil {
			releases[i] = t.Version().String() // which an image-only release has from its base
		}
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(tenants[a].KubeVersion.Minor, tenants[b].KubeVersion.Minor), cmp.Compare(releases[a], releases[b]))
	})

	var done atomic.Int64
	jobs := limit.Jobs[*outcome]{
		Activity: "rendering the tenant",
		Workers:  c.Workers,
		NewWorker: func(retry bool) func(int) *outcome {
			w := c.newWorker(retry)
			return func(job int) *outcome { return w.outcomeOf(tenants[order[job]]) }
		},
		Accept: func(_ int, o *outcome) {
			c.store(o)
			if c.Progress != nil {
				c.Progress(int(done.Add(1)), len(tenants))
			}
		},
	}
	for _, i := range order {
		jobs.Files = append(jobs.Files, tenants[i].File)
	}
	results, err := limit.Run(ctx, c.limits, jobs)
	if err != nil {
		return nil, nil, err
	}
	outcomes = make([]*outcome, len(tenants))
	for job, i := range order {
		outcomes[i] = cmp.Or(results.Values[job], &outcome{findings: results.Failures[job]})
	}
	return outcomes, results.Stopped, nil
}
