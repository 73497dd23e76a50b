package engine

import (
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"
	"text/template/parse"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	helmengine "helm.sh/helm/v3/pkg/engine"

	"github.com/fleetgen/fleetgen/render/internal/helm/engine/direct"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// siteOfTpl is the site of each call in a text that tpl executes.
const siteOfTpl = -1

// definition is a template that package direct can execute.
type definition struct {
	*direct.Template
	isEmpty bool
}

// definitions are those of one text, by name. The text's own template has the name "".
type definitions map[string]definition

// define returns nil for a text that Helm cannot parse. sites has the watched calls, by offset.
func define(trees map[string]*parse.Tree, sites map[int]int) definitions {
	if trees == nil {
		return nil
	}
	all, isValid := definitions{}, true
	for name, tree := range trees {
		inspect(tree.Root, func(node parse.Node) {
			if function, ok := node.(*parse.IdentifierNode); ok && functions()[function.Ident] == nil && !direct.IsBuiltin(function.Ident) {
				isValid = false
			}
		})
		all[name] = definition{isEmpty: parse.IsEmptyTree(tree.Root), Template: direct.New(tree, func(function *parse.IdentifierNode) direct.Function {
			site, isWatched := sites[int(function.Pos)]
			return functionAt(function.Ident, site, isWatched)
		})}
	}
	if !isValid {
		return nil
	}
	return all
}

// directTemplates gathers a variant's templates as Helm does: it parses the files in
// their order of execution, and the last definition that is not empty wins. It
// returns nil if Helm would fail.
func (v *variant) directTemplates() map[string]*direct.Template {
	all := map[string]*direct.Template{}
	for _, fileName := range slices.SortedFunc(maps.Keys(v.named), executionOrder) {
		t := v.named[fileName]
		if strings.EqualFold(t.chart.Metadata.Type, "library") && !strings.HasPrefix(path.Base(fileName), "_") {
			continue
		}
		if v.defined[t.file] == nil {
			return nil
		}
		for name, d := range v.defined[t.file] {
			if name == "" {
				name = fileName
			}
			if all[name] == nil || !d.isEmpty {
				all[name] = d.Template
			}
		}
	}
	return all
}

// rootScope has Helm make the scopes of a chart and its subcharts. Only Helm can make their .Files.
func rootScope(c *chart.Chart) (scope chartutil.Values) {
	bare := copyChart(c)
	for c := range Charts(bare) {
		c.Templates = nil
	}
	bare.Templates = []*chart.File{{Name: "templates/keep", Data: []byte("{{ call .Values.keep . }}")}}
	keep := func(root chartutil.Values) string {
		scope = root
		return ""
	}
	_, _ = helmengine.Render(bare, chartutil.Values{"Values": manifest.Map{"keep": keep}}) // no scope is the only way to fail
	return scope
}

// executeDirectly carries out a run without Helm's engine, and reports whether it
// could. If not, the run's values may have been changed.
func (v *variant) executeDirectly(r *run) bool {
	if v.templates == nil || v.rootScope == nil {
		return false
	}
	state := v.states.Get().(*direct.State)
	state.Templates, state.MaxOutput, state.Caller, r.isDirect = v.templates, int(r.maxOutput()), r, true
	done := direct.Try(func() {
		r.steps(v.rootScope, func(s step) bool {
			s.Wrote(state.Execute(v.templates[s.Name], s.Scope))
			return true
		})
	})
	if done {
		state.Caller = nil
		v.states.Put(state)
	}
	return done
}

func newStatePool() *sync.Pool { return &sync.Pool{New: func() any { return new(direct.State) }} }

// functionAt returns what a name means at one place of a template.
func functionAt(name string, site int, isWatched bool) direct.Function {
	if alias, ok := aliases[name]; ok {
		name = alias
	}
	if !isWatched {
		return functions()[name]
	}
	at := func(s *direct.State) call {
		c := call{run: s.Caller.(*run), site: site, function: name}
		if site == siteOfTpl {
			c.site = c.run.tplSite
		}
		return c
	}
	// The commonest calls avoid reflection.
	switch name {
	case "tpl":
		return func(s *direct.State, args []any) any {
			direct.Expect(args, 2)
			return at(s).tplDirectly(s, direct.Arg[string](args[0]), direct.Arg[any](args[1]))
		}
	case "toYaml":
		return func(s *direct.State, args []any) any {
			direct.Expect(args, 1)
			return at(s).ToYaml(direct.Arg[any](args[0]))
		}
	case "set":
		return func(s *direct.State, args []any) any {
			direct.Expect(args, 3)
			return at(s).Set(direct.Arg[manifest.Map](args[0]), direct.Arg[string](args[1]), direct.Arg[any](args[2]))
		}
	}
	methodName, _ := method(name)
	found, _ := reflect.TypeFor[call]().MethodByName(methodName)
	function := direct.Adapt(found.Func.Interface())
	return func(s *direct.State, args []any) any { return function(s, append([]any{at(s)}, args...)) }
}

// tplDirectly parses each text once. Helm copies all of the chart's templates for
// each call, so that the text can define its own. Such a text is left to Helm.
func (c call) tplDirectly(s *direct.State, text string, dot any) string {
	if strings.Contains(text, "{{") {
		defined := c.run.variant.tplTexts.Get(text, func() definitions {
			trees, sites := ParseTemplate(text), map[int]int{}
			callEdits(text, trees, func(offset int) int {
				sites[offset] = siteOfTpl
				return 0
			})
			return define(trees, sites)
		})
		if len(defined) != 1 {
			direct.GiveUp()
		}
		outer := c.run.tplSite
		c.run.tplSite = c.site
		text = s.Execute(defined[""].Template, dot)
		c.run.tplSite = outer
	}
	return strings.ReplaceAll(text, "<no value>", "")
}
