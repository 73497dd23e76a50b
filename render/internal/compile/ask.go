package compile

import (
	"context"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/check"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/helm"
	"github.com/fleetgen/fleetgen/render/internal/images"
	"github.com/fleetgen/fleetgen/render/internal/kube"
	"github.com/fleetgen/fleetgen/render/internal/limit"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/plan"
)

// askEach puts one question to each of some tenants, within the limits. The findings
// are merged. The answer of a tenant that went over a limit is the zero value.
func askEach[T any](ctx context.Context, f *fleet.Fleet, tenants []*fleet.Tenant, activity string, ask func(*worker, *fleet.Tenant) (T, diag.List)) ([]T, diag.List, error) {
	limits, err := limit.FromEnvironment()
	if err != nil {
		return nil, nil, err
	}
	type answer struct {
		value    T
		findings diag.List
	}
	c := newCompiler(f, limits, Options{})
	jobs := limit.Jobs[answer]{Activity: activity, NewWorker: func(retry bool) func(int) answer {
		w := c.newWorker(retry)
		return func(i int) (a answer) {
			a.value, a.findings = ask(w, tenants[i])
			return a
		}
	}}
	for _, t := range tenants {
		jobs.Files = append(jobs.Files, t.File)
	}
	results, err := limit.Run(ctx, limits, jobs)
	if err != nil {
		return nil, nil, err
	}
	values, findings := make([]T, len(tenants)), results.Stopped
	for i, a := range results.Values {
		values[i] = a.value
		for _, d := range slices.Concat(a.findings, results.Failures[i]) {
			d.Tenants = []string{tenants[i].Name}
			findings = append(findings, d)
		}
	}
	return values, findings.Merge(), nil
}

// askAll is askEach for a question that every tenant must answer.
func askAll[T any](ctx context.Context, f *fleet.Fleet, tenants []*fleet.Tenant, activity string, ask func(*worker, *fleet.Tenant) (T, diag.List)) ([]T, error) {
	answers, findings, err := askEach(ctx, f, tenants, activity, ask)
	if err == nil && findings.HasErrors() {
		return nil, findings
	}
	return answers, err
}

// IsSettingPath reports whether a key is config.PATH or values.CHART.PATH.
func IsSettingPath(key string) bool {
	return strings.HasPrefix(key, "config.") || strings.HasPrefix(key, "config[") || strings.HasPrefix(key, "values.") || strings.HasPrefix(key, "values[")
}

// Readings are what some tenants have at some paths.
type Readings struct {
	// Values are by tenant and path, and nil where there is none.
	Values map[string]map[string]any
	// Unknown has a finding for each path that none of the tenants has or could have.
	Unknown map[string]diag.Diagnostic
}

// ReadSettings returns values that are fit to print.
func ReadSettings(ctx context.Context, f *fleet.Fleet, tenants []*fleet.Tenant, paths []string) (Readings, error) {
	return readSettings(ctx, f, tenants, paths, true)
}

// KnownSettings returns, by tenant and path, the values that can be read. Secrets are not
// hidden, and a tenant with errors has no entry.
func KnownSettings(ctx context.Context, f *fleet.Fleet, tenants []*fleet.Tenant, paths []string) (map[string]map[string]any, error) {
	answers, _, err := askEach(ctx, f, tenants, "reading the tenant's settings", func(w *worker, t *fleet.Tenant) ([]plan.Reading, diag.List) {
		return w.evaluator.Read(t, paths, plan.Question{Charts: w.chartValues})
	})
	values := map[string]map[string]any{}
	for i, readings := range answers {
		if readings != nil {
			values[tenants[i].Name] = map[string]any{}
		}
		for j, reading := range readings {
			values[tenants[i].Name][paths[j]] = reading.Value
		}
	}
	return values, err
}

