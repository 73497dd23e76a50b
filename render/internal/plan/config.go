package plan

import (
	"cmp"

	"cuelang.org/go/cue"

	"github.com/fleetgen/fleetgen/render/internal/cueval"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// configReader checks one tenant's merged config against #Config.
type configReader struct {
	evaluated
	evaluator *Evaluator
	tenant    *fleet.Tenant
}

// read gives the scalars of a merged config their types, drops its nulls, and unifies
// it.
func (c *configReader) read(merged *node.Node) diag.List {
	merged = cmp.Or(merged, &node.Node{Kind: node.Map, Pos: diag.Pos{File: c.tenant.File, Line: 1}})
	merged, _ = merged.WithEmptyKeys()
	var ambiguities diag.List
	var uncertain []fieldpath.Path
	c.config, _, uncertain = resolveTypes(merged, c.generalKinds)
	errs := c.unify()
	if len(errs)+len(uncertain) == 0 {
		return nil
	}

	// Find the types of the values that failed again, this time with the tenant's
	// other settings. Replace unresolved values with _, so that they do not affect
	// the type check of other fields.
	for _, f := range errs {
		if f.Path.HasPrefix(closedConfigPath) {
			uncertain = append(uncertain, f.Path[1:])
		}
	}
	var doubted fieldpath.Set
	doubted.Add(uncertain...)
	// CUE's time grows with the square of the number of errors, so a search does not get them all.
	var leftOut map[string]bool
	if len(errs) > mostErrorsInSearch {
		leftOut = withOwnError(errs[mostErrorsInSearch:])
	}
	context := c.config.Rewrite(nil, func(r fieldpath.Path, n *node.Node) *node.Node {
		if n.Kind != node.Map && leftOut[r.Quoted()] {
			return node.Wildcard()
		}
		if written := merged.At(r); doubted.Overlaps(r) && (written.Kind == node.Untyped || written.Kind == node.Empty || written.IsNull()) && !c.hasOneType(r, written) {
			return node.Wildcard()
		}
		return n
	})
	// Each such search unifies the whole config several times. So it stops once enough values
	// are wrong even after it, and the tenant is sure to fail.
	var searched fieldpath.Set
	found := map[string]cue.Kind{}
	kindsAt := func(r fieldpath.Path) cue.Kind {
		if !searched.Overlaps(r) || context.At(r) == nil {
			return c.generalKinds(r)
		}
		key := r.Quoted()
		if _, done := found[key]; !done {
			found[key] = c.kindsInContext(context, r, merged.At(r))
		}
		return found[key]
	}
	for count := enoughMistakes; ; count *= 2 {
		searched.Add(uncertain[:min(count, len(uncertain))]...)
		var unsettled []fieldpath.Path
		c.config, ambiguities, unsettled = resolveTypes(merged, kindsAt)
		errs = c.unify()
		if count >= len(uncertain) || countWrong(uncertain[:count], unsettled, errs) >= enoughMistakes {
			return append(ambiguities, c.diagnose(errs)...)
		}
	}
}

const (
	enoughMistakes     = 12
	mostErrorsInSearch = 100
)

// withOwnError returns the quoted paths of the settings that are surely wrong.
func withOwnError(errs []cueval.FieldError) map[string]bool {
	wrong := map[string]bool{}
	for _, f := range errs {
		if f.Path.HasPrefix(closedConfigPath) && !f.IsDisjunction && !f.IsMissing() {
			wrong[f.Path[1:].Quoted()] = true
		}
	}
	return wrong
}

// countWrong counts the paths that still have no type, or that have an error of their own.
func countWrong(paths, unsettled []fieldpath.Path, errs []cueval.FieldError) (count int) {
	wrong := withOwnError(errs)
	for _, r := range unsettled {
		wrong[r.Quoted()] = true
	}
	for _, r := range paths {
		if wrong[r.Quoted()] {
			count++
		}
	}
	return count
}

func (c *configReader) kindsInContext(context *node.Node, r fieldpath.Path, written *node.Node) cue.Kind {
	if kinds := c.ownKinds(c.tenantData, context, r); kinds != cue.BottomKind {
		return c.dropStringKindIfRejected(kinds, context, r, written)
	}
	return c.generalKinds(r)
}

// dropStringKindIfRejected removes an ambiguity where the schema takes strings, but
// not this one: for bool | "auto", an unquoted no can only be false.
func (c *configReader) dropStringKindIfRejected(kinds cue.Kind, context *node.Node, r fieldpath.Path, written *node.Node) cue.Kind {
	if _, ambiguity := node.ReadScalar(written.Text(), cueval.ScalarTypes(kinds)); ambiguity == "" || c.accepts(c.tenantData, r, context.Replace(r, written.WithValue(written.Text())).Data()) {
		return kinds
	}
	return kinds &^ cue.StringKind
}

// hasOneType reports whether a scalar has the same type whatever else is set, as the
// bool of a condition has.
func (c *configReader) hasOneType(r fieldpath.Path, written *node.Node) bool {
	kinds := c.generalKinds(r)
	return written.Kind == node.Untyped && (kinds == cue.BoolKind || kinds == cue.IntKind || kinds == cue.StringKind)
}

// resolveTypes gives each unquoted scalar its type, and drops each null that the
// schema does not take, so that the default applies. uncertain lists the paths of ambiguous scalars
// and of keys with no value that may be unknown.
func resolveTypes(merged *node.Node, kindsAt func(fieldpath.Path) cue.Kind) (settled *node.Node, ambiguities diag.List, uncertain []fieldpath.Path) {
	settled = merged.Rewrite(nil, func(r fieldpath.Path, n *node.Node) *node.Node {
		switch {
		case n.Kind == node.Untyped:
			value, ambiguity := node.ReadScalar(n.Text(), cueval.ScalarTypes(kindsAt(r)))
			if ambiguity == "" {
				return n.WithValue(value)
			}
			ambiguities, uncertain = append(ambiguities, cueval.Ambiguous(diag.Config, r, n, ambiguity)), append(uncertain, r)
			return n.AsWildcard()
		case n.Kind == node.Empty:
			if kindsAt(r) != cue.BottomKind {
				return nil
			}
			uncertain = append(uncertain, r)
			return n.WithValue(nil) // to be reported as an unknown field
		case n.IsNull() && !r.Last().IsIndex():
			// A null for a field that does not exist stays, to be reported.
			if kinds := kindsAt(r); kinds != cue.BottomKind && kinds&cue.NullKind == 0 {
				return nil
			}
		}
		return n
	})
	return settled, ambiguities, uncertain
}

// unify fills the package in, and returns what is wrong with the config.
func (c *configReader) unify() []cueval.FieldError {
	c.filled = c.schema.Fill(c.tenantData, c.config.Data())
	config := c.filled.At(closedConfigPath)
	errs := cueval.FieldErrors(config.Validate(cue.Concrete(true)))
	for i, f := range errs {
		if f.IsForbidden() && len(f.Path) <= len(closedConfigPath) {
			errs[i].Path = closedConfigPath.Join(cueval.ForbiddenField(config, c.config))
		}
	}
	return errs
}
