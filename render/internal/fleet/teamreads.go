package fleet

import (
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// A checkout holds more than a team may see, such as other tenants' settings and
// the pipeline's credentials in .git/config. A file that a team may not read is
// not used at all, since a finding or a diff could quote it.

// isReadableBy takes a path with no link in it.
func (f *Fleet) isReadableBy(team *Team, file string) bool {
	if owner := f.actualTeamFolders.of(file); owner != nil {
		return owner.Name == team.Name
	}
	return strings.Contains(file, "/_files/")
}

func (f *Fleet) checkTeamRead(pos diag.Pos, file string) diag.List {
	team := f.teamOf(pos.File)
	if team == nil || file == "" || f.isReadableBy(team, file) {
		return nil
	}
	return diag.List{team.refuse(pos, "read %s", file).WithHint("a team reads files in its own folder, and in a _files/ folder that is no team's")}
}

// checkTeamLink checks a layer that is a symbolic link, or is below one.
func (f *Fleet) checkTeamLink(l *layer) diag.List {
	if l.actual == l.file {
		return nil
	}
	return f.checkTeamRead(diag.Pos{File: l.file}, l.actual)
}

// checkTeamFile checks an entry of a layer's "files".
func (f *Fleet) checkTeamFile(entry *node.Node) diag.List {
	return f.checkTeamRead(entry.Pos, f.textFile(referredPath(entry)).path)
}

// isError reports whether a tenant's findings hold an error after the fleet's levels and waivers.
func (f *Fleet) isError(tenant string, findings diag.List) bool {
	for _, d := range findings {
		d.Tenants = []string{tenant}
		if shown, _ := f.Rules.Apply(diag.List{d}); shown.HasErrors() {
			return true
		}
	}
	return false
}
