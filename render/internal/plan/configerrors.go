package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	cueerrors "cuelang.org/go/cue/errors"

	"github.com/fleetgen/fleetgen/render/internal/cueval"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// diagnose turns errors into findings. One error of CUE's can hide another, so
// it takes each refused value out and unifies again until nothing new turns up.
func (c *configReader) diagnose(errs []cueval.FieldError) (findings diag.List) {
	var refused fieldpath.Set
	var unknown []fieldpath.Path
	written := c.config
	for progress := true; progress && len(errs) > 0; {
		progress = false
		for _, f := range c.narrowDisjunctionErrors(errs) {
			r, n := c.layerValue(f)
			if n == nil || f.IsMissing() || refused.Covers(r) && !f.IsUnknownField() {
				continue
			}
			progress = true
			refused.Add(r)
			if f.IsUnknownField() {
				unknown = append(unknown, r)
				c.config = c.config.Replace(r, nil)
				continue
			}
			findings = append(findings, rejectedValue(r, n, f))
			c.config = c.config.Replace(r, n.AsWildcard())
		}
		if progress {
			errs = c.unify()
		}
	}
	c.evaluator.findReleasesWith(unknown)
	namesIn := map[string][]string{}
	for _, r := range unknown { // now that the struct around each is whole again
		parent, key := r.Parent(), r.Last().Key
		known, listed := namesIn[parent.Quoted()]
		if !listed {
			known = c.namesAt(parent)
			namesIn[parent.Quoted()] = known
		}
		unset := slices.DeleteFunc(slices.Clone(known), func(name string) bool { return written.At(parent.Key(name)) != nil })
		if diag.Nearest(key, unset) != "" {
			known = unset
		}
		findings = append(findings, c.unknown(r, written.At(r), known))
		refused.Add(parent.Key(diag.Nearest(key, known)))
	}
	return append(findings, c.schemaFindings(errs, &refused)...)
}

// layerValue returns the value in the layers that an error is about, if any.
func (c *configReader) layerValue(f cueval.FieldError) (fieldpath.Path, *node.Node) {
	if len(f.Path) < 2 || !f.Path.HasPrefix(closedConfigPath) {
		return nil, nil
	}
	return f.Path[1:], c.config.At(f.Path[1:])
}

func rejectedValue(r fieldpath.Path, n *node.Node, f cueval.FieldError) diag.Diagnostic {
	d := cueval.Mismatch(r, n, f).Finding(diag.Config, r, n)
	d.Field = r
	if pos := f.Pos(); pos.File != "" {
		d = d.WithNoteAt(pos.WholeLine(), "required by")
	}
	return d
}

// namesAt lists the fields that #Config declares at a path.
func (c *configReader) namesAt(r fieldpath.Path) []string {
	return cueval.FieldNames(c.filled.At(closedConfigPath.Join(r)))
}

// keyRule formats the patterns that #Config has for the keys of a map, if any.
func (c *configReader) keyRule(r fieldpath.Path) string {
	var rules []string
	for fields, _ := c.filled.At(closedConfigPath.Join(r)).Fields(cue.Patterns(true)); fields != nil && fields.Next(); {
		if selector := fields.Selector(); selector.ConstraintType() == cue.PatternConstraint {
			rules = append(rules, cueval.BoundPhrase(fmt.Sprint(selector.Pattern())))
		}
	}
	if rules == nil {
		return ""
	}
	return "a key here must " + cueval.JoinOr(rules)
}

// unknown reports a field that the tenant's release does not have.
func (c *configReader) unknown(r fieldpath.Path, n *node.Node, known []string) diag.Diagnostic {
	d, inOthers := c.onlyInOtherReleases(r, n)
	if !inOthers {
		d = cueval.UnknownField(diag.Config, r, n, known)
		if len(known) == 0 {
			d.Hint = cmp.Or(c.keyRule(r.Parent()), "declare it in #Config, which has no fields here")
		}
	}
	d.Field = r
	if condition := c.schema.ConditionOf(r.Last().Key); condition.File != "" {
		d = d.WithNoteAt(condition.WholeLine(), "a field of that name exists only under the condition at")
	}
	return d
}

