package manifest

import (
	"slices"
	"strings"
)

// HookAnnotation lists the events on which Helm runs an object as a hook.
const HookAnnotation = "helm.sh/hook"

// HookEvents returns the events of a Helm hook in lower case, or nil for any other object.
func (o Object) HookEvents() []string {
	text, isHook := Get(o.Data, "metadata", "annotations", HookAnnotation).(string)
	if !isHook {
		return nil
	}
	events := strings.Split(strings.ToLower(text), ",")
	for i := range events {
		events[i] = strings.TrimSpace(events[i])
	}
	return events
}

// IsHook reports whether the object is a Helm hook.
func (o Object) IsHook() bool { return o.HookEvents() != nil }

// HasHookEvent reports whether the object is a hook for any of some events.
func (o Object) HasHookEvent(events ...string) bool {
	return slices.ContainsFunc(o.HookEvents(), func(event string) bool { return slices.Contains(events, event) })
}

// IsDeployHook reports whether Helm runs the object on an install or an upgrade.
func (o Object) IsDeployHook() bool {
	return o.HasHookEvent("pre-install", "post-install", "pre-upgrade", "post-upgrade")
}

// IsRollbackOrDeleteHook reports whether Helm runs the object on a rollback or an
// uninstall, and not on an install or an upgrade.
func (o Object) IsRollbackOrDeleteHook() bool {
	return !o.IsDeployHook() && o.HasHookEvent("pre-rollback", "post-rollback", "pre-delete", "post-delete")
}

// IsHookTask reports whether the object is a hook Job or Pod.
func (o Object) IsHookTask() bool { return (o.Is("batch", "Job") || o.Is("", "Pod")) && o.IsHook() }

// IsHookWithData reports whether something would be lost if a hook were deleted and created again.
func (o Object) IsHookWithData() bool {
	if !o.IsHook() || o.IsHookTask() || o.Annotation("argocd.argoproj.io/hook") == "Skip" {
		return false
	}
	// Helm never deletes a CRD. Any other hook with this policy is only scratch space for the rest.
	if o.IsCRD() || o.IsMarkedToKeep() {
		return true
	}
	if strings.Contains(o.Annotation("helm.sh/hook-delete-policy"), "hook-succeeded") {
		return false
	}
	// A custom object may stand for a database. Helm creates an install hook once, and then leaves it alone.
	isCustom := strings.Contains(o.Group(), ".") && !strings.HasSuffix(o.Group(), ".k8s.io")
	return o.ID().Contents() != "" || o.HasClaimTemplates() || isCustom && !o.HasHookEvent("pre-upgrade", "post-upgrade")
}
