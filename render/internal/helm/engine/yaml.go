package engine

import (
	"encoding/json"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/fleetgen/fleetgen/render/internal/diag"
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
	read := c.run.variant.fromYAML.Get(text, func() readYAML {
		fields := manifest.Map{}
		if err := yaml.Unmarshal([]byte(text), &fields); err != nil {
			fields["Error"] = err.Error()
		}
		return readYAML{fields, manifest.CheckKeys([]byte(text), fields)}
	})
	c.refuseAmbiguity(read.ambiguity)
	if read.fields == nil { // from an empty text; toYaml tells it from an empty map
		return nil
	}
	return manifest.Fields(CopyValue(read.fields))
}

type readYAML struct {
	fields    manifest.Map
	ambiguity error
}

func (c call) FromYamlArray(text string) []any {
	items := listOrError(text, func(data []byte, into any) error { return yaml.Unmarshal(data, into) })
	c.refuseAmbiguity(manifest.CheckKeys([]byte(text), items))
	return items
}

func (c call) refuseAmbiguity(err error) {
	if err != nil {
		c.refuse(diag.Render, "in the text for "+c.function+", "+err.Error(), manifest.AmbiguousKeyHint)
	}
}
