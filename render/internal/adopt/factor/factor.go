// Package factor turns one set of Helm values per tenant into the files of a
// fleet. It reads and writes no files. Merging a tenant's part of the fleet gives back
// its values, with every null, empty map and unset key as it was.
//
// All tenants' values are laid over each other as one tree of fields
// (field.go). A cell is what one tenant has at a field, unless that is a map
// with keys. Its form is the cell itself or, where that is more common, the cell
// with the tenant's name cut out (form.go):
//
//	acme:   host: acme.example.com
//	globex: host: globex.example.com      form: "\(tenant.name).example.com"
//
// A field that is the same for all is shared, and every other is a setting of
// #Config (schema.go). A setting that no tenant leaves unset has a default: the
// user's own, or a form that half of the tenants have. What the user keeps for a
// folder stays one layer (folders.go). Other forms that many tenants have together
// become a group (groups.go). What is left is the tenant's own (layers.go).
package factor

import (
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// NameMark stands for the tenant's name in a namespace, release name, cluster or Secret.
const NameMark = "{tenant}"

// App is what the tenants run.
type App struct {
	Name, KubeVersion string
	// Chart is the chart's path under schema/.
	Chart string
	// Namespace, ReleaseName and Cluster apply to tenants that have no other.
	Namespace, ReleaseName, Cluster string
	// Common are the values that the user keeps for all tenants.
	Common       manifest.Map
	CommonLayout Layout
	Folders      []Folder
	// Defaults are the chart's values, with those of its subcharts.
	Defaults manifest.Map
	// Docs describe the chart's values.
	Docs Comments
}

// ChartRelease is one release of the chart.
type ChartRelease struct {
	Name, Namespace, ReleaseName, Cluster string
	// Folder is the Path of the deepest of App.Folders that the tenant is in, or "".
	Folder string
	// Values hold a whole number as int64, and any other as float64.
	Values manifest.Map
	// Comments go along with the values that stay in the tenant's file.
	Comments Comments
}

// Comments holds lines of text by the PathKey of the value that they are about.
type Comments map[string][]string

// PathKey joins a path of keys, any of which may hold dots.
func PathKey(path []string) string { return strings.Join(path, "\x00") }

// Fleet is the result, without the chart.
type Fleet struct {
	// Files are by their path from the fleet's folder.
	Files map[string][]byte
	// Shared and Settings count the values that are the same for all, and the others.
	Shared, Settings int
	// Groups holds the number of members, by name.
	Groups map[string]int
	// FolderTenants holds the number of tenants in and below each folder that has a layer.
	FolderTenants map[string]int
	// TenantLines counts the lines of the tenants' own files.
	TenantLines int
	// OwnPlaces counts, for "namespace" and "cluster", the tenants whose own file sets it.
	OwnPlaces map[string]int
}

type factoring struct {
	App
	tenants []ChartRelease
	root    *field
	groups  []*group
	Fleet
}

// Factor writes the fleet. The same input gives the same files.
func Factor(app App, tenants []ChartRelease) (Fleet, error) {
	app.Folders = keptFolders(app.Folders, tenants)
	f := &factoring{App: app, tenants: tenants, root: overlay(app, tenants)}
	f.Fleet = Fleet{Files: map[string][]byte{}, Groups: map[string]int{}, FolderTenants: map[string]int{}, OwnPlaces: map[string]int{}}
	f.groups = nameGroups(findGroups(f.root, len(tenants)))
	for _, g := range f.groups {
		for _, t := range g.traits {
			t.field.namedInGroup = t.field.namedInGroup || t.named
		}
	}
	f.writeLayers()
	err := f.writeSchema()
	return f.Fleet, err
}

// Expand puts a tenant's name in place of each NameMark.
func Expand(pattern, tenant string) string { return strings.ReplaceAll(pattern, NameMark, tenant) }
