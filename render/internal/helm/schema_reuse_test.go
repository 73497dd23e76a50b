package helm

import (
	"math/rand/v2"
	"testing"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

func TestCheckingOnlyChangesGivesTheVerdictOfTheWholeSchema(t *testing.T) {
	schema := compileSchema([]byte(`{
		"$defs": {"small": {"properties": {"a": {"maximum": 2}}}},
		"properties": {
			"a": {"type": ["number", "object"], "properties": {"b": {"type": ["number", "null"]}}, "unevaluatedProperties": {"type": "number"}},
			"b": {"$ref": "#/$defs/small", "properties": {"c": {"$ref": "#"}}, "dependentRequired": {"c": ["a"]}},
			"c": {"properties": {"a": {"not": {"type": "null"}}, "b": {}}, "additionalProperties": false}
		},
		"if": {"properties": {"a": {"const": 1}}, "required": ["a"]}, "then": {"required": ["c"]}
	}`), place{}).compiled
	random := rand.New(rand.NewPCG(1, 2))
	var values func(depth int) manifest.Map
	values = func(depth int) manifest.Map {
		fields := manifest.Map{}
		for range random.IntN(4) {
			choices := []any{nil, 1.0, 3.0}
			if depth > 0 {
				choices = append(choices, values(depth-1), values(depth-1))
			}
			fields[string(rune('a'+random.IntN(3)))] = choices[random.IntN(len(choices))]
		}
		return fields
	}
	accepted, verdicts := manifest.Map{}, map[bool]int{}
	for range 5000 {
		next := manifest.Set(accepted, values(1)["a"], []string{"a", "b", "c"}[random.IntN(3)], []string{"a", "b", "c"}[random.IntN(3)])
		if random.IntN(3) == 0 {
			next = values(2)
		}
		want := schema.Validate(next) == nil
		if got := forChanges(schema, next, accepted).Validate(next) == nil; got != want {
			t.Fatalf("after %v, %v is accepted: %t, want %t", accepted, next, got, want)
		}
		if verdicts[want]++; want {
			accepted = next
		}
	}
	if verdicts[true] < 500 || verdicts[false] < 500 {
		t.Errorf("too few of one verdict: %v", verdicts)
	}
}

func TestAcceptedValuesDoNotWeakenARecursiveSchema(t *testing.T) {
	for _, keywords := range []string{
		`"$schema": "https://json-schema.org/draft/2019-09/schema", "$recursiveAnchor": true, "additionalProperties": {"$recursiveRef": "#"}`,
		`"$schema": "https://json-schema.org/draft/2020-12/schema", "$dynamicAnchor": "top", "additionalProperties": {"$dynamicRef": "#top"}`,
		`"additionalProperties": {"$ref": "#"}`,
	} {
		schema := compileSchema([]byte(`{`+keywords+`, "properties": {"port": {"type": "number"}}}`), place{})
		if found := schema.violations(manifest.Map{"port": 80.0}); found != nil {
			t.Fatalf("%s: valid values give %v", keywords, found)
		}
		if found := schema.violations(manifest.Map{"port": 80.0, "child": manifest.Map{"port": "http"}}); len(found) != 1 {
			t.Errorf("%s: a wrong child.port gives %v", keywords, found)
		}
	}
}
