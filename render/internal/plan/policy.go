package plan

import (
	"cmp"
	"reflect"
	"slices"

	"cuelang.org/go/cue"

	"github.com/fleetgen/fleetgen/render/internal/cueval"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/node"
	"github.com/fleetgen/fleetgen/render/internal/secret"
)

// policy is one rule of today's schema, evaluated for one tenant.
type policy struct {
	root           *cueval.Package
	name, message  string
	match, require cue.Value
	// kind is the one kind that match takes, if it names one. Objects of other
	// kinds then need no evaluation.
	kind string
	// level is "" unless the policy states one.
	level diag.Severity
	pos   diag.Pos
}

// PolicyUse says whether a policy matched any of a tenant's objects.
type PolicyUse struct {
	Name    string
	Pos     diag.Pos
	Matched bool
	// Kind is the one kind that the policy is for, if it names one.
	Kind string
	// Forbids says that the policy refuses every object that it matches.
	Forbids bool
}

var policyFields = []string{"level", "match", "message", "require"}

// policies evaluates today's policies for a tenant. They may refer to tenant and config.
func (e *Evaluator) policies(ev *evaluated) (policies []policy, findings diag.List) {
	if !e.fleet.HasPolicy {
		return nil, nil
	}
	today, _ := e.schemaOf(e.fleet.DevRelease()) // Load has compiled it
	root := ev.filled
	if today != ev.releaseSchema {
		config, _ := today.withOwnNames(ev.config, e.fleet.Renames)
		root = fillWhatFits(today.schema, ev.tenantData, config)
	}
	findings = slices.Concat(root.UndecidedAround("policy"), checkSameFleet(today.schema, root))
	all := root.Lookup("policy")
	if findings != nil || !all.Exists() {
		return nil, findings
	}
	if findings = root.RefuseTextComparisons(today.policyComparisons()); findings != nil {
		return nil, findings
	}
	fields, err := all.Fields()
	if err = cmp.Or(all.Validate(), all.Err(), err); err != nil {
		return nil, root.Findings(err, diag.Input)
	}
	for fields.Next() {
		p, problems := readPolicy(root, fields.Selector().Unquoted(), fields.Value())
		policies, findings = append(policies, p), append(findings, problems...)
	}
	return policies, findings
}

// fillWhatFits gives today's schema the config of a tenant on an older release,
// without the settings that today's #Config refuses.
func fillWhatFits(today *cueval.Package, tenant manifest.Map, config *node.Node) *cueval.Package {
	for {
		filled := today.Fill(tenant, config.Data())
		failed := cueval.FieldErrors(filled.At(closedConfigPath).Validate())
		if failed == nil {
			return filled
		}
		before := config
		for _, f := range failed {
			field := f.Path[min(1, len(f.Path)):]
			// Taking an item out of a list would renumber the others.
			for len(field) > 0 && (field.Last().IsIndex() || before.At(field) == nil) {
				field = field.Parent()
			}
			if len(field) > 0 {
				config = config.Replace(field, nil)
			}
		}
		if config == before {
			return today.Fill(tenant, manifest.Map{})
		}
	}
}

// checkSameFleet refuses a condition that changes fleet for one tenant, because
// fleet is read once, before any tenant.
func checkSameFleet(unfilled, filled *cueval.Package) diag.List {
	for _, condition := range filled.TopConditions() {
		if slices.Contains(cueval.TopNames(condition), "fleet") && !reflect.DeepEqual(cueval.Data(unfilled.Lookup("fleet")), cueval.Data(filled.Lookup("fleet"))) {
			return diag.List{diag.New(diag.Input, cueval.Pos(condition.Pos()), "fleet cannot depend on the tenant").
				WithHint("move it out of the condition; a waiver can name its tenants with \"tenant\"")}
		}
	}
	return nil
}

