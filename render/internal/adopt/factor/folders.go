package factor

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// Folder is a folder under tenants/, with the values that the user keeps for all in and below it.
type Folder struct {
	Path   string
	Values manifest.Map
	Layout Layout
}

func (d Folder) holds(t ChartRelease) bool { return strings.HasPrefix(t.Folder+"/", d.Path+"/") }

// keptFolders returns the folders, outer ones first, with the values that a layer can give.
func keptFolders(folders []Folder, tenants []ChartRelease) []Folder {
	folders = slices.SortedFunc(slices.Values(folders), func(a, b Folder) int { return cmp.Compare(a.Path, b.Path) })
	for i, folder := range folders {
		var members []manifest.Map
		for _, t := range tenants {
			if folder.holds(t) {
				members = append(members, t.Values)
			}
		}
		folders[i].Values = overridable(folder.Values, members)
	}
	return folders
}

// overridable keeps the values that every member has, or replaces in a way that a later
// layer can. No layer can take a value back to unset. That is only needed where a file
// between the folder's and the tenant's replaces a whole map.
func overridable(values manifest.Map, members []manifest.Map) manifest.Map {
	kept := manifest.Map{}
	for key, value := range values {
		var below []manifest.Map
		hasAll := len(members) > 0
		for _, member := range members {
			own, has := member[key]
			if hasAll = hasAll && has; manifest.Fields(own) != nil {
				below = append(below, manifest.Fields(own))
			}
		}
		switch fields := manifest.Fields(value); {
		case !hasAll:
		case fields == nil && below == nil, isEmptyMap(value) && below != nil:
			kept[key] = value
		case fields != nil:
			if inner := overridable(fields, below); len(inner) > 0 {
				kept[key] = inner
			}
		}
	}
	return kept
}

// inherited returns what a tenant's folders give it.
func (f *factoring) inherited(t ChartRelease) (values manifest.Map) {
	for _, folder := range f.Folders {
		if folder.holds(t) {
			values = Merge(values, folder.Values)
		}
	}
	return values
}

// Merge lays one values file over another as Helm does, and changes neither.
func Merge(under, over manifest.Map) manifest.Map {
	merged := manifest.Map{}
	maps.Copy(merged, under)
	for key, value := range over {
		if below, above := manifest.Fields(under, key), manifest.Fields(value); below != nil && above != nil {
			value = Merge(below, above)
		}
		merged[key] = value
	}
	return merged
}

func valueAt(values manifest.Map, path []string) (value any, found bool) {
	value, found = manifest.Fields(values, path[:len(path)-1]...)[path[len(path)-1]]
	return value, found
}
