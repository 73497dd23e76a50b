package engine

import (
	"encoding/json"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// ToYaml and FromYaml make the same library calls as Helm's, and remember the
// results: a chart converts the same labels and probes many times for each
// tenant.
func (c call) ToYaml(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		return ""
	}
	return c.run.variant.toYAML.Get(string(data), func() string {
		text, err := yaml.JSONToYAML(data)
		if err != nil {
			return ""
		}
		return strings.TrimSuffix(string(text), "\n")
	})
}

func (c call) FromYaml(text string) manifest.Map {
	fields := c.run.variant.fromYAML.Get(text, func() manifest.Map {
		fields := manifest.Map{}
		if err := yaml.Unmarshal([]byte(text), &fields); err != nil {
			fields["Error"] = err.Error()
		}
		return fields
	})
	if fields == nil { // from an empty text; toYaml tells it from an empty map
		return nil
	}
	return manifest.Fields(CopyValue(fields))
}