func readSettings(ctx context.Context, f *fleet.Fleet, tenants []*fleet.Tenant, paths []string, hideSecrets bool) (Readings, error) {
	answers, err := askAll(ctx, f, tenants, "reading the tenant's settings", func(w *worker, t *fleet.Tenant) ([]plan.Reading, diag.List) {
		question := plan.Question{Charts: w.chartValues}
		if hideSecrets {
			question = w.withObjects(question, t)
		}
		return w.evaluator.Read(t, paths, question)
	})
	settings := Readings{map[string]map[string]any{}, map[string]diag.Diagnostic{}}
	for i, path := range paths {
		if len(answers) > 0 && !slices.ContainsFunc(answers, func(readings []plan.Reading) bool { return readings[i].Exists }) {
			settings.Unknown[path] = diag.New(diag.Input, diag.Pos{}, "there is no setting %q", path).WithHint("%s", answers[0][i].Hint)
		}
	}
	for i, readings := range answers {
		values := map[string]any{}
		for j, reading := range readings {
			if values[paths[j]] = reading.Value; hideSecrets {
				values[paths[j]] = reading.Printable
			}
		}
		settings.Values[tenants[i].Name] = values
	}
	return settings, err
}

// withObjects adds what only a rendering shows: which image is in force, and which ordinary setting is a secret.
func (w *worker) withObjects(question plan.Question, t *fleet.Tenant) plan.Question {
	if r := w.untilImages(t); r.plan != nil {
		question.Objects, question.Images, question.ReplacedTags = slices.Concat(r.gathered, r.plan.Objects, r.objects), r.images, w.replacedTags(r)
	}
	return question
}

func (w *worker) chartValues(p *plan.Plan, chart plan.Chart) (*helm.Values, diag.List) {
	return w.sources.of(p.Tree).charts.Values(helm.Release{Chart: chart.Path, ValueFiles: chart.ValueFiles, Values: chart.Values, Pos: chart.Pos})
}

// Image is a container image that a tenant runs.
type Image struct {
	Image string `json:"image"`
	// Mirrored is the name under which it is pulled, if a mirror changes that.
	Mirrored string `json:"mirrored,omitempty"`
}

// Images returns the images of each of some tenants that compile.
func Images(ctx context.Context, f *fleet.Fleet, tenants []*fleet.Tenant) ([][]Image, error) {
	return askAll(ctx, f, tenants, "rendering the tenant", func(w *worker, t *fleet.Tenant) (all []Image, _ diag.List) {
		r := w.buildObjects(t)
		_, final := w.replacer.Replace(r.objects, nil)
		for _, image := range final {
			found := len(all)
			for _, use := range r.images {
				if use.Final == image.Written {
					all = append(all, imageOf(use))
				}
			}
			if len(all) == found {
				all = append(all, Image{Image: image.Written})
			}
		}
		return all, nil
	})
}

func imageOf(use images.Use) Image {
	for _, step := range use.Steps {
		if step.Source == images.FromMirror && step.Before != step.After {
			return Image{step.Before, step.After}
		}
	}
	return Image{Image: use.Final}
}

// Needs are what must already be in a tenant's cluster, and what the tenant brings there itself.
type Needs struct {
	Missing  []check.Need
	Rendered []manifest.ID
}

// NeedsOf returns the needs of each of some tenants that compile.
func NeedsOf(ctx context.Context, f *fleet.Fleet, tenants []*fleet.Tenant) ([]Needs, error) {
	return askAll(ctx, f, tenants, "rendering the tenant", func(w *worker, t *fleet.Tenant) (needs Needs, _ diag.List) {
		r := w.buildObjects(t)
		if r.plan == nil {
			return needs, r.findings
		}
		for _, o := range r.objects {
			needs.Rendered = append(needs.Rendered, o.ID())
		}
		needs.Missing = check.Needs(check.Tenant{Deployer: kube.Deployer{Namespace: t.Namespace}, External: r.plan.External}, r.objects)
		return needs, nil
	})
}
