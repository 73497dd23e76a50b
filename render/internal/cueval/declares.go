package cueval

import (
	"cuelang.org/go/cue"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
)

// Declares reports whether #Config has a setting by name, and not only through "..." or a pattern.
func (p *Package) Declares(setting fieldpath.Path) bool {
	value := p.ConfigDefinition()
	for _, step := range setting {
		parent := value
		value = cue.Value{}
		for fields, _ := parent.Fields(cue.Optional(true)); fields != nil && fields.Next(); {
			if fields.Selector().Unquoted() == step.Key {
				value = fields.Value()
			}
		}
		if !value.Exists() {
			return false
		}
	}
	return true
}
