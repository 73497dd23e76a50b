package adopt

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/adopt/factor"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
)

// keepStructure makes a folder under tenants/ of each folder that has a shared file and
// tenants, and puts each tenant in the deepest of its folders.
func keepStructure(app *factor.App, shared []sharedFile, tenants []sourceTenant) {
	var inFolders []sharedFile
	top := "" // the folder that stands for tenants/
	for _, file := range shared {
		switch {
		case file.folder == "":
			app.Common = factor.Merge(app.Common, file.values)
			file.addTo(&app.CommonLayout)
		case slices.ContainsFunc(tenants, func(t sourceTenant) bool { return slices.Contains(t.files, file.valuesFile) }):
			if inFolders = append(inFolders, file); top == "" {
				top = file.top
			}
			for !isWithin(top, file.top) && top != filepath.Dir(top) {
				top = filepath.Dir(top)
			}
		}
	}
	folders := map[string]factor.Folder{}
	for _, file := range inFolders {
		relative, _ := filepath.Rel(top, file.folder)
		names := strings.Split(filepath.ToSlash(relative), "/")
		for i, name := range names {
			names[i] = fleet.SuggestName(name) // a name such as _eu or .eu has a meaning of its own in a fleet
		}
		path := strings.Join(names, "/")
		layout := folders[path].Layout
		file.addTo(&layout)
		folders[path] = factor.Folder{Path: path, Values: factor.Merge(folders[path].Values, file.values), Layout: layout}
		for i, t := range tenants {
			if slices.Contains(t.files, file.valuesFile) && len(path) > len(t.Folder) {
				tenants[i].Folder = path
			}
		}
	}
	app.Folders = slices.Collect(maps.Values(folders))
}

func isWithin(folder, name string) bool {
	relative, err := filepath.Rel(folder, name)
	return err == nil && filepath.IsLocal(relative)
}
