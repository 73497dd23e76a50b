package cueval

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

const definitionsFile = "fleetgen-definitions.cue"

// DefinitionsSource is the CUE of fleetgen's own definitions.
//
//go:embed definitions.cue
var DefinitionsSource string

// rule is what a definition requires of one value. Data is checked against rules and
// not unified with the definition: that is many times faster, finds every mistake in
// one pass, and keeps the line of each.
type rule struct {
	kinds        cue.Kind
	fields       map[string]*rule // of a closed struct
	each         *rule            // of any field, or any item
	required     bool
	defaultValue *node.Node
	// constraint is set where a scalar's type does not say everything.
	constraint *cue.Value
	// meaning describes the constraint, where a commented definition holds it.
	meaning string
	// lastValid is the scalar that last met the constraint. Tenants mostly repeat it.
	lastValid any
}

// Definition is one of fleetgen's own definitions, such as #Layer. It is safe for
// concurrent use.
type Definition struct {
	root    *rule
	isLayer bool
	// lock is shared by the definitions of one CUE context. It also guards lastValid.
	lock *sync.Mutex
}

// Definitions are fleetgen's own definitions, ready to check data.
type Definitions struct{ Fleet, App, Layer, Waves, ImageRelease, KeptImages *Definition }

// NewDefinitions compiles the definitions for one run.
func NewDefinitions() Definitions {
	all, lock := DefinitionValues(), &sync.Mutex{}
	named := func(name string) *Definition {
		return &Definition{root: ruleOf(all.LookupPath(cue.MakePath(cue.Def(name)))), isLayer: name == "#Layer", lock: lock}
	}
	return Definitions{
		Fleet: named("#Fleet"), App: named("#App"), Layer: named("#Layer"), Waves: named("#Waves"),
		ImageRelease: named("#ImageRelease"), KeptImages: named("#KeptImages"),
	}
}

// DefinitionValues compiles the struct that holds the definitions, in a new context.
func DefinitionValues() cue.Value {
	return cuecontext.New().CompileString(DefinitionsSource, cue.Filename(definitionsFile)).LookupPath(cue.ParsePath("fleetgen"))
}

// Fields lists the fields that the definition has, sorted.
func (d *Definition) Fields() []string { return slices.Sorted(maps.Keys(d.root.fields)) }

// IsMap reports whether the definition has a field of this name that holds a map.
func (d *Definition) IsMap(field string) bool {
	return d.root.fields[field] != nil && d.root.fields[field].kinds == cue.StructKind
}

func ruleOf(value cue.Value) *rule {
	s := &rule{kinds: value.IncompleteKind()}
	switch s.kinds {
	case cue.StructKind:
		for fields, _ := value.Fields(cue.Optional(true)); fields.Next(); {
			if s.fields == nil {
				s.fields = map[string]*rule{}
			}
			field := ruleOf(fields.Value())
			field.required = fields.Selector().ConstraintType() == cue.RequiredConstraint
			s.fields[fields.Selector().Unquoted()] = field
		}
		if each := value.LookupPath(cue.MakePath(cue.AnyString)); each.Exists() {
			s.each = ruleOf(each)
		}
	case cue.ListKind:
		s.each = ruleOf(value.LookupPath(cue.MakePath(cue.AnyIndex)))
	case cue.StringKind, cue.IntKind, cue.BoolKind:
		if fallback, ok := value.Default(); ok {
			s.defaultValue = &node.Node{Value: Scalar(fallback)}
		}
		if op, _ := value.Expr(); op != cue.NoOp {
			s.constraint = &value
		}
		if root, path := value.ReferencePath(); root.Exists() {
			for _, comment := range root.LookupPath(path).Doc() {
				_, s.meaning, _ = strings.Cut(strings.TrimSuffix(strings.TrimSpace(comment.Text()), "."), " is ")
			}
		}
	default:
	}
	return s
}

var anyValue = &rule{kinds: cue.TopKind}

// ruleCheck checks one tree against a definition. In a layer it allows nulls,
// which remove what earlier layers set, and leaves config for #Config to check.
type ruleCheck struct {
	*Definition
	findings diag.List
}

// Check returns the tree with its scalars typed and its defaults filled in,
// without the parts that do not fit. Findings name fields from the given path.
func (d *Definition) Check(n *node.Node, r fieldpath.Path) (*node.Node, diag.List) {
	c := ruleCheck{Definition: d}
	checked := c.value(n, d.root, r)
	return checked, c.findings
}

func (c *ruleCheck) report(d diag.Diagnostic) *node.Node {
	c.findings = append(c.findings, d)
	return nil
}

