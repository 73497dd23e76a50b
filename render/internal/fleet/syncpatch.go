package fleet

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// The kinds that a layer's sync field can patch.
const (
	Application   = "Application"
	AppProject    = "AppProject"
	Kustomization = "Kustomization"
	GitRepository = "GitRepository"
)

// placeholder also matches ${name} and {{name}}, which are other tools' and stay as they are.
var placeholder = regexp.MustCompile(`[${]?\{[A-Za-z][-\w.]*\}`)

var placeholderNames = []string{"{tenant}", "{cluster}", "{namespace}"}

// SyncPatch returns the layers' merged patch for one kind, with its placeholders
// filled in. It is nil if there is none. leftOut says that a layer has set false.
func (t *Tenant) SyncPatch(kind string) (patch *node.Node, leftOut bool) {
	patch = stackOf(t.layers).Merged("sync").Get(kind)
	switch {
	case patch == nil || patch.IsNull():
		return nil, false
	case patch.Kind != node.Map:
		return patch, true
	}
	values := map[string]string{"{tenant}": t.Name, "{cluster}": t.Cluster, "{namespace}": t.Namespace}
	return withTexts(patch, func(text string) string {
		return placeholder.ReplaceAllStringFunc(text, func(found string) string {
			if value, known := values[found]; known {
				return value
			}
			return found
		})
	}), false
}

// withTexts returns a copy of a tree with every key and string changed.
func withTexts(n *node.Node, change func(string) string) *node.Node {
	out := *n
	out.Fields, out.Items = make(map[string]*node.Node, len(n.Fields)), nil
	for _, key := range slices.Sorted(maps.Keys(n.Fields)) {
		out.Fields[change(key)] = withTexts(n.Fields[key], change)
	}
	for _, item := range n.Items {
		out.Items = append(out.Items, withTexts(item, change))
	}
	if text, isText := n.Value.(string); isText {
		out.Value = change(text)
	}
	return &out
}

// checkSyncField finds the mistakes in one layer's sync field that #Layer cannot.
func checkSyncField(sync *node.Node) (findings diag.List) {
	checkText := func(text string, pos diag.Pos) {
		for _, found := range placeholder.FindAllString(text, -1) {
			if found[0] != '$' && found[1] != '{' && !slices.Contains(placeholderNames, found) {
				findings = append(findings, diag.New(diag.Input, pos, "there is no placeholder %s", found).
					WithHint("a sync patch can have {tenant}, {cluster} and {namespace}"))
			}
		}
	}
	for _, kind := range sync.Keys() {
		if sync.Get(kind).Bool() {
			findings = append(findings, diag.New(diag.Input, sync.Get(kind).Pos, "sync.%s must be a patch or false", kind).
				WithHint("to undo an earlier layer's false, write null or a patch"))
		}
		sync.Get(kind).Visit(func(at fieldpath.Path, n *node.Node) {
			checkText(n.Text(), n.Pos)
			for _, key := range slices.Sorted(maps.Keys(n.Fields)) {
				checkText(key, n.Fields[key].KeyPos)
			}
			// To YAML such a key is a null, so the writer may expect it to remove a field.
			for _, key := range slices.Sorted(maps.Keys(n.EmptyKeys)) {
				findings = append(findings, diag.New(diag.Input, n.EmptyKeys[key], "%s has no value", fieldpath.Of("sync", kind).Join(at).Key(key)).
					WithHint("write null to remove the field, or give it a value"))
			}
		})
	}
	return findings
}

// whyNoSyncObject says why fleetgen makes no object of a kind for the tenant, or returns "".
func (t *Tenant) whyNoSyncObject(kind string) string {
	tool, isSetUp := ByFlux, t.fleet.Flux != nil
	if kind == Application || kind == AppProject {
		tool, isSetUp = ByArgoCD, t.fleet.ArgoCD != nil
	}
	switch {
	case !isSetUp:
		return "fleet.sync has no " + string(tool)
	case !t.DeployedBy(tool):
		return "only a tenant that " + string(tool) + " deploys has one"
	case kind == AppProject && t.Team == nil:
		return "only a tenant of a team has one"
	}
	return ""
}

// checkSyncPatchesAreUsed refuses a patch for an object that none of the layer's
// tenants has. A layer for tenants with different deployers may patch the objects of each.
func (f *Fleet) checkSyncPatchesAreUsed() {
	type use struct {
		patch  *node.Node
		kind   string
		tenant *Tenant
	}
	var idle []use
	used := map[*node.Node]bool{}
	for _, t := range f.Tenants {
		for _, l := range t.layers {
			sync := l.root.Get("sync")
			for _, kind := range sync.Keys() {
				// A shared layer serves other apps too.
				if patch := sync.Get(kind); t.Retired || patch.Kind != node.Map || l.shared != "" || t.whyNoSyncObject(kind) == "" {
					used[patch] = true
				} else {
					idle = append(idle, use{patch, kind, t})
				}
			}
		}
	}
	for _, u := range idle {
		if !used[u.patch] {
			u.tenant.Findings = append(u.tenant.Findings, diag.New(diag.Input, u.patch.KeyPos, "there is no %s to patch: %s", u.kind, u.tenant.whyNoSyncObject(u.kind)).
				WithHint("remove the patch, or move it to a layer of the tenants that have one"))
		}
	}
}

// guardedSyncFields decide with whose rights a tenant is applied, and where.
var guardedSyncFields = [][]string{
	{Application, "spec", "project"}, {Application, "spec", "destination"},
	{AppProject, "spec", "destinations"}, {AppProject, "spec", "clusterResourceWhitelist"}, {AppProject, "spec", "clusterResourceBlacklist"},
	{AppProject, "spec", "namespaceResourceWhitelist"}, {AppProject, "spec", "namespaceResourceBlacklist"}, {AppProject, "spec", "destinationServiceAccounts"},
	{Kustomization, "metadata", "namespace"}, {Kustomization, "spec", "serviceAccountName"}, {Kustomization, "spec", "kubeConfig"},
}

// checkTeamSync refuses sync in the team's own layers. A team may join a group that
// has patches, unless they change its rights. granted are the layers without the team's.
func (t *Tenant) checkTeamSync(s, granted Stack) (findings diag.List) {
	for _, block := range t.teamBlocks() {
		if n := block.Get("sync"); n != nil {
			findings = append(findings, t.Team.refuse(n.KeyPos, "set sync").WithHint("have it set in a layer outside the team's folder, such as a group"))
		}
	}
	got, given := s.Merged("sync"), granted.Merged("sync")
	if findings != nil || got == nil && given == nil {
		return findings
	}
	refuse := func(at *node.Node, field string) {
		findings = append(findings, t.Team.refuse(t.posOf(at), "join a group that changes sync.%s", field).
			WithHint("have a _defaults outside the team's folder set it, or join the group there"))
	}
	isLeftOut := func(sync *node.Node) bool { return sync.Get(AppProject) != nil && sync.Get(AppProject).Value == false }
	if isLeftOut(got) && !isLeftOut(given) {
		refuse(got.Get(AppProject), AppProject)
	}
	for _, field := range guardedSyncFields {
		if !reflect.DeepEqual(patchAt(got, field), patchAt(given, field)) {
			refuse(got.Get(field...), strings.Join(field, "."))
		}
	}
	return findings
}

// patchAt returns what a patch has for a field: one value, or none.
func patchAt(sync *node.Node, field []string) []any {
	if n := sync.Get(field...); n != nil {
		return []any{n.Data()}
	}
	return nil
}
