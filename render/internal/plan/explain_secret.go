package plan

import (
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/secret"
)

// hideSecrets hides all of a setting's values if one of them may be secret: an
// overridden password is still a password.
func (x *explainer) hideSecrets(r fieldpath.Path, s *Setting) {
	// The other fields hold names, and a tenant's name is in many connection strings.
	if !slices.Contains([]string{"config", "patches", "objects", "tags", "values"}, r[0].Key) {
		return
	}
	// Config that the schema has not accepted can hold a password under a key with a typo.
	isMistyped := x.ev == nil && r.HasPrefix(configPath) && secret.IsMistyped(r)
	holdsSecret := func(value *any) bool { return value != nil && (isMistyped || x.secrets.Covers(r, *value)) }
	if accumulates(r) { // where items have nothing to do with each other
		for i := range s.Sources {
			s.Sources[i].hideIf(holdsSecret(s.Sources[i].Value))
		}
		s.hideIf(holdsSecret(s.Value))
		return
	}
	isSecret := holdsSecret(s.Value) || slices.ContainsFunc(s.Sources, func(source Source) bool { return holdsSecret(source.Value) })
	for i := range s.Sources {
		s.Sources[i].hideIf(isSecret)
	}
	s.hideIf(isSecret)
}

// hideIf leaves what can be no secret: a switch, or nothing.
func (s *Shown) hideIf(isSecret bool) {
	if !isSecret || s.Value == nil {
		return
	}
	if _, isSwitch := (*s.Value).(bool); !isSwitch && *s.Value != nil && *s.Value != "" {
		*s = Shown{Hidden: true}
	}
}
