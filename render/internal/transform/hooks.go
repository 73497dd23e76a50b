package transform

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// Hooks says how a tenant's deployer treats Helm hooks. Helm gets them as the chart
// wrote them. For any other deployer they become objects that it applies with the rest.
//
// A task is a hook Job or Pod. A twin is a hook with the name of an ordinary object,
// which a chart uses to have that object before the install.
type Hooks struct {
	ByHelm bool
	// A tenant that names no deployer can have both of these. A plain apply is kubectl's or Flux's.
	ByArgoCD, ByPlainApply bool
	// Event is "install" or "upgrade", or "" if it is not known which a deployment is.
	Event string
}

func runsOn(o manifest.Object, event string) bool { return o.HasHookEvent("pre-"+event, "post-"+event) }

// DropHooks drops the Helm hooks that are no part of an install or upgrade,
// which a plain apply would run all the same. With all, it drops every hook.
func DropHooks(objects []manifest.Object, all bool) []manifest.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool { return o.IsHook() && (all || !o.IsDeployHook()) })
}

// Keep drops from a source's objects the hooks that the deployer has no event for.
func (h Hooks) Keep(objects []manifest.Object) (kept []manifest.Object, findings diag.List) {
	for _, o := range objects {
		switch {
		case !o.IsHook() || o.IsDeployHook() || h.ByHelm && o.IsRollbackOrDeleteHook():
			kept = append(kept, o)
		case o.IsHookTask() && o.IsRollbackOrDeleteHook():
			findings = append(findings, o.Diagnose(diag.Hook, hookField, "%s is left out, as only Helm runs a hook on %s", o.ID(), strings.Join(o.HookEvents(), " or ")).
				WithHint("do its work by hand when you remove or roll back the tenant, or "+useHelm))
		}
	}
	return kept, findings
}

// Choose drops the tasks of the other event and the twins, unless Helm deploys.
func (h Hooks) Choose(objects []manifest.Object) ([]manifest.Object, diag.List) {
	if h.ByHelm || !slices.ContainsFunc(objects, manifest.Object.IsHook) {
		return objects, nil
	}
	objects, findings := h.dropTwins(slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool {
		return h.Event != "" && o.IsHookTask() && o.IsDeployHook() && !runsOn(o, h.Event)
	}))
	return objects, append(findings, h.warnings(objects)...)
}

// dropTwins also drops a hook that only repeats an earlier one for another event.
// Tasks need none of this, since they get names of their own.
func (h Hooks) dropTwins(objects []manifest.Object) (kept []manifest.Object, findings diag.List) {
	for i, hook := range objects {
		twin := -1
		if hook.IsHook() && !hook.IsHookTask() {
			twin = slices.IndexFunc(objects, func(o manifest.Object) bool { return o.ID() == hook.ID() && !o.IsHook() })
			if twin < 0 {
				twin = slices.IndexFunc(objects[:i], func(o manifest.Object) bool { return o.ID() == hook.ID() && sameContent(o, hook) })
			}
		}
		if twin < 0 {
			kept = append(kept, hook)
			continue
		}
		// This was a collision in earlier releases, so a fleet may have a waiver for it.
		waived := hook.Diagnose(diag.Collision, nil, "%s is rendered twice", hook.ID())
		waived.Severity = diag.Off
		findings = append(findings, waived)
		switch other := objects[twin]; {
		case !sameContent(other, hook):
			findings = append(findings, hook.Diagnose(diag.Hook, hookField, "the hook %s is left out, though it differs from the ordinary object of that name", hook.ID()).
				WithNoteAt(other.OriginOf(nil), "the ordinary one comes from").WithHint("check that the other hooks work with the ordinary one, or "+useHelm))
		case h.ByArgoCD && !other.IsHook() && hook.HasHookEvent("pre-install"):
			findings = append(findings, hook.Diagnose(diag.Hook, hookField, "the hook %s is left out, so it does not exist yet when Argo CD first runs the other hooks", hook.ID()).
				WithNoteAt(other.OriginOf(nil), "the ordinary one comes from").WithHint("apply the ordinary one by hand before the first sync, or "+useHelm))
		}
	}
	return kept, findings
}

func sameContent(a, b manifest.Object) bool {
	return reflect.DeepEqual(manifest.Delete(a.Data, "metadata"), manifest.Delete(b.Data, "metadata"))
}

// Name gives each task the name that makes it run again, unless Helm deploys.
func (h Hooks) Name(objects []manifest.Object) ([]manifest.Object, diag.List) {
	if h.ByHelm {
		return objects, nil
	}
	named := NameHookJobs(objects)
	return named, stillNamed(objects, named)
}

// ForAdministrator prepares those of a Helm tenant's objects that go to _cluster/,
// which Helm does not apply.
func ForAdministrator(objects []manifest.Object) (kept []manifest.Object, findings diag.List) {
	for _, o := range objects {
		if o.IsRollbackOrDeleteHook() {
			findings = append(findings, o.Diagnose(diag.Hook, hookField, "%s is left out: the deployer may not create it, and in _cluster/ it would not wait for %s", o.ID(), strings.Join(o.HookEvents(), " or ")).
				WithHint("have the cluster's administrator apply it when it is needed, or set the tenant's rights if its deployer has more"))
		}
	}
	kept, twins := Hooks{}.dropTwins(DropHooks(objects, false))
	return NameHookJobs(kept), append(findings, twins...)
}

// A Job's name becomes the value of a label on its pods, and a Pod's its host name.
const longestTaskName = 63

// NameHookJobs makes each hook Job or Pod run once for each content. Neither can be
// changed, so its name gets a hash. A Job that expired would be applied and run
// again, so it loses its TTL.
func NameHookJobs(objects []manifest.Object) []manifest.Object {
	objects = slices.Clone(objects)
	for i, o := range objects {
		name := cmp.Or(o.Name(), manifest.String(o.Data, "metadata", "generateName"))
		if name == "" || !o.IsHookTask() {
			continue
		}
		o.Data = manifest.Delete(o.Data, "spec", "ttlSecondsAfterFinished")
		name = withHash(name, o.YAML(), longestTaskName)
		o.Data = manifest.Delete(o.Data, "metadata", "generateName")
		objects[i] = o.With(name, "metadata", "name")
	}
	return objects
}
