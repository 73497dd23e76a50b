package engine

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template/parse"

	"helm.sh/helm/v3/pkg/chart"
)

// withWatchedCalls returns a rewritten copy of a template, and records its call sites and definitions.
func (e *Engine) withWatchedCalls(file *chart.File) *chart.File {
	text := string(file.Data)
	line, counted := 1, 0
	trees, sites := ParseTemplate(text), map[int]int{}
	edits := callEdits(text, trees, func(offset int) int {
		sites[offset] = len(e.sites)
		line, counted = line+strings.Count(text[counted:offset], "\n"), offset
		e.sites = append(e.sites, Site{file, line})
		return len(e.sites) - 1
	})
	e.defined[file] = define(trees, sites)
	for _, tree := range trees {
		edits = append(edits, loopEdits(text, tree)...)
	}
	return &chart.File{Name: file.Name, Data: []byte(applyEdits(text, edits))}
}

// aliases are other names for watched functions. The os ones are mapped to
// their slash forms, which they equal everywhere but on Windows.
var aliases = map[string]string{
	"date_in_zone": "dateInZone",
	"osBase":       "base", "osClean": "clean", "osDir": "dir", "osExt": "ext", "osIsAbs": "isAbs",
}

// method names the method of call that replaces a function, if any does.
func method(function string) (string, bool) {
	name := strings.ToUpper(function[:1]) + function[1:]
	return name, methodNames()[name] && name != function
}

var methodNames = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for m := range reflect.TypeFor[call]().Methods() {
		names[m.Name] = true
	}
	return names
})

const callFormat = `(lookup "fleetgen" "%d" "" "%s").site.%s`

var (
	rewrittenCall = regexp.MustCompile(`\(lookup "fleetgen" "\d+" "" "(\w+)"\)\.site\.\w+`)
	rewrittenTpl  = regexp.MustCompile(`\(\(lookup "fleetgen" "\d+" "" "tpl"\)\.site\.Tpl ((?:[^()]|\([^()]*\))*)\)`)
)

// restore undoes the rewriting in source that an error message quotes.
func restore(text string) string {
	return rewrittenCall.ReplaceAllString(rewrittenTpl.ReplaceAllString(text, "$1"), "$1")
}

// ParseTemplate returns a file's own template, under the name "", and those
// that it defines. It returns none for a syntax error, which Helm will report.
func ParseTemplate(text string) map[string]*parse.Tree {
	trees := map[string]*parse.Tree{}
	tree := parse.New("")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", trees); err != nil {
		return nil
	}
	return trees
}

// edit replaces the bytes from start to end.
type edit struct {
	start, end int
	text       string
}

// callEdits routes the watched calls of a parsed text through call. number is
// asked for the number of each call site, in source order.
func callEdits(text string, trees map[string]*parse.Tree, number func(offset int) int) []edit {
	var calls []*parse.IdentifierNode
	harmless := map[parse.Node]bool{}
	for _, tree := range trees {
		inspect(tree.Root, func(node parse.Node) {
			switch node := node.(type) {
			case *parse.PipeNode:
				markHarmless(node, harmless)
			case *parse.IdentifierNode:
				// A tpl that is given no text is not marked, and Helm will object to it.
				if safe, marked := harmless[node]; !safe && (marked || node.Ident != "tpl") {
					calls = append(calls, node)
				}
			}
		})
	}
	slices.SortFunc(calls, func(a, b *parse.IdentifierNode) int { return int(a.Pos - b.Pos) })

	var edits []edit
	for _, node := range calls {
		start, end, function := int(node.Pos), int(node.Pos)+len(node.Ident), node.Ident
		if alias, ok := aliases[function]; ok {
			function = alias
		}
		name, watched := method(function)
		switch {
		case watched && function == "tpl":
			// Only Helm can run tpl, so it is the text that passes through call.
			last := operandEnd(text, end)
			edits = append(edits, edit{end, end, " (" + fmt.Sprintf(callFormat, number(start), function, name)}, edit{last, last, ")"})
		case watched:
			edits = append(edits, edit{start, end, fmt.Sprintf(callFormat, number(start), function, name)})
		case function != node.Ident:
			edits = append(edits, edit{start, end, function})
		}
	}
	return edits
}

func applyEdits(text string, edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return a.start - b.start })
	var out strings.Builder
	done := 0
	for _, e := range edits {
		out.WriteString(text[done:e.start] + e.text)
		done = e.end
	}
	return out.String() + text[done:]
}

// markHarmless notes the common calls of a pipeline that need no watching.
func markHarmless(pipe *parse.PipeNode, harmless map[parse.Node]bool) {
	for i, command := range pipe.Cmds {
		switch functionOf(command) {
		case "keys":
			harmless[command.Args[0]] = i+1 < len(pipe.Cmds) && functionOf(pipe.Cmds[i+1]) == "sortAlpha"
		case "indent", "nindent":
			if len(command.Args) > 1 {
				width, ok := command.Args[1].(*parse.NumberNode)
				harmless[command.Args[0]] = ok && width.IsInt && width.Int64 < 100
			}
		case "join":
			harmless[command.Args[0]] = isLiteral(command, 1)
		case "replace":
			harmless[command.Args[0]] = isLiteral(command, 2)
		case "tpl":
			harmless[command.Args[0]] = len(command.Args) == 1
		}
	}
}

func isLiteral(command *parse.CommandNode, argument int) bool {
	return argument < len(command.Args) && command.Args[argument].Type() == parse.NodeString
}

func functionOf(command *parse.CommandNode) string {
	if function, ok := command.Args[0].(*parse.IdentifierNode); ok {
		return function.Ident
	}
	return ""
}

// operandEnd returns the offset after the operand that follows from, in a text
// that is known to parse. Syntax trees record only where a node starts.
func operandEnd(text string, from int) int {
	i := len(text) - len(strings.TrimLeft(text[from:], " \t\r\n"))
	for depth := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"' || c == '\'' || c == '`':
			for i++; text[i] != c; i++ {
				if text[i] == '\\' && c != '`' {
					i++
				}
			}
		case depth == 0 && strings.IndexByte(" \t\r\n|)}", c) >= 0:
			return i
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
	}
	return i
}

// inspect visits a node and then all below it.
func inspect(node parse.Node, visit func(parse.Node)) {
	if reflect.ValueOf(node).IsNil() {
		return
	}
	visit(node)
	var below []parse.Node
	switch node := node.(type) {
	case *parse.ListNode:
		below = node.Nodes
	case *parse.CommandNode:
		below = node.Args
	case *parse.PipeNode:
		for _, command := range node.Cmds {
			below = append(below, command)
		}
	case *parse.ActionNode:
		below = []parse.Node{node.Pipe}
	case *parse.TemplateNode:
		below = []parse.Node{node.Pipe}
	case *parse.ChainNode:
		below = []parse.Node{node.Node}
	case *parse.IfNode:
		below = []parse.Node{node.Pipe, node.List, node.ElseList}
	case *parse.RangeNode:
		below = []parse.Node{node.Pipe, node.List, node.ElseList}
	case *parse.WithNode:
		below = []parse.Node{node.Pipe, node.List, node.ElseList}
	}
	for _, child := range below {
		inspect(child, visit)
	}
}
