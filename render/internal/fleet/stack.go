package fleet

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

var (
	dnsLabel  = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
)

// IsName reports whether a tenant or a fleet may have this name.
func IsName(name string) bool { return dnsLabel.MatchString(name) }

// SuggestName returns a valid name that is close to an invalid one.
func SuggestName(name string) string {
	name = notInName.ReplaceAllString(strings.ToLower(name), "-")
	return cmp.Or(strings.Trim(name[:min(len(name), 63)], "-"), "tenant")
}

// layerIndex holds the layers of tenants/, or of the shared folder.
type layerIndex struct {
	groups, tenants map[string]*layer // by name
	defaults        map[string]*layer // by the folder's path from the top one
}

func newLayerIndex() layerIndex {
	return layerIndex{map[string]*layer{}, map[string]*layer{}, map[string]*layer{}}
}

// chain returns each _defaults on the way to a tenant's file, and then that file.
// For a tenant with no file here, the way leads through dirs.
func (x layerIndex) chain(tenant string, dirs []string) (chain []*layer) {
	if own := x.tenants[tenant]; own != nil {
		dirs = own.dirs()
	}
	for depth := range len(dirs) + 1 {
		chain = append(chain, x.defaults[path.Join(dirs[:depth]...)])
	}
	return withoutNil(append(chain, x.tenants[tenant])...)
}

func withoutNil(layers ...*layer) []*layer {
	return slices.DeleteFunc(layers, func(l *layer) bool { return l == nil })
}

// stackTenants gives each tenant its layers.
func (f *Fleet) stackTenants(layers []*layer) {
	f.own, f.shared = newLayerIndex(), newLayerIndex()
	for _, l := range layers {
		index := f.own
		if l.shared != "" {
			index = f.shared
		}
		switch name := f.tenantName(l); {
		case l.isGroup():
			assignName(index.groups, l.name(), l, "are the same group", "merge them into one file")
		case l.isDefaults():
			assignName(index.defaults, path.Join(l.dirs()...), l, "are the defaults of one folder", "merge them into one file")
		case !IsName(name):
			f.Findings = append(f.Findings, diag.New(diag.Input, diag.Pos{File: l.file}, "the tenant's name %q is not a DNS label", name).
				WithHint("use at most 63 lower-case letters, digits and inner hyphens, as in %q", SuggestName(name)))
		default:
			assignName(index.tenants, name, l, "are both tenant "+name, `rename one, or name tenants by their path with fleet: names: "path"`)
		}
	}
	used := map[*layer]bool{}
	for _, name := range slices.Sorted(maps.Keys(f.own.tenants)) {
		own := f.own.tenants[name]
		t := &Tenant{Name: name, File: own.file, Dirs: own.dirs(), fleet: f}
		sharedName := name
		if f.isError(name, f.checkTeamName(t)) { // a diff could quote what those layers give
			sharedName = ""
		}
		t.chain = append(f.shared.chain(sharedName, t.Dirs), f.own.chain(name, t.Dirs)...)
		t.resolve()
		for _, l := range t.layers {
			used[l] = true
		}
		f.Tenants = append(f.Tenants, t)
	}
	f.checkSyncPatchesAreUsed()
	for _, l := range layers {
		if !used[l] {
			f.Findings = append(f.Findings, l.findings...)
		}
	}
}

func (f *Fleet) tenantName(l *layer) string {
	if !f.pathNames {
		return l.name()
	}
	return strings.Join(append(l.dirs(), l.name()), "-")
}

// assignName gives a name to the first layer that has it. A second layer is reported
// as an error of the first, so that every tenant that uses the name fails.
func assignName(holders map[string]*layer, name string, l *layer, clash, hint string) {
	first := holders[name]
	if first == nil {
		holders[name] = l
		return
	}
	first.findings = append(first.findings, diag.New(diag.Input, diag.Pos{File: l.file}, "%s and %s %s", first.file, l.file, clash).WithHint("%s", hint))
}

// withGroups puts each group just before the first layer that names it. If that layer is
// shared, the fleet's own file of the group waits until the fleet's _defaults have passed,
// so that they do not undo it.
func (f *Fleet) withGroups(chain []*layer) (layers []*layer, groups []string, findings diag.List) {
	// "groups: null" removes the groups that earlier layers named.
	start := 0
	for i, l := range chain {
		if l.root.Get("groups").IsNull() {
			start = i
		}
	}
	layers = slices.Clone(chain[:start])
	var waiting []*layer
	for _, l := range chain[start:] {
		if l.shared == "" && !l.isDefaults() {
			layers, waiting = append(layers, waiting...), nil
		}
		for _, name := range l.root.Get("groups").List() {
			switch shared, own := f.shared.groups[name.Text()], f.own.groups[name.Text()]; {
			case shared == nil && own == nil:
				findings = append(findings, diag.New(diag.Input, name.Pos, "there is no group %q in %s/%s/", name.Text(), l.top(), groupsName).
					WithHint("%s", diag.Suggest(name.Text(), f.GroupNames(), "groups")))
				continue
			case slices.Contains(groups, name.Text()):
				continue
			case l.shared != "":
				layers, waiting = append(layers, withoutNil(shared)...), append(waiting, withoutNil(own)...)
			default:
				layers = append(layers, withoutNil(shared, own)...)
			}
			groups = append(groups, name.Text())
		}
		layers = append(layers, l)
	}
	return append(layers, waiting...), groups, findings
}

// Stack is the blocks of a tenant's layers, weakest first.
type Stack []*node.Node

func stackOf(layers []*layer) Stack {
	s := make(Stack, len(layers))
	for i, l := range layers {
		s[i] = l.root
	}
	return s
}

// Merged returns a field as the layers leave it; nil if unset or removed.
func (s Stack) Merged(field string) *node.Node {
	var value *node.Node
	for _, block := range s {
		value = node.Merge(value, block.Get(field))
	}
	if value.IsNull() {
		return nil
	}
	return value
}

// Accumulated returns the items of a list that layers add to, since the last
// null at or above it.
func (s Stack) Accumulated(keys ...string) []*node.Node {
	var items []*node.Node
	for _, block := range s {
		if block.Get(keys[0]).IsNull() || block.Get(keys...).IsNull() {
			items = nil
		}
		items = append(items, block.Get(keys...).List()...)
	}
	return items
}

// GroupNames lists the groups, the shared ones included, sorted.
func (f *Fleet) GroupNames() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(f.own.groups)), maps.Keys(f.shared.groups))
	slices.Sort(names)
	return slices.Compact(names)
}

// Block is a layer, or one of its when blocks.
type Block struct {
	*node.Node
	When    string
	Applies bool
}

// Blocks is the tenant's stack together with the when blocks that do not apply.
func (t *Tenant) Blocks() []Block {
	var all []Block
	for _, l := range t.layers {
		all = append(all, Block{Node: l.root, Applies: true})
		holding := l.blocks(t.Version())
		for _, when := range l.root.Get("when").List() {
			// Its "release" is a range, and pins nothing.
			all = append(all, Block{when.Replace(fieldpath.Of("release"), nil), when.Get("release").Text(), slices.Contains(holding, when)})
		}
	}
	return all
}
