package helm

import (
	"maps"
	"reflect"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

var anything = &jsonschema.Schema{Bool: new(true)}

// acceptsChanges reports whether values pass, by checking only where they differ from earlier ones.
func (s valuesSchema) acceptsChanges(values manifest.Map) bool {
	if s.accepted == nil {
		return false
	}
	accepted := s.accepted.Load()
	return accepted != nil && forChanges(s.compiled, values, *accepted).Validate(values) == nil
}

// hasRecursiveRef finds the one keyword that would lead back into the schema from forChanges, and not into the original.
func hasRecursiveRef(document any) (found bool) {
	eachScalar(document, nil, func(field fieldpath.Path, _ any) {
		found = found || len(field) > 0 && field.Last().Key == "$recursiveRef"
	})
	return found
}

// forChanges returns a schema with the same verdict on values, that skips each
// property which is the same as in accepted. The schema must accept accepted.
// Tenants differ in a few of a chart's values, and checking all is slow.
func forChanges(schema *jsonschema.Schema, values, accepted manifest.Map) *jsonschema.Schema {
	if len(schema.Properties) == 0 || values == nil || accepted == nil {
		return schema
	}
	reduced := *schema
	reduced.Properties = make(map[string]*jsonschema.Schema, len(schema.Properties))
	for key, property := range schema.Properties {
		if before, known := accepted[key]; known && isSame(values[key], before) {
			reduced.Properties[key] = anything
		} else {
			reduced.Properties[key] = forChanges(property, manifest.Fields(values, key), manifest.Fields(before))
		}
	}
	return &reduced
}

// isSame is reflect.DeepEqual, without its cost on maps.
func isSame(a, b any) bool {
	switch a := a.(type) {
	case manifest.Map:
		b, ok := b.(manifest.Map)
		return ok && maps.EqualFunc(a, b, isSame)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, isSame)
	case string, float64, bool, nil:
		return a == b
	}
	return reflect.DeepEqual(a, b)
}