// schemaFindings reports the errors that are about no value in a layer: required
// settings that are not set, and rules across settings. Their position is in the
// schema, since many tenants may share them.
func (c *configReader) schemaFindings(errs []cueval.FieldError, refused *fieldpath.Set) (findings diag.List) {
	incomplete := refused.Overlaps(nil) || len(c.tenant.Findings) > 0
	for _, f := range errs {
		r, n := c.layerValue(f)
		pos := cmp.Or(f.Pos(), cueval.Pos(c.filled.At(f.Path).Pos()), c.filled.Pos())
		if n.IsWildcard() || len(f.Errors) == 0 || refused.Covers(r) {
			continue
		}
		switch {
		case f.AllStartWith("field is required") || f.IsMissing() && n == nil && (!incomplete || c.isIndependent(f.Path)):
			if len(c.tenant.Findings) > 0 {
				continue // it may be in a layer that could not be read
			}
			d := diag.New(diag.Config, pos, "%s is required, but no layer sets it", r).WithHint("set config.%s for the tenant or in a _defaults", r)
			if item := c.itemAround(r); item != nil { // no other layer can add to a list
				d = diag.New(diag.Config, item.Pos, "%s is required", r).WithNoteAt(pos.WholeLine(), "required by").WithHint("add it to this item")
			}
			d.Field = r
			findings = append(findings, d)
		case !incomplete && n != nil:
			findings = append(findings, diag.New(diag.Config, n.Pos, "%s is not complete: it fits more than one alternative, or lacks a field", r).
				WithNoteAt(pos.WholeLine(), "required by").WithHint("set the fields that tell the alternatives apart"))
		case !incomplete:
			d := diag.New(diag.Config, pos, "%s: %s", cmp.Or(r.String(), "config"), f.Text())
			findings = append(findings, d.WithHint("change the settings that this rule compares, or correct the rule"))
		}
	}
	if len(findings) == 0 && !incomplete && len(errs) > 0 && !c.hasWildcards() {
		findings = cueval.Findings(c.filled.Lookup("config").Validate(cue.Concrete(true)), diag.Config, diag.Pos{File: c.tenant.File})
	}
	return findings
}

// isIndependent reports whether a field is declared without reference to another,
// so that it cannot lack a value merely because that one was refused.
func (c *configReader) isIndependent(r fieldpath.Path) bool {
	field, alone := c.filled.At(r).Source().(*ast.Field)
	if alone {
		ast.Walk(field.Value, nil, func(n ast.Node) {
			if name, ok := n.(*ast.Ident); ok && !strings.HasPrefix(name.Name, "#") && !cueval.IsTypeName(name.Name) {
				alone = false
			}
		})
	}
	return alone
}

// itemAround returns the innermost written list item that a path leads through.
func (c *configReader) itemAround(r fieldpath.Path) *node.Node {
	for i, s := range slices.Backward(r) {
		if item := c.config.At(r[:i+1]); s.IsIndex() && item != nil {
			return item
		}
	}
	return nil
}

func (c *configReader) hasWildcards() (found bool) {
	c.config.Visit(func(_ fieldpath.Path, n *node.Node) {
		found = found || n.IsWildcard()
	})
	return found
}

// packageFindings reports what fails in a tenant's package although its config fits
// #Config. A schema may restrict config and tenant directly. A layer's value that it
// refuses is then the mistake, and the other errors follow from it.
func (ev *evaluated) packageFindings(t *fleet.Tenant, err error) (findings diag.List) {
	for _, f := range cueval.FieldErrors(err) {
		if len(f.Path) < 2 {
			continue
		}
		var written *node.Node
		switch f.Path[0].Key {
		case "config":
			written = ev.config.At(f.Path[1:])
		case "tenant":
			written = t.Stack().Merged(f.Path[1].Key).At(f.Path[2:])
		}
		if written != nil && written.Kind == node.Scalar {
			// An interpolation of the value repeats its errors, at a line of its own.
			f.Errors = slices.DeleteFunc(f.Errors, func(e cueerrors.Error) bool { return strings.Contains(e.Error(), "invalid interpolation") })
			findings = append(findings, rejectedValue(f.Path[1:], written, f))
		}
	}
	if findings != nil {
		return findings
	}
	return ev.filled.Findings(err, diag.Render)
}
