package plan

import (
	"slices"
	"strings"

	"cuelang.org/go/cue"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// paths lists, in order, each setting that has a value or that a layer names.
func (x *explainer) paths() []fieldpath.Path {
	all := x.imagePaths()
	var collect func(r fieldpath.Path, n *node.Node)
	collect = func(r fieldpath.Path, n *node.Node) {
		switch {
		case n == nil || len(r) == 1 && r[0].Key == "when":
		case accumulates(r):
			all = append(all, r)
		case n.Kind == node.Map && (len(n.Fields) > 0 || len(r) < 2):
			for key, field := range n.Fields {
				collect(r.Key(key), field)
			}
		case holdsMaps(n):
			for i, item := range n.Items {
				collect(r.Index(i), item)
			}
		default:
			all = append(all, r)
		}
	}
	collect(nil, x.result)
	for _, b := range x.blocks {
		collect(nil, b.Node)
	}
	for path := range x.fallbacks {
		all = append(all, fieldpath.Parse(path))
	}
	slices.SortFunc(all, comparePaths)
	all = slices.CompactFunc(all, fieldpath.Path.Equal)

	// A cleared or empty map above other settings is explained with those settings.
	var leaves []fieldpath.Path
	for i, r := range all {
		n := x.result.At(r)
		isAbove := i+1 < len(all) && all[i+1].HasPrefix(r)
		if !isAbove || n != nil && n.Kind != node.Map && !holdsMaps(n) {
			leaves = append(leaves, r)
		}
	}
	return leaves
}

func holdsMaps(list *node.Node) bool {
	return slices.ContainsFunc(list.Items, func(item *node.Node) bool { return item.Kind == node.Map })
}

// comparePaths puts config after the other fields.
func comparePaths(a, b fieldpath.Path) int {
	if inA, inB := a.HasPrefix(configPath), b.HasPrefix(configPath); inA != inB {
		if inA {
			return 1
		}
		return -1
	}
	return a.Compare(b)
}

// choose keeps the paths that the question is about.
func (x *explainer) choose(all []fieldpath.Path) []fieldpath.Path {
	if x.Path == "" {
		return all
	}
	for _, path := range []string{x.Path, "config." + x.Path} {
		chosen := slices.DeleteFunc(slices.Clone(all), func(r fieldpath.Path) bool {
			return !slices.ContainsFunc(x.namesOf(r), func(name fieldpath.Path) bool { return isAsked(name, path) })
		})
		if len(chosen) > 0 {
			return chosen
		}
		if own := x.ownName(fieldpath.Parse(path)); x.couldBeSet(own) {
			return []fieldpath.Path{own}
		}
	}
	return nil
}

// isAsked reports whether a setting is at or below a path as the user typed it. A key
// with dots may also be typed bare, and an item stands for its list.
func isAsked(r fieldpath.Path, typed string) bool {
	asked := fieldpath.Parse(typed)
	return asked != nil && (r.HasPrefix(asked) || asked.HasPrefix(r) && asked[len(r)].IsIndex()) || startsWithBareKeys(r, typed)
}

// namesOf returns a path, followed by the other names that fleet.renamedSettings gives it.
func (x *explainer) namesOf(r fieldpath.Path) []fieldpath.Path {
	return x.evaluator.fleet.Renames.LayerPaths(r)
}

// ownName returns the name that the tenant's release has for a setting.
func (x *explainer) ownName(r fieldpath.Path) fieldpath.Path {
	names := x.namesOf(r)
	if x.ev == nil || len(names) == 1 {
		return r
	}
	i := slices.IndexFunc(names, func(name fieldpath.Path) bool { return x.ev.filled.At(name).Exists() })
	if i < 0 {
		i = slices.IndexFunc(names, x.couldBeSet)
	}
	return names[max(i, 0)]
}

// withAskedNames gives each renamed setting the name that the question uses, so that
// tenants on different releases can be compared.
func (x *explainer) withAskedNames(settings []Setting) []Setting {
	listed := map[string]bool{}
	renamed := settings[:0]
	for _, s := range settings {
		if names := x.namesOf(fieldpath.Parse(s.Path)); len(names) > 1 {
			if x.Brief {
				names = slices.Insert(names, 0, configPath.Join(x.evaluator.fleet.Renames.Newest(names[0][1:])))
			}
			asked := slices.IndexFunc(names, func(name fieldpath.Path) bool { return isAsked(name, x.Path) || isAsked(name, "config."+x.Path) })
			s.Path = names[max(asked, 0)].Quoted()
		}
		if !listed[s.Path] {
			renamed, listed[s.Path] = append(renamed, s), true
		}
	}
	return renamed
}

// couldBeSet reports whether a path without a value is one that a layer may set.
func (x *explainer) couldBeSet(r fieldpath.Path) bool {
	if len(r) > 1 && r.HasPrefix(configPath) {
		return x.ev != nil && x.ev.generalKinds(r[1:]) != cue.BottomKind
	}
	if len(r) == 0 || r[0].Key == "when" {
		return false
	}
	return x.layerDefinition.IsMap(r[0].Key) || len(r) == 1 && slices.Contains(x.layerDefinition.Fields(), r[0].Key)
}

// ComparePaths orders the paths of settings as an explanation does.
func ComparePaths(a, b string) int { return comparePaths(fieldpath.Parse(a), fieldpath.Parse(b)) }

// IsBelow reports whether one setting's path leads through another's.
func IsBelow(path, above string) bool { return fieldpath.Parse(path).HasPrefix(fieldpath.Parse(above)) }

// startsWithBareKeys reports whether a text is the first keys of a path, joined by dots.
func startsWithBareKeys(r fieldpath.Path, text string) bool {
	keys := make([]string, len(r))
	for i, s := range r {
		keys[i] = s.Name()
		if strings.Join(keys[:i+1], ".") == text {
			return true
		}
	}
	return false
}
