package factor

import (
	"cmp"
	"maps"
	"math/big"
	"math/bits"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// trait is one form of one field.
type trait struct {
	*form
	field   *field
	holders big.Int // a bit per tenant
	grouped bool
}

// group is traits that go together. A member may override a few of them.
type group struct {
	name    string
	traits  []*trait
	members []int
}

// grouping finds groups greedily. No two groups of a tenant set the same field,
// so their order never matters.
type grouping struct {
	traits   []*trait
	smallest int
	given    map[*field]map[int]bool
}

func findGroups(root *field, tenants int) []*group {
	const fewest, leastShare = 3, 25 // three tenants, and one in 25
	g := grouping{smallest: max(fewest, tenants/leastShare), given: map[*field]map[int]bool{}}
	for f := range root.all() {
		for _, form := range f.forms() {
			if form == f.fallback || len(f.inFolders) > 0 || len(form.tenants) < g.smallest {
				continue
			}
			t := &trait{form: form, field: f}
			for _, tenant := range form.tenants {
				t.holders.SetBit(&t.holders, tenant, 1)
			}
			g.traits, g.given[f] = append(g.traits, t), map[int]bool{}
		}
	}
	var groups []*group
	for _, seed := range g.seeds() {
		if found := g.groupAround(seed); found != nil {
			groups = append(groups, found)
		}
	}
	// What two groups have in common is close to neither, but belongs in both.
	for _, found := range groups {
		for _, t := range g.traits {
			if !t.grouped && !slices.ContainsFunc(found.members, func(m int) bool { return t.holders.Bit(m) == 0 || g.given[t.field][m] }) &&
				g.isCoveredBy(t, groups) {
				g.add(found, t)
			}
		}
	}
	return groups
}

// seeds puts first the traits whose exact set of tenants explains the most.
func (g *grouping) seeds() []*trait {
	cells := map[string]int{}
	for _, t := range g.traits {
		cells[string(t.holders.Bytes())] += len(t.tenants)
	}
	seeds := slices.Clone(g.traits)
	slices.SortStableFunc(seeds, func(a, b *trait) int {
		return cmp.Compare(cells[string(b.holders.Bytes())], cells[string(a.holders.Bytes())])
	})
	return seeds
}

// groupAround makes a group of the traits that nearly the same tenants have, or
// returns nil where joining it would be no shorter than writing its values.
func (g *grouping) groupAround(seed *trait) *group {
	if seed.grouped {
		return nil
	}
	var near []*trait
	candidates := map[int]bool{}
	for _, t := range g.traits {
		if !t.grouped && 4*count(new(big.Int).And(&t.holders, &seed.holders)) >= 3*count(new(big.Int).Or(&t.holders, &seed.holders)) {
			near = append(near, t)
			for _, tenant := range t.tenants {
				candidates[tenant] = true
			}
		}
	}
	found := &group{members: slices.DeleteFunc(slices.Sorted(maps.Keys(candidates)), func(tenant int) bool { return !g.fits(tenant, near) })}
	if len(found.members) < g.smallest || len(near) == 1 && !strings.Contains(seed.text, "\n") {
		return nil
	}
	for _, t := range near {
		t.grouped = true
		g.add(found, t)
	}
	return found
}

// fits reports whether a tenant has most of the traits and replaces the rest.
// No layer can take a value back to unset, and a map would merge.
func (g *grouping) fits(tenant int, traits []*trait) bool {
	has := 0
	for _, t := range traits {
		switch cell := t.field.cells[tenant]; {
		case cell == nil || g.given[t.field][tenant]:
			return false
		case cell == t.form:
			has++
		case isEmptyMap(cell.value) || isEmptyMap(t.value):
			return false
		}
	}
	return 2*has > len(traits)
}

// isCoveredBy reports whether most who have a trait are in groups that have it throughout.
func (g *grouping) isCoveredBy(t *trait, groups []*group) bool {
	covered := map[int]bool{}
	for _, found := range groups {
		if !slices.ContainsFunc(found.members, func(m int) bool { return t.holders.Bit(m) == 0 }) {
			for _, m := range found.members {
				covered[m] = true
			}
		}
	}
	return 4*len(covered) >= 3*len(t.tenants)
}

func (g *grouping) add(to *group, t *trait) {
	to.traits = append(to.traits, t)
	for _, member := range to.members {
		g.given[t.field][member] = true
	}
}

// values returns the traits that hold the tenant's name, or those that do not.
func (g *group) values(named bool) manifest.Map {
	values := manifest.Map{}
	for _, t := range g.traits {
		if t.named == named {
			put(values, t.field.path, t.value)
		}
	}
	return values
}

func count(set *big.Int) (n int) {
	for _, word := range set.Bits() {
		n += bits.OnesCount(uint(word))
	}
	return n
}