func readPolicy(root *cueval.Package, name string, value cue.Value) (p policy, findings diag.List) {
	field := func(name string) cue.Value { return value.LookupPath(cue.MakePath(cue.Str(name))) }
	r, pos := fieldpath.Of("policy").Key(name), cueval.Pos(value.Pos())
	for _, key := range cueval.FieldNames(value) {
		if !slices.Contains(policyFields, key) {
			findings = append(findings, cueval.UnknownField(diag.Input, r.Key(key), &node.Node{KeyPos: cueval.Pos(field(key).Pos())}, policyFields))
		}
	}
	for _, key := range []string{"match", "require"} {
		if err := field(key).Err(); field(key).Exists() && err != nil {
			findings = append(findings, root.Findings(err, diag.Input)...)
		} else if field(key).IncompleteKind()&cue.StructKind == 0 && findings == nil {
			findings = append(findings, diag.New(diag.Input, pos, "%s must be a struct", r.Key(key)).
				WithHint(`write a policy as {match: kind: "Deployment", require: spec: replicas: >=2}`))
		}
	}
	p = policy{root: root, name: name, pos: pos, match: field("match"), require: field("require")}
	var err error
	if p.message, err = field("message").String(); err != nil && field("message").Exists() {
		findings = append(findings, root.Findings(err, diag.Input)...)
	}
	if level := field("level"); level.Exists() {
		text, _ := level.String()
		if p.level = diag.Severity(text); p.level != diag.Error && p.level != diag.Warning {
			findings = append(findings, diag.New(diag.Input, cueval.Pos(level.Pos()), `%s must be "error" or "warning"`, r.Key("level")).
				WithHint("to switch a policy off, waive it by name"))
		}
	}
	if kind := p.match.LookupPath(cue.ParsePath("kind")); kind.IsConcrete() && p.match.IsConcrete() {
		p.kind, _ = kind.String()
	}
	return p, findings
}

// CheckPolicy checks objects against the fleet's policies, and sets PolicyUses. It must be
// called from the goroutine whose evaluator made the plan.
func (p *Plan) CheckPolicy(objects []manifest.Object) (findings diag.List) {
	p.PolicyUses = nil
	for _, rule := range p.policies {
		use := PolicyUse{Name: rule.name, Pos: rule.pos, Kind: rule.kind}
		for _, o := range objects {
			matched, found := rule.check(o)
			use.Matched = use.Matched || matched
			for _, d := range found {
				d.Policy, d.Severity, d.OwnLevel = rule.name, cmp.Or(rule.level, d.Severity), rule.level != ""
				findings = append(findings, d)
			}
		}
		use.Forbids = !use.Matched && rule.forbidsAll()
		p.PolicyUses = append(p.PolicyUses, use)
	}
	return findings
}

func (p policy) check(o manifest.Object) (matched bool, findings diag.List) {
	if p.kind != "" && p.kind != o.Kind() {
		return false, nil
	}
	found, compared := violationsByValue(p.match, o.Data)
	if len(found) > 0 {
		return false, nil
	}
	if unresolved := p.unresolved(p.match, o, compared); unresolved != nil {
		return true, unresolved
	}
	if found, compared = violationsByValue(p.require, o.Data); found == nil {
		return true, p.unresolved(p.require, o, compared)
	}
	for _, b := range found {
		problem := b.problem
		if secret.IsField(o.Kind(), b.field) {
			problem = b.field.String() + " does not meet it"
		}
		d := o.Diagnose(diag.Policy, b.field, "policy %s: %s", p.name, cmp.Or(p.message, problem))
		if p.message != "" {
			d = d.WithNote("%s", problem)
		}
		at := cmp.Or(b.pos, cueval.Pos(p.require.Pos()))
		findings = append(findings, d.WithNoteAt(at.WholeLine(), "required by").
			WithHint(`change the field, or add a waiver with check: "policy", policy: %q`, p.name))
	}
	return true, findings
}

// forbidsAll recognises "require: kind?: _|_", which no object can meet.
func (p policy) forbidsAll() bool {
	unified := p.require.FillPath(cue.Path{}, cueval.Expr(manifest.Map{"kind": cmp.Or(p.kind, "Kind")}))
	return slices.ContainsFunc(cueval.FieldErrors(unified.Validate()), cueval.FieldError.IsForbidden)
}

// unresolved reports the parts of match or require that refer to something with
// no value, such as a tag that the tenant lacks. CUE lets any object pass those.
func (p policy) unresolved(part cue.Value, o manifest.Object, compared manifest.Map) diag.List {
	findings := p.root.Findings(cueval.Unresolved(part.FillPath(cue.Path{}, cueval.Expr(compared))), diag.Policy)
	for i, d := range findings {
		findings[i] = d.WithNote("so policy %s cannot be checked", p.name)
		findings[i].Kind, findings[i].Name = o.Kind(), o.Name()
	}
	return findings
}
