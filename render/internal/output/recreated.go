package output

import (
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// IsRecreated reports whether a tenant's deployer deletes an object and creates
// it again, so that the server's rules for updates do not apply. An object that
// takes data with it never counts: the finding is then the only warning.
func IsRecreated(o manifest.Object, tools []fleet.Deployer) bool {
	if whatIsLost(Entry{ID: o.ID()}, nil) != "" {
		return false
	}
	uses := func(tool fleet.Deployer) bool { return slices.Contains(tools, tool) }
	// Where the fleet names no tool, an annotation that only one tool reads shows which it is.
	mayUse := func(tool fleet.Deployer) bool { return uses(tool) || len(tools) == 0 }

	helmDeletes := o.IsHook() && deletesHook(o.Annotation("helm.sh/hook-delete-policy"), "before-hook-creation", "hook-succeeded")
	argoPolicy := o.Annotation("argocd.argoproj.io/hook-delete-policy")
	argoDeletes := o.Annotation("argocd.argoproj.io/hook") != "" && deletesHook(argoPolicy, "BeforeHookCreation", "HookSucceeded")
	options := o.Annotation(manifest.ArgoSyncOptions)
	argoForces := listsAny(options, "Force=true") && listsAny(options, "Replace=true")
	const force = "kustomize.toolkit.fluxcd.io/force"
	fluxForces := listsAny(o.Annotation(force), "enabled") || listsAny(manifest.String(o.Data, "metadata", "labels", force), "enabled")

	return helmDeletes && (uses(fleet.ByHelm) || uses(fleet.ByArgoCD)) ||
		(argoDeletes || argoForces) && mayUse(fleet.ByArgoCD) ||
		fluxForces && mayUse(fleet.ByFlux)
}

// deletesHook reports whether a hook that worked is gone before it runs again.
// Without a policy, both Helm and Argo CD delete it first.
func deletesHook(policy string, deleting ...string) bool {
	return strings.TrimSpace(policy) == "" || listsAny(policy, deleting...)
}

// listsAny looks for some words in a list with commas.
func listsAny(list string, words ...string) bool {
	for item := range strings.SplitSeq(list, ",") {
		if slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, strings.TrimSpace(item)) }) {
			return true
		}
	}
	return false
}
