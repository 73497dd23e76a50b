package compile

import (
	"context"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/describe"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/limit"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/plan"
)

// Explain traces the settings of some of a fleet's tenants, within the limits.
// The findings are the mistakes in their layers, merged.
func Explain(ctx context.Context, f *fleet.Fleet, tenants []*fleet.Tenant, question plan.Question) ([]*plan.Explanation, diag.List, error) {
	answers, findings, err := askEach(ctx, f, tenants, "explaining the tenant", func(w *worker, t *fleet.Tenant) (*plan.Explanation, diag.List) {
		own := w.withObjects(question, t)
		own.Charts = w.chartValues
		own.Render = func(p *plan.Plan) []manifest.Object {
			objects, _ := w.gather(t, p)
			return objects
		}
		return w.evaluator.Explain(t, own)
	})
	explanations := slices.DeleteFunc(answers, func(e *plan.Explanation) bool { return e == nil })
	if len(explanations) == 0 && len(findings) > 0 {
		return nil, nil, findings
	}
	return explanations, findings, err
}

// Describe returns, within the limits, what a layer may hold on some releases.
// The error is a diag.List unless ctx ended.
func Describe(ctx context.Context, f *fleet.Fleet, releases ...string) (*describe.Type, error) {
	limits, err := limit.FromEnvironment()
	if err != nil {
		return nil, err
	}
	var findings diag.List
	layer, err := limit.RunOne(ctx, limits, "schema", "describing #Config", func() (layer *describe.Type) {
		layer, findings = describe.Layer(f, releases)
		return layer
	})
	if err != nil {
		return nil, err
	}
	if findings != nil {
		return nil, findings.Merge()
	}
	return layer, nil
}
