package engine

import (
	"encoding/json"
	"regexp"
	"slices"
	"sync"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	helmengine "helm.sh/helm/v3/pkg/engine"

	"github.com/fleetgen/fleetgen/render/internal/helm/engine/direct"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/memo"
)

// functions has every function that Helm gives to a template, for package direct.
// Where a call is watched, the method of call is used in its place.
var functions = sync.OnceValue(func() map[string]direct.Function {
	all := map[string]direct.Function{}
	for name, function := range sprigFunctions() {
		all[name] = direct.Adapt(function)
	}
	delete(all, "env")
	delete(all, "expandenv")
	for name, function := range map[string]any{
		"getHostByName":   func(string) string { return "" },
		"toJson":          toJSON,
		"fromJson":        fromJSON,
		"fromJsonArray":   func(text string) []any { return listOrError(text, json.Unmarshal) },
		"deepCopy":        func(value any) any { return deepCopy(value, 0) },
		"mustDeepCopy":    func(value any) any { return deepCopy(value, 0) },
		"regexMatch":      func(pattern, text string) bool { return compiled(pattern).MatchString(text) },
		"regexFind":       func(pattern, text string) string { return compiled(pattern).FindString(text) },
		"regexReplaceAll": func(pattern, text, with string) string { return compiled(pattern).ReplaceAllString(text, with) },
	} {
		all[name] = direct.Adapt(function)
	}
	all["include"] = func(s *direct.State, args []any) any {
		direct.Expect(args, 2)
		return s.Execute(s.Templates[direct.Arg[string](args[0])], direct.Arg[any](args[1]))
	}
	for _, name := range []string{"toToml", "fromToml", "toYamlPretty"} {
		all[name] = direct.Adapt(func(value any) any { return callInHelm(name, value) })
	}
	// These are always watched.
	for _, name := range []string{"toYaml", "fromYaml", "fromYamlArray", "tpl", "required", "lookup"} {
		all[name] = func(*direct.State, []any) any {
			direct.GiveUp()
			return nil
		}
	}
	return all
})

// callInHelm has Helm's engine call one of its own functions, which it does not export.
func callInHelm(function string, value any) (result any) {
	keep := func(returned any) string {
		result = returned
		return ""
	}
	c := &chart.Chart{
		Metadata:  &chart.Metadata{Name: "call"},
		Templates: []*chart.File{{Name: "templates/call", Data: []byte("{{ call .Values.keep (" + function + " .Values.value) }}")}},
	}
	if _, err := helmengine.Render(c, chartutil.Values{"Values": manifest.Map{"keep": keep, "value": value}}); err != nil {
		direct.GiveUp()
	}
	return result
}

func toJSON(value any) string {
	data, _ := json.Marshal(value) // Helm prints nothing after an error
	return string(data)
}

func fromJSON(text string) manifest.Map {
	fields := manifest.Map{}
	if err := json.Unmarshal([]byte(text), &fields); err != nil {
		fields["Error"] = err.Error()
	}
	return fields
}

func listOrError(text string, unmarshal func([]byte, any) error) []any {
	items := []any{}
	if err := unmarshal([]byte(text), &items); err != nil {
		return []any{err.Error()}
	}
	return items
}

// deepCopy shares what no template can change. Sprig's copies everything by
// reflection, and for "deepCopy $" that includes each byte of the chart's files.
func deepCopy(value any, depth int) any {
	if depth > 200 || depth == 0 && value == nil {
		direct.GiveUp()
	}
	switch value := value.(type) {
	case nil, string, bool, int, int64, float64:
		return value
	case *chartutil.Capabilities:
		return new(*value) // eq compares the pointers
	case manifest.Map:
		if value == nil {
			return value
		}
		out := make(manifest.Map, len(value))
		for key, field := range value {
			out[key] = deepCopy(field, depth+1)
		}
		return out
	case chartutil.Values:
		return chartutil.Values(deepCopy(manifest.Map(value), depth).(manifest.Map))
	case []any:
		out := slices.Clone(value)
		for i, item := range out {
			out[i] = deepCopy(item, depth+1)
		}
		return out
	case chartScope:
		return ownMetadata(value)
	}
	if files, ok := ownFiles(value); ok {
		return files
	}
	return original[func(any) any]("deepCopy")(value)
}

// Sprig compiles a pattern again for each call.
var patterns = memo.Map[string, *regexp.Regexp]{Capacity: 256}

func compiled(pattern string) *regexp.Regexp {
	return patterns.Get(pattern, func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
