package cueval

import (
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"
)

// CUE evaluates a whole package again for each tenant that is filled in. fleet.teams and
// fleet.waive grow with the fleet, and are the same for every tenant. So where nothing
// refers to them, a tenant's package has them under "if false". Deleting them would
// leave imports unused, which is an error.

func isFleetWide(name string) bool { return name == "teams" || name == "waive" }

// disableFleetWide changes the files, and returns the function that changes them back.
func disableFleetWide(files []*ast.File) (restore func()) {
	var undo []func()
	disable := func(decls *[]ast.Decl, isChosen func(ast.Decl) bool) {
		original := *decls
		var kept, chosen []ast.Decl
		for _, decl := range original {
			if isChosen(decl) {
				chosen = append(chosen, decl)
			} else {
				kept = append(kept, decl)
			}
		}
		if chosen != nil {
			// As [{...}][0], since CUE would prepare each field that stands directly under an "if".
			body := &ast.EmbedDecl{Expr: &ast.IndexExpr{X: ast.NewList(&ast.StructLit{Elts: chosen}), Index: ast.NewLit(token.INT, "0")}}
			kept = append(kept, &ast.Comprehension{Clauses: []ast.Clause{&ast.IfClause{Condition: ast.NewBool(false)}}, Value: &ast.StructLit{Elts: []ast.Decl{body}}})
			*decls = kept
			undo = append(undo, func() { *decls = original })
		}
	}
	if !slices.ContainsFunc(files, mayReadFleetWide) {
		for _, file := range files {
			disable(&file.Decls, declaresOnlyFleetWide)
			for _, decl := range file.Decls {
				if fields := fleetLiteral(decl); fields != nil {
					disable(&fields.Elts, isFleetWideField)
				}
			}
		}
	}
	return func() {
		for _, step := range undo {
			step()
		}
	}
}

func labelOf(field *ast.Field) string {
	name, _, _ := ast.LabelName(field.Label)
	return name
}

// fleetLiteral returns the braces of "fleet: {...}", or nil for any other declaration.
func fleetLiteral(decl ast.Decl) *ast.StructLit {
	if field, ok := decl.(*ast.Field); ok && labelOf(field) == "fleet" {
		fields, _ := field.Value.(*ast.StructLit)
		return fields
	}
	return nil
}

func isFleetWideField(decl ast.Decl) bool {
	field, ok := decl.(*ast.Field)
	return ok && isFleetWide(labelOf(field))
}

// declaresOnlyFleetWide is true of "fleet: teams: ...", and of a loop around it.
func declaresOnlyFleetWide(decl ast.Decl) bool {
	all := func(fields *ast.StructLit, test func(ast.Decl) bool) bool {
		return fields != nil && len(fields.Elts) > 0 && !slices.ContainsFunc(fields.Elts, func(d ast.Decl) bool { return !test(d) })
	}
	if loop, ok := decl.(*ast.Comprehension); ok && loop.Fallback == nil {
		body, _ := loop.Value.(*ast.StructLit)
		return all(body, declaresOnlyFleetWide)
	}
	return all(fleetLiteral(decl), isFleetWideField)
}

// mayReadFleetWide goes by names, so it may find too much but never too little.
func mayReadFleetWide(file *ast.File) (found bool) {
	var visit func(n ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Field:
			_, hasLabelAlias := n.Label.(*ast.Alias)
			_, hasValueAlias := n.Value.(*ast.Alias)
			name := labelOf(n)
			found = found || (name == "fleet" || isFleetWide(name)) && (hasLabelAlias || hasValueAlias || n.Alias != nil)
			if _, isName := n.Label.(*ast.Ident); isName { // a label is no reference
				ast.Walk(n.Value, visit, nil)
				return false
			}
		case *ast.SelectorExpr:
			// fleet.name is harmless.
			from, isName := n.X.(*ast.Ident)
			if selected, _, _ := ast.LabelName(n.Sel); isName && from.Name == "fleet" && !isFleetWide(selected) {
				return false
			}
		case *ast.Ident:
			found = found || n.Name == "fleet" || n.Name == "self" || isFleetWide(n.Name)
		}
		return !found
	}
	for _, decl := range file.Decls {
		if _, isPackage := decl.(*ast.Package); !isPackage {
			ast.Walk(decl, visit, nil)
		}
	}
	return found
}
