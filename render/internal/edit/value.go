package edit

import (
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/cueval"
	"github.com/fleetgen/fleetgen/render/internal/describe"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// typeAt returns what a layer may hold at a path, or nil if that is not known.
func typeAt(t *describe.Type, at fieldpath.Path) *describe.Type {
	for _, step := range at {
		if t == nil {
			return nil
		}
		next := t.Field(step.Key)
		for _, form := range t.Forms {
			if next == nil && (form.Kind == describe.Array) == step.IsIndex() {
				next = form.Each
			}
		}
		t = next
	}
	return t
}

// takes reports whether a type allows a kind of value. One that is not known allows all.
func takes(t *describe.Type, kind describe.Kind) bool {
	return t == nil || len(t.Forms) == 0 || slices.ContainsFunc(t.Forms, func(form describe.Form) bool { return form.Kind == kind })
}

func scalarTypes(t *describe.Type) node.Types {
	return node.Types{
		Bool: takes(t, describe.Boolean), String: takes(t, describe.String),
		Int: takes(t, describe.Integer) || takes(t, describe.Number), Float: takes(t, describe.Number),
	}
}

// readValue reads what the user typed. It is YAML if it is in quotes, [brackets] or
// {braces}, and otherwise one scalar, whatever characters it has. old is the value that
// it replaces, or nil. typed asks for no node.Untyped, which only a YAML file can hold.
func readValue(a Assignment, t *describe.Type, old *node.Node, typed bool) (*node.Node, diag.List) {
	value := &node.Node{Value: a.Text}
	parsed, problems := node.ParseYAML([]byte(a.Text), "")
	switch first := a.Text[:min(1, len(a.Text))]; {
	case a.Text == "null":
		value.Value = nil
	case (first == `"` || first == "'") && strings.HasSuffix(a.Text, first) && problems == nil && parsed.Kind == node.Scalar:
		value = parsed
	case first == "[" && takes(t, describe.Array), first == "{" && takes(t, describe.Object):
		if problems == nil {
			value = parsed
		} else if !takes(t, describe.String) || !strings.HasPrefix(a.Text, "{{") { // a template for Helm's tpl
			return nil, diag.List{diag.New(diag.Input, diag.Pos{}, "the value of %s starts with %s, but is not valid YAML", a.Path, first).
				WithHint("write a list as [a, b] and a map as {key: value}; put text in quotes")}
		}
	case !node.MeaningsOf(a.Text).IsOnlyText():
		value = readScalar(a.Text, scalarTypes(t), old)
	}
	var findings diag.List
	value = value.Rewrite(a.Path, func(at fieldpath.Path, n *node.Node) *node.Node {
		if !typed || n.Kind != node.Untyped {
			return n
		}
		meant, ambiguity := node.ReadScalar(n.Text(), scalarTypes(typeAt(t, at[len(a.Path):])))
		if ambiguity != "" {
			findings = append(findings, cueval.Ambiguous(diag.Input, at, &node.Node{Value: n.Value}, ambiguity))
		}
		return n.WithValue(meant)
	})
	return value, findings
}

// readScalar decides whether a text that could be a number or a bool gets quotes.
func readScalar(text string, accepted node.Types, old *node.Node) *node.Node {
	meant, ambiguity := node.ReadScalar(text, accepted)
	_, isText := meant.(string)
	wasText := old != nil && old.Kind == node.Scalar && old.Text() != ""
	switch {
	case old != nil && old.Kind == node.Untyped && isText: // the file had no quotes either
	case isText && ambiguity == "", accepted.String && wasText && (ambiguity != "" || !node.MeaningsOf(old.Text()).IsOnlyText()):
		return &node.Node{Value: text}
	case meant == true || meant == false: // a spreadsheet writes TRUE
		text = node.Literal(&node.Node{Value: meant})
	}
	return &node.Node{Kind: node.Untyped, Value: text}
}
