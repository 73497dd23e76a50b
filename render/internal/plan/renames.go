package plan

import (
	"slices"

	"cuelang.org/go/cue"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// withOwnNames returns a layer's config with the names that this release has for the
// renamed settings. It first gives each its newest name, and then goes back as far as needed.
func (p *releaseSchema) withOwnNames(config *node.Node, renames fleet.Renames) (_ *node.Node, findings diag.List) {
	if config == nil || config.Kind != node.Map {
		return config, nil
	}
	for _, r := range renames {
		moved, clash := moveSetting(config, r.Old, r.New)
		// If image.name became image, the other keys of image are no clash. A release accepts them or not.
		if config = moved; clash != nil && !r.Old.HasPrefix(r.New) {
			findings = append(findings, diag.New(diag.Config, clash.KeyPos, "the layer sets both %s and %s, which are one setting", r.Old, r.New).
				WithNoteAt(r.Pos.WholeLine(), "renamed by").WithHint("remove one of them"))
		}
	}
	for _, r := range slices.Backward(renames) {
		switch usesOld, usesNew := p.namesOf(r, renames); {
		case usesOld && usesNew:
			if value := config.At(r.New); value != nil && blocker(config, r.Old) == nil {
				config = config.With(r.Old, value)
			}
		case usesOld:
			config, _ = moveSetting(config, r.New, r.Old) // what cannot move is reported as unknown
		}
	}
	return config, findings
}

// namesOf says which names of a setting the release reads. An open #Config, which
// passes values on to a chart, cannot tell. It gets both.
func (p *releaseSchema) namesOf(r fleet.Rename, all fleet.Renames) (usesOld, usesNew bool) {
	accepts := func(at fieldpath.Path) bool { return p.generalKinds(at) != cue.BottomKind }
	declares := p.schema.Declares
	usesOld, usesNew = accepts(r.Old), accepts(r.New)
	switch {
	case !usesOld && !usesNew: // it may have a still older name
		return slices.ContainsFunc(all, r.Follows), false
	case r.New.HasPrefix(r.Old):
		return !usesNew, usesNew
	case r.Old.HasPrefix(r.New):
		return usesOld && (declares(r.Old) || !declares(r.New)), false
	case usesOld && usesNew && declares(r.Old) != declares(r.New):
		return declares(r.Old), declares(r.New)
	}
	return usesOld, usesNew
}

// moveSetting also returns what is in the way, if anything. Then nothing moves.
func moveSetting(config *node.Node, from, to fieldpath.Path) (_, clash *node.Node) {
	value := config.At(from)
	if above := blocker(config, from); value == nil && above.IsNull() && blocker(config, to) == nil {
		return config.With(to, above), nil // the null removes the setting, wherever it is now
	}
	// After image became image.repository, a map at image already has the new form.
	if value == nil || to.HasPrefix(from) && (value.Kind == node.Map || value.IsNull()) {
		return config, nil
	}
	rest := config.Without(from)
	if clash = blocker(rest, to); clash == nil {
		return rest.With(to, value), nil
	}
	if clash.IsNull() && value.IsNull() {
		return rest, nil
	}
	return config, clash
}

// blocker returns the value at a path, or the one above it that is not a map. It is nil if the path is free.
func blocker(config *node.Node, at fieldpath.Path) *node.Node {
	for i := range at {
		if n := config.At(at[:i+1]); n != nil && (n.Kind != node.Map || i == len(at)-1) {
			return n
		}
	}
	return nil
}

// renameIn is withOwnNames for a whole block of a layer.
func (p *releaseSchema) renameIn(block *node.Node, renames fleet.Renames) (*node.Node, diag.List) {
	if len(renames) == 0 || block.Get("config") == nil {
		return block, nil
	}
	config, findings := p.withOwnNames(block.Get("config"), renames)
	return block.With(configPath, config), findings
}