func (c *ruleCheck) value(n *node.Node, s *rule, r fieldpath.Path) *node.Node {
	if n.Kind == node.Untyped {
		value, ambiguity := node.ReadScalar(n.Text(), ScalarTypes(s.kinds))
		if ambiguity != "" {
			return c.report(Ambiguous(diag.Input, r, n, ambiguity))
		}
		n = n.WithValue(value)
	}
	switch {
	case kindOf(n)&s.kinds == 0 && len(r) == 0:
		return c.report(diag.New(diag.Input, n.Pos, "the file must hold a map, but holds %s", typePhrase(kindOf(n).String())).
			WithHint("write key: value lines; the keys are %s", diag.Some(slices.Sorted(maps.Keys(s.fields)), 6)))
	case kindOf(n)&s.kinds == 0 && s.kinds == cue.BoolKind|cue.StructKind: // a patch, or false for no object
		return c.report(WrongType(r, n, "a map or false").Finding(diag.Input, r, n))
	case kindOf(n)&s.kinds == 0:
		// Quotes are no help to a value that is not among the choices anyway.
		if s.constraint != nil && s.kinds == cue.StringKind && n.Kind == node.Scalar && c.constrained(n.WithValue(node.Literal(n)), s, r) == nil {
			return nil
		}
		return c.report(WrongType(r, n, typePhrase(s.kinds.String())).Finding(diag.Input, r, n))
	case n.Kind == node.Map:
		return c.fields(n, s, r)
	case n.Kind == node.List:
		out := *n
		out.Items = nil
		for i, item := range n.Items {
			if item = c.value(item, s.inner(), r.Index(i)); item != nil {
				out.Items = append(out.Items, item)
			}
		}
		return &out
	case s.constraint != nil:
		return c.constrained(n, s, r)
	}
	return n
}

func (s *rule) inner() *rule {
	if s.each == nil {
		return anyValue
	}
	return s.each
}

func (c *ruleCheck) constrained(n *node.Node, s *rule, r fieldpath.Path) *node.Node {
	c.lock.Lock()
	defer c.lock.Unlock()
	if n.Value == s.lastValid {
		return n
	}
	err := s.constraint.FillPath(cue.Path{}, Expr(n.Value)).Validate()
	switch {
	case err == nil:
		s.lastValid = n.Value
		return n
	case s.meaning != "":
		return c.report(mustBe(r, n, "be "+s.meaning).Finding(diag.Input, r, n))
	}
	return c.report(Mismatch(r, n, FieldErrors(err)[0]).Finding(diag.Input, r, n))
}

func (c *ruleCheck) fields(n *node.Node, s *rule, r fieldpath.Path) *node.Node {
	out := *n
	out.Fields = make(map[string]*node.Node, len(n.Fields))
	var intended []string
	for _, key := range slices.Sorted(maps.Keys(n.Fields)) {
		field, want := n.Fields[key], s.inner()
		if s.fields != nil {
			want = s.fields[key]
		}
		switch {
		case want == nil:
			c.report(c.unknown(r.Key(key), field, s))
			intended = append(intended, diag.Nearest(key, slices.Sorted(maps.Keys(s.fields))))
			continue
		case c.isLayer && !want.required && field.IsNull():
		case c.isLayer && key == "config" && s.fields != nil && field.Kind == node.Map:
		default:
			field = c.value(field, want, r.Key(key))
		}
		if field != nil {
			out.Fields[key] = field
		}
	}
	for _, key := range slices.Sorted(maps.Keys(n.EmptyKeys)) {
		if s.fields != nil && s.fields[key] == nil && n.Fields[key] == nil {
			c.report(c.unknown(r.Key(key), &node.Node{KeyPos: n.EmptyKeys[key]}, s))
			intended = append(intended, diag.Nearest(key, slices.Sorted(maps.Keys(s.fields))))
		}
	}
	complete := true
	for key, want := range s.fields {
		switch {
		case out.Fields[key] != nil:
		case want.required:
			complete = false
			if n.Fields[key] == nil && !slices.Contains(intended, key) {
				c.report(diag.New(diag.Input, n.Pos, "%s is required", r.Key(key)).WithHint("add %s", key))
			}
		case want.defaultValue != nil:
			out.Fields[key] = &node.Node{Value: want.defaultValue.Value, Pos: n.Pos, KeyPos: n.Pos}
		}
	}
	if !complete && len(r) > 1 { // at the top there is more to check
		return nil
	}
	return &out
}

func (c *ruleCheck) unknown(r fieldpath.Path, n *node.Node, s *rule) diag.Diagnostic {
	d := UnknownField(diag.Input, r, n, slices.Sorted(maps.Keys(s.fields)))
	if key, known := r.Last().Key, slices.Sorted(maps.Keys(s.fields)); c.isLayer && len(r) == 1 && diag.Nearest(key, known) == "" && !hasNonBreakingSpace(key) {
		d.Hint = "the app's settings go under \"config:\"; " + diag.Suggest(key, known, "fields here")
	}
	return d
}
