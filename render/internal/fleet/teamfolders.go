package fleet

import (
	"iter"
	"strings"
)

// teamFolders finds the team that a file belongs to, by the team's folder.
type teamFolders map[string]*Team

// add keeps the first team of a folder.
func (folders teamFolders) add(dir string, team *Team) {
	if folders[dir] == nil {
		folders[dir] = team
	}
}

// of returns nil for a file in no team's folder.
func (folders teamFolders) of(file string) *Team {
	for dir := range foldersAbove(file) {
		if team := folders[dir]; team != nil {
			return team
		}
	}
	return nil
}

// foldersAbove yields the folders that hold a file, the nearest first.
func foldersAbove(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := strings.LastIndexByte(file, '/'); end > 0 && yield(file[:end]); {
			end = strings.LastIndexByte(file[:end], '/')
		}
	}
}

// indexTeams runs once the settings are read.
func (f *Fleet) indexTeams() {
	f.teamFolders, f.actualTeamFolders = teamFolders{}, teamFolders{}
	for i, team := range f.Teams {
		actual, _, _ := resolve(f.fsys, team.Dir)
		f.teamFolders.add(team.Dir, &f.Teams[i])
		f.actualTeamFolders.add(actual, &f.Teams[i])
		if f.Shared != "" { // so that no team reads the shared files of another's tenants
			f.actualTeamFolders.add(f.Shared+strings.TrimPrefix(team.Dir, tenantsDir), &f.Teams[i])
		}
	}
}

func (f *Fleet) teamOf(file string) *Team { return f.teamFolders.of(file) }
