package manifest

import (
	"strings"

	kjson "sigs.k8s.io/json"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
)

// Parse reads a stream of manifests as kubectl does: YAML 1.1 scalars, Lists
// flattened, empty documents dropped, and the last of a repeated key winning,
// with a warning. origin.Line is the line of origin.File where the stream
// starts, or 0 where the stream is not that file's own text, as with a
// template's output.
func Parse(stream []byte, origin diag.Pos) ([]Object, diag.List) {
	return parse(stream, origin, decode)
}

// Parse gives the same as the function Parse. The objects share data with those of other calls.
func (s *Similar) Parse(stream []byte, origin diag.Pos) ([]Object, diag.List) {
	return parse(stream, origin, func(text []byte, pos diag.Pos) (any, diag.List) {
		if value, ok := s.read(string(text)); ok {
			return value, nil
		}
		return decode(text, pos)
	})
}

func parse(stream []byte, origin diag.Pos, decode func([]byte, diag.Pos) (any, diag.List)) ([]Object, diag.List) {
	var objects []Object
	var findings diag.List
	for _, document := range documents(stream) {
		pos := origin
		if origin.Line > 0 {
			pos.Line, pos.Column = origin.Line+document.Line-1, 0
		}
		value, problems := decode(document.Text, pos)
		findings = append(findings, problems...)
		parsed, problems := FromValue(value, pos)
		objects, findings = append(objects, parsed...), append(findings, problems...)
	}
	return objects, findings
}

// ParseFile reads the one object of a file that fleetgen wrote.
func ParseFile(data []byte, file string) (Object, error) {
	pos := diag.Pos{File: file, Line: 1}
	var objects []Object
	var findings diag.List
	if fields, canonical := reread(data); canonical {
		objects, findings = FromValue(fields, pos)
	} else {
		objects, findings = Parse(data, pos)
	}
	if findings.HasErrors() {
		return Object{}, findings
	}
	if len(objects) != 1 {
		return Object{}, diag.List{diag.New(diag.Input, pos, "the file holds %s, not one", diag.Plural(len(objects), "object"))}
	}
	if o := objects[0]; o.Is("", "Secret") && IsSOPSFile(o.Data) {
		return o.withStandIns(data), nil
	}
	return objects[0], nil
}

// FromJSON decodes JSON into the types that Map allows.
func FromJSON(data []byte) (any, error) {
	var value any
	err := kjson.UnmarshalCaseSensitivePreserveInts(data, &value)
	return value, err
}

// FromValue turns one decoded document into objects: none for an empty one,
// and the items of a List.
func FromValue(value any, origin diag.Pos) ([]Object, diag.List) {
	data, ok := value.(Map)
	if value == nil || ok && len(data) == 0 {
		return nil, nil
	}
	if !ok {
		return nil, diag.List{diag.New(diag.Render, origin, "a document is not a Kubernetes object").
			WithHint("each document must be a map with apiVersion, kind and metadata")}
	}
	object := Object{Data: data, Origin: origin}
	if _, hasItems := data["items"]; object.Kind() == "List" || hasItems && strings.HasSuffix(object.Kind(), "List") {
		return flatten(object)
	}
	for _, field := range []string{"apiVersion", "kind"} {
		if String(data, field) == "" {
			return nil, diag.List{object.Diagnose(diag.Render, fieldpath.Of(field), "an object has no %s", field).
				WithHint("each document must be a map with apiVersion, kind and metadata")}
		}
	}
	return []Object{object}, nil
}

func flatten(list Object) (objects []Object, findings diag.List) {
	if items := list.Data["items"]; items != nil && Items(items) == nil {
		return nil, diag.List{list.Diagnose(diag.Render, fieldpath.Of("items"), "the items of a List must be a list")}
	}
	itemKind := strings.TrimSuffix(list.Kind(), "List")
	for _, item := range Items(list.Data, "items") {
		// The items of a typed list, such as a ConfigMapList, may leave out their type.
		if data, ok := item.(Map); ok && itemKind != "" && data["kind"] == nil && data["apiVersion"] == nil {
			item = Set(Set(data, itemKind, "kind"), list.APIVersion(), "apiVersion")
		}
		parsed, problems := FromValue(item, list.Origin)
		objects, findings = append(objects, parsed...), append(findings, problems...)
	}
	return objects, findings
}
