package plan

import (
	"slices"
	"sync"

	"cuelang.org/go/cue"

	"github.com/fleetgen/fleetgen/render/internal/cueval"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/memo"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// Evaluator unifies tenants with their releases. It is for one goroutine: each
// has its own, so that none waits for another.
type Evaluator struct {
	fleet    *fleet.Fleet
	packages memo.Map[*fleet.Tree, *releaseSchema]
	// releasesWith lists the releases that have a setting, by its path.
	releasesWith map[string][]*fleet.Release
}

// NewEvaluator returns an evaluator that compiles releases as it meets them.
func NewEvaluator(f *fleet.Fleet) *Evaluator {
	return &Evaluator{fleet: f, packages: memo.Map[*fleet.Tree, *releaseSchema]{Capacity: 16}, releasesWith: map[string][]*fleet.Release{}}
}

// releaseSchema is a release's CUE, compiled.
type releaseSchema struct {
	tree     *fleet.Tree
	schema   *cueval.Package
	findings diag.List
	// kinds remembers what #Config accepts at a path, whoever the tenant is.
	kinds map[string]cue.Kind
	// policyComparisons reads the syntax once for all tenants.
	policyComparisons func() []cueval.Comparison
}

func newReleaseSchema(tree *fleet.Tree) *releaseSchema {
	p := &releaseSchema{tree: tree, kinds: map[string]cue.Kind{}}
	p.schema, p.findings = tree.CompileForTenants()
	p.policyComparisons = sync.OnceValue(p.schema.PolicyComparisons)
	return p
}

func (e *Evaluator) schemaOf(release *fleet.Release) (*releaseSchema, diag.List) {
	tree, findings := release.Tree()
	if findings != nil {
		return nil, findings
	}
	p := e.packages.Get(tree, func() *releaseSchema { return newReleaseSchema(tree) })
	return p, p.findings
}

// evaluated is a tenant unified with its release.
type evaluated struct {
	*releaseSchema
	filled     *cueval.Package
	tenantData manifest.Map
	config     *node.Node // as read; without the schema's defaults
}

// evaluate unifies a tenant with its release, and checks its config.
func (e *Evaluator) evaluate(t *fleet.Tenant) (*evaluated, diag.List) {
	if t.Runs == nil {
		return nil, t.Findings
	}
	p, findings := e.schemaOf(t.Runs)
	if findings != nil {
		return nil, slices.Concat(t.Findings, findings)
	}
	s := t.Stack()
	for i, block := range s {
		var clashes diag.List
		s[i], clashes = p.renameIn(block, e.fleet.Renames)
		findings = append(findings, clashes...)
	}
	if findings != nil {
		return nil, slices.Concat(t.Findings, findings)
	}
	reader := configReader{evaluator: e, tenant: t, evaluated: evaluated{releaseSchema: p, tenantData: t.SchemaData(s)}}
	if findings = slices.Concat(t.Findings, reader.read(s.Merged("config"))); len(findings) > 0 {
		return nil, findings
	}
	return &reader.evaluated, nil
}
