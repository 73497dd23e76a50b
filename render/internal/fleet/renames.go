package fleet

import (
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// Rename is an entry of fleet.renamedSettings. Its paths start below config.
type Rename struct {
	Old, New fieldpath.Path
	Pos      diag.Pos
}

// Renames are in the order that takes a setting from its oldest name to its newest.
type Renames []Rename

// readRenames also takes paths that start with "config.", unless a setting has that name.
func readRenames(n *node.Node, configIsASetting bool) (renames Renames, findings diag.List) {
	isSetting := func(at fieldpath.Path) bool {
		return len(at) > 0 && !slices.ContainsFunc(at, func(s fieldpath.Step) bool { return s.IsIndex() || s.Key == "" })
	}
	for _, old := range n.Keys() {
		r := Rename{fieldpath.Parse(old), fieldpath.Parse(n.Get(old).Text()), n.Get(old).KeyPos}
		if top := fieldpath.Of("config"); !configIsASetting && r.Old.HasPrefix(top) && r.New.HasPrefix(top) {
			r.Old, r.New = r.Old[1:], r.New[1:]
		}
		switch {
		case !isSetting(r.Old) || !isSetting(r.New) || r.Old.Equal(r.New):
			findings = append(findings, diag.New(diag.Input, r.Pos, "%q cannot be renamed to %q", old, n.Get(old).Text()).
				WithHint(`give two different paths outside any list, as in "db.host": "database.host"`))
		case slices.ContainsFunc(renames, func(other Rename) bool { return other.New.Equal(r.New) }):
			findings = append(findings, diag.New(diag.Input, r.Pos, "two settings are renamed to %s", r.New).
				WithHint("if one setting was renamed twice, map its first name to its second"))
		default:
			renames = append(renames, r)
		}
	}
	renames.followMovedParents()
	ordered, problems := renames.ordered()
	return ordered, append(findings, problems...)
}

// followMovedParents rewrites db.host to database.host, if db is renamed to database too.
func (rs Renames) followMovedParents() {
	for i := range rs {
		for _, parent := range rs {
			if old := rs[i].Old; len(old) > len(parent.Old) && old.HasPrefix(parent.Old) && !parent.New.Overlaps(parent.Old) {
				rs[i].Old = parent.New.Join(old[len(parent.Old):])
			}
		}
	}
}

func (rs Renames) ordered() (ordered Renames, findings diag.List) {
	for rs = slices.DeleteFunc(rs, func(r Rename) bool { return r.Old.Equal(r.New) }); len(rs) > 0; {
		next := slices.IndexFunc(rs, func(r Rename) bool { return !slices.ContainsFunc(rs, r.Follows) })
		if next < 0 {
			return nil, diag.List{diag.New(diag.Input, rs[0].Pos, "the renames lead from %s back to itself", rs[0].Old).
				WithHint("a name cannot mean two settings; use a when block for one of them")}
		}
		ordered, rs = append(ordered, rs[next]), slices.Delete(rs, next, next+1)
	}
	return ordered, nil
}

// Follows reports whether a rename starts at a name that an earlier one made.
func (r Rename) Follows(earlier Rename) bool {
	return !r.Old.Equal(earlier.Old) && r.Old.Overlaps(earlier.New)
}

// Names returns every name of a setting, given one of them.
func (rs Renames) Names(setting fieldpath.Path) []fieldpath.Path {
	names := []fieldpath.Path{setting}
	follow := func(from, to fieldpath.Path) {
		for _, name := range names {
			if other, hasMoved := moved(name, from, to); hasMoved && !slices.ContainsFunc(names, other.Equal) {
				names = append(names, other)
			}
		}
	}
	for _, r := range rs {
		follow(r.Old, r.New)
	}
	for _, r := range slices.Backward(rs) {
		follow(r.New, r.Old)
	}
	return names
}

// LayerPaths is Names for a path in a layer. Only a path under config has other names.
func (rs Renames) LayerPaths(at fieldpath.Path) (paths []fieldpath.Path) {
	if len(at) < 2 || at[0].Key != "config" {
		return []fieldpath.Path{at}
	}
	for _, name := range rs.Names(at[1:]) {
		paths = append(paths, at[:1].Join(name))
	}
	return paths
}

// MovedOutOf returns the paths outside a map of a layer that are other names of settings inside it.
func (rs Renames) MovedOutOf(at fieldpath.Path) (outside []fieldpath.Path) {
	for _, r := range rs {
		names := rs.LayerPaths(fieldpath.Of("config").Join(r.Old))
		if !slices.ContainsFunc(names, func(name fieldpath.Path) bool { return len(name) > len(at) && name.HasPrefix(at) }) {
			continue
		}
		outside = append(outside, slices.DeleteFunc(names, at.Overlaps)...)
	}
	return outside
}

// Newest returns the last name that a setting was given.
func (rs Renames) Newest(setting fieldpath.Path) fieldpath.Path {
	for _, r := range rs {
		setting, _ = moved(setting, r.Old, r.New)
	}
	return setting
}

func moved(name, from, to fieldpath.Path) (_ fieldpath.Path, hasMoved bool) {
	// After image became image.repository, image.tag is a setting of its own.
	if name.Equal(from) || name.HasPrefix(from) && !from.Overlaps(to) {
		return to.Join(name[len(from):]), true
	}
	return name, false
}
