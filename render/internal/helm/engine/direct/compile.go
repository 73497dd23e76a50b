package direct

import (
	"slices"
	"text/template"
	"text/template/parse"
)

// flow says how a statement ended.
type flow uint8

const (
	finished flow = iota
	breaking
	continuing
)

type (
	statement  func(s *State, dot any) flow
	expression func(s *State, dot any) any
)

// compiler turns one template into closures. Each variable gets a slot on the stack.
type compiler struct {
	resolve func(*parse.IdentifierNode) Function
	visible []variable
	slots   int
}

type variable struct {
	name string
	slot int
}

func unsupported(*State, any) any {
	GiveUp()
	return nil
}

func (c *compiler) declare(name string) int {
	c.visible = append(c.visible, variable{name, c.slots})
	c.slots++
	return c.slots - 1
}

// slot returns -1 for a variable that the parser allows and that does not exist here.
func (c *compiler) slot(name string) int {
	for _, v := range slices.Backward(c.visible) {
		if v.name == name {
			return v.slot
		}
	}
	return -1
}

// targets returns the slots that a pipeline sets.
func (c *compiler) targets(pipe *parse.PipeNode) (slots []int) {
	for _, v := range pipe.Decl {
		if pipe.IsAssign {
			slots = append(slots, c.slot(v.Ident[0]))
		} else {
			slots = append(slots, c.declare(v.Ident[0]))
		}
	}
	return slots
}

// list keeps the variables that it declares to itself.
func (c *compiler) list(list *parse.ListNode) statement {
	var statements []statement
	if outer := len(c.visible); list != nil {
		for _, node := range list.Nodes {
			statements = append(statements, c.statement(node))
		}
		c.visible = c.visible[:outer]
	}
	if len(statements) == 1 {
		return statements[0]
	}
	return func(s *State, dot any) flow {
		for _, next := range statements {
			if end := next(s, dot); end != finished {
				return end
			}
		}
		return finished
	}
}

func (c *compiler) statement(node parse.Node) statement {
	switch node := node.(type) {
	case *parse.TextNode:
		return func(s *State, _ any) flow {
			s.out = append(s.out, node.Text...)
			return finished
		}
	case *parse.ActionNode:
		value, prints := c.pipeline(node.Pipe), len(node.Pipe.Decl) == 0
		return func(s *State, dot any) flow {
			if result := value(s, dot); prints {
				s.out = appendPrinted(s.out, result)
			}
			return finished
		}
	case *parse.TemplateNode:
		value := c.pipeline(node.Pipe)
		return func(s *State, dot any) flow {
			s.run(s.Templates[node.Name], value(s, dot))
			return finished
		}
	case *parse.IfNode:
		return c.branch(&node.BranchNode)
	case *parse.WithNode:
		return c.branch(&node.BranchNode)
	case *parse.RangeNode:
		return c.loop(node)
	case *parse.BreakNode:
		return func(*State, any) flow { return breaking }
	case *parse.ContinueNode:
		return func(*State, any) flow { return continuing }
	}
	return func(*State, any) flow {
		GiveUp()
		return finished
	}
}

func (c *compiler) branch(node *parse.BranchNode) statement {
	outer, isWith := len(c.visible), node.NodeType == parse.NodeWith
	condition, then, otherwise := c.pipeline(node.Pipe), c.list(node.List), c.list(node.ElseList)
	c.visible = c.visible[:outer]
	return func(s *State, dot any) flow {
		switch value := condition(s, dot); {
		case !isTrue(value):
			return otherwise(s, dot)
		case isWith:
			return then(s, value)
		}
		return then(s, dot)
	}
}

func (c *compiler) loop(node *parse.RangeNode) statement {
	outer := len(c.visible)
	over, targets := c.commands(node.Pipe.Cmds), c.targets(node.Pipe)
	body, otherwise := c.list(node.List), c.list(node.ElseList)
	c.visible = c.visible[:outer]
	return func(s *State, dot any) flow {
		collection := over(s, dot)
		s.assign(targets, collection)
		keys, items := entries(plain(collection))
		for i := range items.count {
			item := items.at(i)
			switch {
			case len(targets) < 2:
			case keys == nil:
				s.assign(targets[:1], i)
			default:
				s.assign(targets[:1], keys[i])
			}
			s.assign(targets[max(0, len(targets)-1):], item)
			if len(s.out) > s.MaxOutput {
				GiveUp()
			}
			if body(s, item) == breaking {
				break
			}
		}
		if items.count == 0 && otherwise(s, dot) != finished {
			GiveUp()
		}
		return finished
	}
}

