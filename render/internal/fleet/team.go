package fleet

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/facts"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// Team is what the layers in one folder may do.
type Team struct {
	Name       string
	Dir        string // from the fleet's folder: "tenants/payments"
	Namespaces []string
	Clusters   []string // ["*"] unless limited
	Config     []string
	AnyConfig  bool
	Patches    bool
	Pos        diag.Pos
}

func readTeams(n *node.Node) (teams []Team, findings diag.List) {
	// These have a team by its folder, and by each folder above that.
	folders, above := teamFolders{}, teamFolders{}
	for _, name := range n.Keys() {
		fields := n.Get(name)
		team := Team{
			Name: name, Dir: path.Join("tenants", fields.Get("dir").Text()), Pos: fields.Pos,
			Namespaces: fields.Get("namespaces").Texts(), Clusters: fields.Get("clusters").Texts(),
			Config: fields.Get("config").Texts(), AnyConfig: fields.Get("config") == nil, Patches: fields.Get("patches").Bool(),
		}
		if fields.Get("clusters") == nil {
			team.Clusters = []string{"*"}
		}
		places := slices.Concat(fields.Get("namespaces").List(), fields.Get("clusters").List())
		findings = slices.Concat(findings, checkGlobs(places...), checkPlaceGlobs(places), checkGlobs(fields.Get("config").List()...))
		dirPos := fields.Get("dir").Pos
		if !IsName(name) {
			findings = append(findings, diag.New(diag.Input, team.Pos, "the team's name %q is not a DNS label", name).WithHint("call it %q", SuggestName(name)))
		}
		if !strings.HasPrefix(team.Dir, "tenants/") || strings.HasPrefix(team.Dir, groupsDir) || strings.HasPrefix(team.Dir, facts.Folder) {
			findings = append(findings, diag.New(diag.Input, dirPos, "a team's dir must be a folder of tenants below tenants/").WithHint("write it as %q", name))
		}
		if earlier := cmp.Or(folders.of(team.Dir+"/"), above[team.Dir]); earlier != nil {
			findings = append(findings, diag.New(diag.Input, dirPos, "the folders of teams %s and %s overlap", earlier.Name, name).
				WithHint("give each team a folder of its own"))
		}
		folders.add(team.Dir, &team)
		for dir := range foldersAbove(team.Dir) {
			above.add(dir, &team)
		}
		teams = append(teams, team)
	}
	return teams, findings
}

var notInPlaceGlob = regexp.MustCompile(`[^-._A-Za-z0-9*?\[\]^]`)

// checkPlaceGlobs refuses globs such as "!kube-system" and "{a,b}", which match no
// name here but many in Argo CD.
func checkPlaceGlobs(globs []*node.Node) (findings diag.List) {
	for _, glob := range globs {
		if stray := notInPlaceGlob.FindString(glob.Text()); stray != "" {
			findings = append(findings, diag.New(diag.Input, glob.Pos, "%q matches nothing, since no name has %q in it", glob.Text(), stray).
				WithHint("list each name or glob that is allowed; a glob has *, ? and [classes]"))
		}
	}
	return findings
}

func (team *Team) contains(file string) bool { return strings.HasPrefix(file, team.Dir+"/") }

// checkTeamDirs catches a misspelt folder, which would leave a team unchecked,
// and a submodule that is not checked out, whose tenants would seem removed.
// A team may have no folder yet: git keeps no empty one.
func (f *Fleet) checkTeamDirs() (findings diag.List) {
	listings, teamless := map[string][]fs.DirEntry{}, sync.OnceValue(f.teamlessFolders)
	for _, team := range f.Teams {
		parent := path.Dir(team.Dir)
		if _, listed := listings[parent]; !listed {
			listings[parent], _ = fs.ReadDir(f.fsys, parent)
		}
		// Compared by name, for file systems that ignore case.
		_, exists := slices.BinarySearchFunc(listings[parent], path.Base(team.Dir), func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
		if entries, _ := fs.ReadDir(f.fsys, team.Dir); exists && len(entries) > 0 {
			continue
		}
		d := diag.New(diag.Input, team.Pos, "%s/, the folder of team %s, does not exist", team.Dir, team.Name)
		if exists {
			d = diag.New(diag.Input, team.Pos, "%s/, the folder of team %s, is empty", team.Dir, team.Name).
				WithHint("for a submodule, run \"git submodule update --init\"; if the team has no tenants, put a README.md there")
		} else if intended := teamless()[diag.Nearest(path.Base(team.Dir), slices.Collect(maps.Keys(teamless())))]; intended != "" {
			d = d.WithHint("dir is relative to tenants/; did you mean %q? If not, make the folder, with a README.md in it", intended)
		} else {
			d = d.WithHint("dir is relative to tenants/; if the team has no tenants yet, make the folder, with a README.md in it")
			d.Severity = diag.Warning
		}
		findings = append(findings, d)
	}
	return findings
}

// teamlessFolders finds the folders of tenants in no team, at any depth, by their last name.
func (f *Fleet) teamlessFolders() map[string]string {
	folders := map[string]string{}
	for _, t := range f.Tenants {
		if f.teamOf(t.File) != nil {
			continue
		}
		for i, dir := range t.Dirs {
			if folders[dir] == "" {
				folders[dir] = path.Join(t.Dirs[:i+1]...)
			}
		}
	}
	return folders
}
