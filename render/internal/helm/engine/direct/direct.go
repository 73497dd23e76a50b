// Package direct executes parsed Go templates several times as fast as
// text/template. Each template is turned into closures once, and these work on
// plain maps and strings, with reflection only for other types.
//
// It handles only the cases that succeed. On any error, and on anything that it
// does not support, it gives up, and the caller has text/template do the work
// again. So every error message still comes from there.
package direct

import (
	"sync"
	"text/template/parse"
)

// maxDepth is far above what charts need, and far below Helm's own limit.
const maxDepth = 200

// Function is a template function. It must not keep args, and panics to give up.
type Function func(s *State, args []any) any

// Template is safe for concurrent use.
type Template struct {
	compiled func() *program
}

type program struct {
	body      statement
	variables int
}

// New returns a template that is compiled on first use. resolve gives the function
// that a name stands for at one place, or nil for one of text/template's own.
func New(tree *parse.Tree, resolve func(*parse.IdentifierNode) Function) *Template {
	return &Template{sync.OnceValue(func() *program {
		c := compiler{resolve: resolve}
		c.declare("$")
		body := c.list(tree.Root)
		return &program{body, c.slots}
	})}
}

// State is for one goroutine.
type State struct {
	Templates map[string]*Template
	// MaxOutput bounds the bytes that the open templates have written together.
	MaxOutput int
	// Caller is for the caller's own functions.
	Caller any

	out   []byte
	stack []any // variables and arguments
	base  int   // where the variables of the current template start
	depth int
}

// GiveUp ends the work that Try is running.
func GiveUp() { panic("direct: gave up") }

// Try reports whether work ran to its end. If not, its State cannot be used again.
func Try(work func()) (ok bool) {
	defer func() { _ = recover() }() // text/template also turns a function's panic into an error
	work()
	return true
}

// Execute returns what a template prints. Call it inside Try.
func (s *State) Execute(t *Template, dot any) string {
	start := len(s.out)
	s.run(t, dot)
	text := string(s.out[start:])
	s.out = s.out[:start]
	return text
}

func (s *State) run(t *Template, dot any) {
	if s.depth++; t == nil || s.depth > maxDepth || len(s.out) > s.MaxOutput {
		GiveUp()
	}
	p, outer := t.compiled(), s.base
	s.base = len(s.stack)
	s.stack = append(s.stack, make([]any, p.variables)...)
	s.stack[s.base] = dot
	p.body(s, dot)
	s.stack, s.base = s.stack[:s.base], outer
	s.depth--
}