func (s *State) assign(slots []int, value any) {
	for _, slot := range slots {
		if slot < 0 {
			GiveUp()
		}
		s.stack[s.base+slot] = value
	}
}

func (c *compiler) pipeline(pipe *parse.PipeNode) expression {
	if pipe == nil {
		return constant(nil)
	}
	value, targets := c.commands(pipe.Cmds), c.targets(pipe)
	if targets == nil {
		return value
	}
	return func(s *State, dot any) any {
		result := value(s, dot)
		s.assign(targets, result)
		return result
	}
}

func (c *compiler) commands(commands []*parse.CommandNode) (value expression) {
	for _, command := range commands {
		value = c.command(command.Args[0], command.Args[1:], value)
	}
	return value
}

// command is given the command before it in the pipeline, or nil.
func (c *compiler) command(head parse.Node, operands []parse.Node, piped expression) expression {
	if name, ok := head.(*parse.IdentifierNode); ok {
		args := c.operands(operands)
		if name.Ident == "and" || name.Ident == "or" {
			return shortCircuit(name.Ident == "or", args, piped)
		}
		function := c.resolve(name)
		if function == nil {
			function = builtin(name.Ident)
		}
		return call(function, args, piped)
	}
	if len(operands) > 0 || piped != nil {
		receiver, names := c.chain(head)
		if len(names) == 0 {
			return unsupported
		}
		last := len(names) - 1
		return methodCall(fields(receiver, names[:last]), names[last], c.operands(operands), piped)
	}
	if head.Type() == parse.NodeNil {
		return unsupported
	}
	value := c.operand(head)
	return func(s *State, dot any) any { return withoutNull(value(s, dot)) }
}

func (c *compiler) operands(nodes []parse.Node) (all []expression) {
	for _, node := range nodes {
		all = append(all, c.operand(node))
	}
	return all
}

func (c *compiler) operand(node parse.Node) expression {
	switch node := node.(type) {
	case *parse.StringNode:
		return constant(node.Text)
	case *parse.BoolNode:
		return constant(node.True)
	case *parse.NilNode:
		return constant(nil)
	case *parse.NumberNode:
		return number(node)
	case *parse.IdentifierNode:
		return c.command(node, nil, nil)
	case *parse.PipeNode:
		if len(node.Decl) > 0 && !node.IsAssign { // whether it is declared can depend on and or or
			return unsupported
		}
		return c.pipeline(node)
	}
	return fields(c.chain(node))
}

// chain splits an operand into a value and the fields that follow it.
func (c *compiler) chain(node parse.Node) (expression, []string) {
	theDot := func(_ *State, dot any) any { return dot }
	switch node := node.(type) {
	case *parse.DotNode:
		return theDot, nil
	case *parse.FieldNode:
		return theDot, node.Ident
	case *parse.ChainNode:
		return c.operand(node.Node), node.Field
	case *parse.VariableNode:
		if slot := c.slot(node.Ident[0]); slot >= 0 {
			return func(s *State, _ any) any { return s.stack[s.base+slot] }, node.Ident[1:]
		}
	}
	return unsupported, nil
}

// number has text/template decide the type of a literal: 1e3 and 0x1p4 are floats, and 0x1e is not.
func number(node *parse.NumberNode) expression {
	var value any
	if !Try(func() { value = evaluate(template.Must(template.New("").Parse(keeping(node.Text))), nil) }) {
		return unsupported
	}
	return constant(value)
}

func constant(value any) expression { return func(*State, any) any { return value } }

// call evaluates the piped value first and passes it last, as text/template does.
func call(function Function, args []expression, piped expression) expression {
	return func(s *State, dot any) any {
		var last any
		if piped != nil {
			last = piped(s, dot)
		}
		start := len(s.stack)
		for _, arg := range args {
			value := arg(s, dot)
			s.stack = append(s.stack, value)
		}
		if piped != nil {
			s.stack = append(s.stack, last)
		}
		result := function(s, s.stack[start:])
		s.stack = s.stack[:start]
		return result
	}
}

func shortCircuit(stopAt bool, args []expression, piped expression) expression {
	if len(args) == 0 && piped == nil {
		return unsupported
	}
	return func(s *State, dot any) (value any) {
		var last any
		if piped != nil {
			last = piped(s, dot)
		}
		for _, arg := range args {
			if value = withoutNull(arg(s, dot)); isTrue(value) == stopAt {
				return value
			}
		}
		if piped != nil {
			return last
		}
		return value
	}
}
