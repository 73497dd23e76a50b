package fleet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

func (team *Team) refuse(pos diag.Pos, format string, args ...any) diag.Diagnostic {
	d := diag.New(diag.Team, pos, "team %s may not "+format, append([]any{team.Name}, args...)...)
	return d.WithNoteAt(team.Pos, "limited by").WithHint("stay within the team's limits, or have fleet.teams.%s widened", team.Name)
}

func anyGlob(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return diag.Glob(glob, name) })
}

func (team *Team) allowsConfig(field fieldpath.Path) bool {
	return team.AnyConfig || slices.ContainsFunc(team.Config, func(allowed string) bool {
		// Brackets are a glob's class, or they hold a key as a finding prints it.
		var steps []string
		for _, step := range fieldpath.Parse(allowed) {
			steps = append(steps, step.Name())
		}
		return coversField(strings.Split(allowed, "."), field) || steps != nil && coversField(steps, field)
	})
}

// coversField reports whether some globs match the first keys of a field. A key
// with dots may use up several globs, but is always matched whole: labels.app
// does not cover the label app.kubernetes.io/name.
func coversField(globs []string, field fieldpath.Path) bool {
	if len(globs) == 0 || len(field) == 0 {
		return len(globs) == 0
	}
	// A slash would stop a glob's *, and keys such as annotations hold them.
	hideSlashes := strings.NewReplacer("/", "\x00").Replace
	for used := 1; used <= len(globs); used++ {
		if diag.Glob(hideSlashes(strings.Join(globs[:used], ".")), hideSlashes(field[0].Name())) && coversField(globs[used:], field[1:]) {
			return true
		}
	}
	return false
}

func (t *Tenant) checkTeamLayers() (findings diag.List) {
	team := t.Team
	s := stackOf(t.layers)
	if !anyGlob(team.Namespaces, t.Namespace) {
		findings = append(findings, team.refuse(t.posOf(s.origin("namespace")), "deploy into namespace %q", t.Namespace).
			WithNote("its namespaces are %s", strings.Join(team.Namespaces, ", ")))
	}
	if !anyGlob(team.Clusters, t.Cluster) {
		findings = append(findings, team.refuse(t.posOf(s.origin("cluster")), "deploy into cluster %q", t.Cluster).
			WithNote("its clusters are %s", strings.Join(team.Clusters, ", ")))
	}
	findings = append(findings, t.fleet.checkTeamName(t)...)
	for _, l := range t.layers {
		findings = append(findings, t.fleet.checkTeamLink(l)...)
	}
	for _, block := range t.teamBlocks() {
		findings = append(findings, t.checkTeamBlock(block)...)
	}
	return append(findings, t.checkTeamRights(s)...)
}

// teamBlocks are the team's own layers and their when blocks, on any release.
func (t *Tenant) teamBlocks() (blocks []*node.Node) {
	for _, l := range t.layers {
		if t.Team.contains(l.file) {
			blocks = append(append(blocks, l.root), l.root.Get("when").List()...)
		}
	}
	return blocks
}

func (t *Tenant) posOf(n *node.Node) diag.Pos {
	if n == nil {
		return diag.Pos{File: t.File, Line: 1}
	}
	return n.Pos
}

// lastNull finds the null that removed what earlier layers set.
func (s Stack) lastNull(field string) *node.Node {
	for _, block := range slices.Backward(s) {
		if n := block.Get(field); n.IsNull() {
			return n
		}
	}
	return nil
}

// origin returns what gave a field its value: a value in a layer, or a null.
func (s Stack) origin(field string) *node.Node { return cmp.Or(s.Merged(field), s.lastNull(field)) }

func (t *Tenant) checkTeamBlock(block *node.Node) (findings diag.List) {
	team := t.Team
	block.Get("config").Rewrite(nil, func(r fieldpath.Path, n *node.Node) *node.Node {
		if n.Kind == node.Map {
			return n
		}
		if !slices.ContainsFunc(t.fleet.Renames.Names(r), team.allowsConfig) {
			d := team.refuse(n.KeyPos, "set %s", strings.TrimSuffix("config."+r.String(), "."))
			if slices.Contains(team.Config, "config."+r.String()) {
				d = d.WithHint("in fleet.teams.%s.config, write %q without \"config.\"", team.Name, r.String())
			}
			findings = append(findings, d.WithNote("it may set %s", cmp.Or(strings.Join(team.Config, ", "), "nothing")))
		}
		return nil
	})
	for _, field := range []string{"patches", "objects", "images"} {
		n := block.Get(field)
		isEmpty := n == nil || !n.IsNull() && len(n.Fields)+len(n.Items) == 0
		if !isEmpty && !team.Patches && (field != "images" || !team.AnyConfig) {
			findings = append(findings, team.refuse(n.KeyPos, "set %s", field).
				WithHint("use a setting instead, or have \"patches: true\" added to fleet.teams.%s", team.Name))
		}
	}
	if n := block.Get("mirrors"); n != nil {
		findings = append(findings, team.refuse(n.KeyPos, "set mirrors").
			WithHint("have them set in a layer outside the team's folder, such as a group"))
	}
	for _, name := range block.Get("files").Keys() {
		findings = append(findings, t.fleet.checkTeamFile(block.Get("files", name))...)
	}
	return findings
}
