package direct

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync/atomic"
	"text/template"

	"helm.sh/helm/v3/pkg/chartutil"
)

// text/template keeps two facts about a value that an any cannot hold. These types hold them.
type (
	// null is a missing or nil field. Reading a field of it is an error, while a field of nil is nil.
	null struct{}
	// addressable was reached through a pointer, so it has the pointer's methods too. An item of
	// a []string is one as well, because it changes when sortAlpha sorts the list in place.
	addressable struct{ reflect.Value }
)

func withoutNull(value any) any {
	if _, isNull := value.(null); isNull {
		return nil
	}
	return value
}

func orNull(value any) any {
	if value == nil {
		return null{}
	}
	return value
}

// plain returns a value as a function gets it.
func plain(value any) any {
	switch value := value.(type) {
	case null:
		return nil
	case addressable:
		return value.Interface()
	}
	return value
}

func fromReflection(value reflect.Value) any {
	if value.CanAddr() && (value.Kind() == reflect.String || value.Kind() != reflect.Pointer && value.Type().PkgPath() != "") {
		return addressable{value}
	}
	return orNull(value.Interface())
}

func isTrue(value any) bool {
	switch value := value.(type) {
	case nil, null:
		return false
	case bool:
		return value
	case string:
		return value != ""
	}
	truth, ok := template.IsTrue(plain(value))
	if !ok {
		GiveUp()
	}
	return truth
}

func appendPrinted(out []byte, value any) []byte {
	switch value := value.(type) {
	case string:
		return append(out, value...)
	case nil:
		return append(out, "<no value>"...)
	case addressable:
		switch pointer := value.Addr().Interface().(type) {
		case fmt.Stringer, error:
			return fmt.Append(out, pointer)
		}
		return appendPrinted(out, value.Interface())
	}
	switch reflected := reflect.ValueOf(value); reflected.Kind() {
	case reflect.Pointer:
		return appendPrinted(out, addressable{reflected.Elem()})
	case reflect.Func, reflect.Chan:
		GiveUp()
	}
	return fmt.Append(out, value)
}

// sequence is the items of a range.
type sequence struct {
	count int
	at    func(int) any
}

// entries returns keys only for a map. A map's items are those that it has at the start of the loop.
func entries(collection any) (keys []string, items sequence) {
	switch collection := collection.(type) {
	case nil:
		return nil, sequence{}
	case []any:
		return nil, sequence{len(collection), func(i int) any { return orNull(collection[i]) }}
	case map[string]any:
		keys = slices.Sorted(maps.Keys(collection))
		values := make([]any, len(keys))
		for i, key := range keys {
			values[i] = collection[key]
		}
		_, items = entries(values)
		return keys, items
	}
	reflected := reflect.ValueOf(collection)
	if reflected.Kind() == reflect.Slice {
		return nil, sequence{reflected.Len(), func(i int) any { return fromReflection(reflected.Index(i)) }}
	}
	if reflected.Kind() != reflect.Map || reflected.Type().Key() != reflect.TypeFor[string]() {
		GiveUp()
	}
	copied := make(map[string]any, reflected.Len())
	for key, value := range reflected.Seq2() {
		copied[key.String()] = value.Interface()
	}
	return entries(copied)
}

// member is a name after a dot.
type member struct {
	name             string
	isMethodOfValues bool
	// last is what the name meant for the last type that was not a plain map.
	last atomic.Pointer[meaning]
}

type meaning struct {
	of     reflect.Type
	method reflect.Value // takes the receiver first
	field  []int
}

func newMember(name string) *member {
	_, isMethod := reflect.TypeFor[chartutil.Values]().MethodByName(name)
	return &member{name: name, isMethodOfValues: isMethod}
}

func fields(receiver expression, names []string) expression {
	if len(names) == 0 {
		return receiver
	}
	members := make([]*member, len(names))
	for i, name := range names {
		members[i] = newMember(name)
	}
	return func(s *State, dot any) any {
		value := receiver(s, dot)
		for _, m := range members {
			value = m.of(value, nil)
		}
		return value
	}
}

func methodCall(receiver expression, name string, args []expression, piped expression) expression {
	m := newMember(name)
	return call(func(_ *State, args []any) any {
		if args[0] == nil { // text/template would not have evaluated the arguments
			GiveUp()
		}
		return withoutNull(m.of(args[0], args[1:]))
	}, slices.Insert(args, 0, receiver), piped)
}

// of reads the field, or calls the method.
func (m *member) of(receiver any, args []any) any {
	var value reflect.Value
	switch typed := receiver.(type) {
	case nil:
		return nil
	case map[string]any:
		if len(args) == 0 {
			return orNull(typed[m.name])
		}
	case chartutil.Values:
		if len(args) == 0 && !m.isMethodOfValues {
			return orNull(typed[m.name])
		}
	case addressable:
		value = typed.Addr()
	}
	if !value.IsValid() {
		value = reflect.ValueOf(receiver)
	}
	meant := m.meaningFor(value.Type())
	switch {
	case meant.method.IsValid():
		return orNull(callByReflection(meant.method, append([]any{value.Interface()}, args...)))
	case len(args) > 0:
	case meant.field != nil:
		return fromReflection(reflect.Indirect(value).FieldByIndex(meant.field))
	case value.Kind() == reflect.Map:
		if item := value.MapIndex(reflect.ValueOf(m.name)); item.IsValid() {
			return fromReflection(item)
		}
		return fromReflection(reflect.Zero(value.Type().Elem()))
	}
	GiveUp()
	return nil
}

func (m *member) meaningFor(t reflect.Type) *meaning {
	if last := m.last.Load(); last != nil && last.of == t {
		return last
	}
	meant, holder := &meaning{of: t}, t
	if t.Kind() == reflect.Pointer {
		holder = t.Elem()
	}
	if method, ok := t.MethodByName(m.name); ok {
		meant.method = method.Func
	} else if holder.Kind() == reflect.Struct {
		field, _ := holder.FieldByName(m.name)
		meant.field = field.Index
	}
	m.last.Store(meant)
	return meant
}
