package output

import (
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
)

// sharedCharts refuses a chart's folder that holds files of two fleets: Helm would
// deploy the other fleet's files as part of the release, or not at all.
func (c *comparison) sharedCharts() diag.List {
	if !c.addsFiles() {
		return nil
	}
	// For a fleet with charts, releaseCollisions reports an index that cannot be read.
	fleets, _ := c.neighbours()
	return c.sharedFolders(fleets, (*index).chartFolders, diag.Input, `the fleet %q also has files in %s, but a folder for "deployer: helm" cannot be shared`)
}

// sharedSyncFolders finds a folder that Argo CD or Flux applies whole, and that would hold files of two fleets.
func (c *comparison) sharedSyncFolders() diag.List {
	if !c.addsFiles() {
		return nil
	}
	return c.sharedFolders(c.kept.indexes, (*index).syncedFolders, diag.Collision, "the fleet %q also has files in %s, so syncing that folder would deploy both")
}

// addsFiles reports whether the plan has a new file. Only one can start a clash of folders.
func (c *comparison) addsFiles() bool {
	return slices.ContainsFunc(c.plan.Changes, func(change Change) bool { return change.Old == nil })
}

// sharedFolders reports each other fleet that has files in this one's folders, or the other way round.
// format takes that fleet and the folders.
func (c *comparison) sharedFolders(others []*index, foldersOf func(*index) []string, code diag.Code, format string) (findings diag.List) {
	ours := c.plan.next
	for _, other := range others {
		if folders := append(foldersHolding(foldersOf(ours), other), foldersHolding(foldersOf(other), ours)...); folders != nil {
			findings = append(findings, diag.New(code, diag.Pos{}, format, other.header.Fleet, somePaths(folders)).
				WithHint("give each fleet its own folders in app.path, such as \"\\(tenant.name)/%s\"", c.result.Fleet))
		}
	}
	return findings
}

func (x *index) chartFolders() (folders []string) {
	for _, t := range x.tenants {
		if t.isChart() {
			folders = append(folders, t.Path)
		}
	}
	return folders
}

func (x *index) syncedFolders() (folders []string) {
	for _, entry := range x.entries {
		if strings.HasPrefix(entry.Path, syncFolder+"/") {
			for _, name := range entry.Tenants {
				folders = append(folders, x.tenants[name].Path)
			}
		}
	}
	return folders
}

// foldersHolding returns those of some folders that hold a file of an index. Letter
// case is ignored, as some file systems do.
func foldersHolding(folders []string, x *index) (holding []string) {
	left := map[string]string{}
	for _, folder := range folders {
		left[strings.ToLower(folder)] = folder
	}
	for i := 0; len(left) > 0 && i < len(x.entries); i++ {
		for parent := range parents(strings.ToLower(x.entries[i].Path)) {
			if folder, ok := left[parent]; ok {
				holding = append(holding, folder)
				delete(left, parent)
			}
		}
	}
	return holding
}
