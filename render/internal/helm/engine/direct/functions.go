package direct

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/fleetgen/fleetgen/render/internal/memo"
)

// Arg converts an argument for a parameter of type T.
func Arg[T any](value any) (converted T) {
	if target, wantsAny := any(&converted).(*any); wantsAny {
		*target = plain(value)
		return converted
	}
	if typed, ok := value.(T); ok {
		return typed
	}
	if values, ok := value.(chartutil.Values); ok {
		if typed, ok := any(map[string]any(values)).(T); ok {
			return typed
		}
	}
	return convert(value, reflect.TypeFor[T]()).Interface().(T)
}

func convert(value any, to reflect.Type) reflect.Value {
	if kind := to.Kind(); value == nil && (kind == reflect.Map || kind == reflect.Slice) || kind == reflect.Interface && plain(value) == nil {
		return reflect.Zero(to)
	}
	reflected := reflect.ValueOf(plain(value))
	if !reflected.IsValid() || !reflected.Type().AssignableTo(to) {
		GiveUp()
	}
	return reflected
}

// Expect gives up unless there are so many arguments.
func Expect(args []any, count int) {
	if len(args) != count {
		GiveUp()
	}
}

// Adapt turns a Go function into a Function. The common signatures need no reflection.
func Adapt(function any) Function {
	switch f := function.(type) {
	case func(string) string:
		return adapt1(f)
	case func(any) string:
		return adapt1(f)
	case func(any) bool:
		return adapt1(f)
	case func(any) int:
		return adapt1(f)
	case func(any) any:
		return adapt1(f)
	case func(string, string) string:
		return adapt2(f)
	case func(string, string) bool:
		return adapt2(f)
	case func(int, string) string:
		return adapt2(f)
	case func(string, any) bool:
		return adapt2(f)
	case func(map[string]any, string) bool:
		return adapt2(f)
	case func(map[string]any, string) any:
		return adapt2(f)
	case func(string, string, string) string:
		return adapt3(f)
	case func(any, any, bool) any:
		return adapt3(f)
	case func(...any) string:
		return func(_ *State, args []any) any { return f(plainArgs(args)...) }
	case func(...any) map[string]any:
		return func(_ *State, args []any) any { return f(plainArgs(args)...) }
	case func(any, ...any) any:
		return func(_ *State, args []any) any { return f(plain(args[0]), plainArgs(args[1:])...) }
	case func(string, ...any) string:
		return func(_ *State, args []any) any { return f(Arg[string](args[0]), plainArgs(args[1:])...) }
	}
	reflected := reflect.ValueOf(function)
	return func(_ *State, args []any) any { return callByReflection(reflected, args) }
}

func adapt1[A, R any](f func(A) R) Function {
	return func(_ *State, args []any) any {
		Expect(args, 1)
		return f(Arg[A](args[0]))
	}
}

func adapt2[A, B, R any](f func(A, B) R) Function {
	return func(_ *State, args []any) any {
		Expect(args, 2)
		return f(Arg[A](args[0]), Arg[B](args[1]))
	}
}

func adapt3[A, B, C, R any](f func(A, B, C) R) Function {
	return func(_ *State, args []any) any {
		Expect(args, 3)
		return f(Arg[A](args[0]), Arg[B](args[1]), Arg[C](args[2]))
	}
}

// plainArgs converts in place.
func plainArgs(args []any) []any {
	for i, arg := range args {
		args[i] = plain(arg)
	}
	return args
}

func callByReflection(function reflect.Value, args []any) any {
	signature, in := function.Type(), make([]reflect.Value, len(args))
	for i, arg := range args {
		if last := signature.NumIn() - 1; signature.IsVariadic() && i >= last {
			in[i] = convert(arg, signature.In(last).Elem())
		} else {
			in[i] = convert(arg, signature.In(i))
		}
	}
	results := function.Call(in)
	if len(results) > 2 || len(results) == 2 && (signature.Out(1) != reflect.TypeFor[error]() || !results[1].IsNil()) {
		GiveUp()
	}
	return results[0].Interface()
}

// IsBuiltin reports whether text/template itself has a function.
func IsBuiltin(name string) bool {
	return slices.Contains(builtinNames, name)
}

var builtinNames = strings.Fields("and call eq ge gt html index js le len lt ne not or print printf println slice urlquery")

// builtin returns one of text/template's own functions. Only their common cases are done here.
func builtin(name string) Function {
	common := func([]any) (any, bool) { return nil, false }
	switch name {
	case "print":
		return Adapt(fmt.Sprint)
	case "printf":
		return Adapt(fmt.Sprintf)
	case "not":
		return adapt1(func(value any) bool { return !isTrue(value) })
	case "index":
		common = index
	case "len":
		common = length
	case "eq", "ne", "lt", "gt":
		common = func(args []any) (any, bool) { return compare(name, args) }
	}
	return func(_ *State, args []any) any {
		if result, done := common(plainArgs(args)); done {
			return result
		}
		return callInTemplate(name, args)
	}
}

func index(args []any) (any, bool) {
	value := args[0]
	for _, key := range args[1:] {
		name, isName := key.(string)
		position, isPosition := key.(int)
		if sum, ok := key.(int64); ok {
			position, isPosition = int(sum), true
		}
		if values, ok := value.(chartutil.Values); ok {
			value = map[string]any(values)
		}
		if fields, ok := value.(map[string]any); ok && isName {
			value = fields[name]
		} else if items, ok := value.([]any); ok && isPosition {
			value = items[position]
		} else if texts, ok := value.([]string); ok && isPosition {
			value = addressable{reflect.ValueOf(texts).Index(position)}
		} else {
			return nil, false
		}
	}
	return value, len(args) > 1
}

func length(args []any) (any, bool) {
	Expect(args, 1)
	return reflect.ValueOf(args[0]).Len(), true
}

func compare(operator string, args []any) (result, done bool) {
	if len(args) != 2 {
		return false, false
	}
	a, isInt := args[0].(int)
	b, bothInts := args[1].(int)
	if operator == "lt" || operator == "gt" {
		return operator == "lt" && a < b || operator == "gt" && a > b, isInt && bothInts
	}
	switch args[0].(type) {
	case string, bool, int, int64, float64:
		return (args[0] == args[1]) == (operator == "eq"), args[1] == nil || reflect.TypeOf(args[0]) == reflect.TypeOf(args[1])
	}
	return false, false
}

type builtinUse struct {
	name string
	args int
}

var builtinTemplates memo.Map[builtinUse, *template.Template]

// callInTemplate has text/template call one of its own functions, which it does not export.
func callInTemplate(name string, args []any) any {
	t := builtinTemplates.Get(builtinUse{name, len(args)}, func() *template.Template {
		var text strings.Builder
		for i := range args {
			fmt.Fprintf(&text, " (index .args %d)", i)
		}
		return template.Must(template.New("").Parse(keeping(name + text.String())))
	})
	return evaluate(t, args)
}

// keeping returns a template text that hands the value of a pipeline to evaluate.
func keeping(pipeline string) string { return "{{ call .keep (" + pipeline + ") }}" }

func evaluate(t *template.Template, args []any) (result any) {
	keep := func(value any) string {
		result = value
		return ""
	}
	if t.Execute(io.Discard, map[string]any{"args": args, "keep": keep}) != nil {
		GiveUp()
	}
	return result
}
