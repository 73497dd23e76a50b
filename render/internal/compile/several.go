package compile

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/limit"
)

// Source is one of several fleets. Dir is its folder, from one that holds them all.
type Source struct {
	Dir   string
	Files fs.FS
}

// Loaded is one of several fleets, or else the findings that kept it from being read.
type Loaded struct {
	Source
	Fleet    *fleet.Fleet
	Findings diag.List
}

// Name is the fleet's name, or its folder if errors hide that.
func (l Loaded) Name() string {
	if l.Fleet == nil {
		return l.Dir
	}
	return l.Fleet.Name
}

// Label marks findings as this fleet's.
func (l Loaded) Label(findings diag.List) diag.List { return findings.InFleet(l.Name(), l.Dir) }

// LoadSeveral reads fleets, and renders nothing. A mistake in one does not stop the
// others. Two with one name are an error, which is a diag.List.
func LoadSeveral(ctx context.Context, sources []Source) ([]Loaded, error) {
	all := make([]Loaded, len(sources))
	var sameName diag.List
	for i, source := range sources {
		f, err := Load(ctx, source.Files)
		all[i] = Loaded{Source: source, Fleet: f}
		if findings, ok := errors.AsType[diag.List](err); ok {
			all[i].Findings = all[i].Label(findings)
			continue
		} else if err != nil {
			return nil, err
		}
		if first := slices.IndexFunc(all[:i], func(l Loaded) bool { return l.Fleet != nil && l.Fleet.Name == f.Name }); first >= 0 {
			d := diag.New(diag.Input, f.NamePos, "the fleets in %s and %s are both named %q", all[first].Dir, source.Dir, f.Name).
				WithNoteAt(all[i].from(all[first], all[first].Fleet.NamePos), "the other name is at").
				WithHint("give each its own fleet.name, which names its index in the output; or run on one of them, with -C")
			sameName = append(sameName, all[i].Label(diag.List{d})...)
		}
	}
	if sameName != nil {
		return nil, sameName
	}
	return all, nil
}

// from returns a position in another fleet as this fleet would name it.
func (l Loaded) from(other Loaded, pos diag.Pos) diag.Pos {
	if pos.File != "" {
		pos.File = path.Join(other.Dir, pos.File)
		for dir := l.Dir; dir != "."; dir = path.Dir(dir) {
			pos.File = "../" + pos.File
		}
	}
	return pos
}

// member is a fleet in a run over several.
type member struct {
	Loaded
	*compiler
	// tenants starts with the selected ones. The rest share a namespace with a
	// selected tenant of another fleet, and are only rendered to check that one.
	tenants  []*fleet.Tenant
	selected int
	outcomes []*outcome
	stopped  diag.List
}

// Several is Compile for fleets that are deployed side by side, with the checks that
// span them. It leaves out a fleet of which the selection takes no tenant. A fleet's
// files are the same as when it is compiled alone.
func Several(ctx context.Context, sources []Source, options Options) ([]*Result, error) {
	limits, err := limit.FromEnvironment()
	if err != nil {
		return nil, err
	}
	loaded, err := LoadSeveral(ctx, sources)
	if err != nil {
		return nil, err
	}
	options.SkipFiles = false // one fleet's references are checked against the others' files
	all := make([]*member, len(loaded))
	for i, l := range loaded {
		if all[i] = (&member{Loaded: l}); l.Fleet != nil {
			all[i].compiler = newCompiler(l.Fleet, limits, options)
		}
	}
	if err := selectAcross(ctx, all, options.Select); err != nil {
		return nil, err
	}
	members := slices.DeleteFunc(slices.Clone(all), func(m *member) bool { return m.Findings != nil })
	addBystanders(members)
	for _, m := range members {
		if m.outcomes, m.stopped, err = m.compiler.outcomes(ctx, m.tenants); err != nil {
			return nil, err
		}
	}
	if err := checkWithNeighbours(ctx, members); err != nil {
		return nil, err
	}
	checkAcross(members)
	if len(members) == len(all) { // a fleet that cannot be read may use any shared file
		warnOfMisnamedShared(members)
	}

	var results []*Result
	for _, m := range all {
		if m.Findings != nil {
			results = append(results, &Result{Fleet: m.Name(), Dir: m.Dir, Diagnostics: m.Findings})
		} else if tenants := m.tenants[:m.selected]; len(tenants) > 0 {
			result := m.resultOf(tenants, m.outcomes[:m.selected], m.stopped)
			if err := m.addSchemaFindings(ctx, result, tenants); err != nil {
				return nil, err
			}
			result.Dir, result.Diagnostics = m.Dir, m.Label(result.Diagnostics)
			results = append(results, result)
		}
	}
	return results, nil
}

// place is a namespace of a cluster.
type place struct{ cluster, namespace string }

// addBystanders lets a run over some tenants see what the other fleets have in their namespaces.
func addBystanders(members []*member) {
	users := map[place][]*member{}
	for _, m := range members {
		for _, t := range m.tenants {
			at := place{t.Cluster, t.Namespace}
			users[at] = slices.Compact(append(users[at], m))
		}
	}
	for _, m := range members {
		selected := m.tenants
		for _, t := range m.Fleet.Tenants {
			_, isSelected := slices.BinarySearchFunc(selected, t.Name, func(t *fleet.Tenant, name string) int { return cmp.Compare(t.Name, name) })
			if !isSelected && slices.ContainsFunc(users[place{t.Cluster, t.Namespace}], func(user *member) bool { return user != m }) {
				m.tenants = append(m.tenants, t)
			}
		}
	}
}
