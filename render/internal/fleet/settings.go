package fleet

import (
	"path"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/cueval"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// Format is the newest version of the input format.
const Format = 1

// Settings are the fleet field of today's schema.
type Settings struct {
	Name    string
	NamePos diag.Pos
	Branch  string
	Rules   diag.Rules
	Teams   []Team // by name
	ArgoCD  *ArgoCD
	Flux    *Flux
	Renames Renames

	DefaultKubeVersion *node.Node
	pathNames          bool
	sharedSetting      *node.Node
}

func readSettings(schema *cueval.Package, definition *cueval.Definition) (Settings, diag.List) {
	// A newer format may hold anything, so other findings would be noise.
	if findings := checkFormat(schema); findings != nil {
		return Settings{}, findings
	}
	n, findings := schema.Export("fleet", definition, diag.Input)
	settings := Settings{
		Name: n.Get("name").Text(), Branch: n.Get("branch").Text(),
		DefaultKubeVersion: n.Get("kubeVersion"), pathNames: n.Get("names").Text() == "path", sharedSetting: n.Get("shared"),
	}
	if name := n.Get("name"); name != nil {
		settings.NamePos = name.Pos
	}
	findings = append(findings, settings.readSync(n.Get("sync"))...)
	rules, ruleFindings := readRules(n)
	teams, teamFindings := readTeams(n.Get("teams"))
	settings.Rules, settings.Teams = rules, teams
	renames, renameFindings := readRenames(n.Get("renamedSettings"), schema.Declares(fieldpath.Of("config")))
	settings.Renames = renames
	return settings, slices.Concat(findings, ruleFindings, teamFindings, renameFindings)
}

func checkFormat(schema *cueval.Package) diag.List {
	value := schema.Lookup("fleet", "format")
	if format, err := value.Int64(); err == nil && format > Format {
		return diag.List{diag.New(diag.Input, cueval.Pos(value.Pos()), "fleet.format is %d, and this fleetgen reads formats up to %d", format, Format).
			WithHint("upgrade fleetgen")}
	}
	return nil
}

func readRules(fleet *node.Node) (rules diag.Rules, findings diag.List) {
	rules.Levels = map[diag.Code]diag.Severity{}
	for _, code := range fleet.Get("checks").Keys() {
		level := fleet.Get("checks", code)
		findings = append(findings, checkCode(code, level.KeyPos, func(c diag.Code) bool { return string(c) == code })...)
		rules.Levels[diag.Code(code)] = diag.Severity(level.Text())
	}
	waivers := slices.Clone(fleet.Get("waive").List())
	for _, name := range fleet.Get("namedWaivers").Keys() {
		waivers = append(waivers, fleet.Get("namedWaivers", name))
	}
	for _, n := range waivers {
		waiver := diag.Waiver{
			Check: n.Get("check").Text(), Reason: n.Get("reason").Text(), Tenant: n.Get("tenant").Text(),
			Kind: n.Get("kind").Text(), Name: n.Get("name").Text(), Policy: n.Get("policy").Text(), Pos: n.Pos,
		}
		findings = append(findings, checkCode(waiver.Check, n.Get("check").Pos, waiver.Covers)...)
		findings = append(findings, checkGlobs(n.Get("tenant"), n.Get("kind"), n.Get("name"), n.Get("policy"))...)
		if waiver.Policy != "" && !waiver.Covers(diag.Policy) && !waiver.Covers(diag.UnusedPolicy) {
			findings = append(findings, diag.New(diag.Input, n.Pos, "the waiver names a policy, but its check is %q", waiver.Check).
				WithHint(`set check to "policy" or "unused-policy", or remove the policy field`))
		}
		rules.Waivers = append(rules.Waivers, waiver)
	}
	return rules, findings
}

// checkCode requires that a name or glob covers a code whose level can change.
func checkCode(name string, pos diag.Pos, covers func(diag.Code) bool) diag.List {
	var open []string
	for _, code := range diag.Codes() {
		if code.Fixed() {
			continue
		}
		if covers(code) {
			return nil
		}
		open = append(open, string(code))
	}
	if diag.Code(name).Fixed() {
		return diag.List{diag.New(diag.Input, pos, "%q errors cannot be changed or waived", name).WithHint("there is no output until they are fixed")}
	}
	return diag.List{diag.New(diag.Input, pos, "there is no check %q", name).WithHint("%s", diag.Suggest(name, open, "checks"))}
}

func checkGlobs(globs ...*node.Node) (findings diag.List) {
	for _, glob := range globs {
		if _, err := path.Match(glob.Text(), ""); err != nil {
			findings = append(findings, diag.New(diag.Input, glob.Pos, "%q is not a valid glob", glob.Text()).WithHint("use *, ? and closed [classes]"))
		}
	}
	return findings
}
