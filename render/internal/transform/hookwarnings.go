package transform

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

var hookField = fieldpath.Of("metadata", "annotations", manifest.HookAnnotation)

const useHelm = `set "deployer: helm"`

// warnings says where a deployer other than Helm runs the kept hooks differently.
func (h Hooks) warnings(objects []manifest.Object) (findings diag.List) {
	warn := func(o manifest.Object, hint, format string, args ...any) {
		findings = append(findings, o.Diagnose(diag.Hook, hookField, format, args...).WithHint("%s", hint))
	}
	for _, o := range objects {
		if !o.IsHook() {
			continue
		}
		onInstall, onUpgrade := runsOn(o, "install"), runsOn(o, "upgrade")
		if !o.IsHookTask() {
			if h.ByArgoCD && !onUpgrade {
				warn(o, "remove the annotation with a patch, or "+useHelm,
					"Helm creates %s only on an install, but Argo CD deletes it and creates it again on every sync", o.ID())
				if o.IsHookWithData() { // it stops being a hook, but a fleet may have a waiver for the warning
					findings[len(findings)-1].Severity = diag.Off
				}
			}
			continue
		}
		switch {
		case h.Event != "":
		case !onUpgrade:
			warn(o, `set "hookEvent: install" for a new tenant and "hookEvent: upgrade" once it is installed, or `+useHelm,
				"Helm runs %s only on an install, but here it also runs on an upgrade", o.ID())
		case !onInstall:
			warn(o, `set "hookEvent: install" for a new tenant and "hookEvent: upgrade" once it is installed, or `+useHelm,
				"Helm runs %s only on an upgrade, but here it also runs on the first install", o.ID())
		}
		if !h.ByPlainApply {
			continue
		}
		if h.runsAt(o, "pre") {
			warn(o, useHelm+", or make the app wait for it, for example in an init container",
				"Helm waits for %s and stops if it fails, but a plain apply changes the app at once", o.ID())
		} else if earlier, found := h.earlierPostHook(o, objects); found {
			warn(o, useHelm+", or make this one wait for the other",
				"Helm runs %s after %s, by their weights, but a plain apply starts both at once", o.ID(), earlier.ID())
		}
	}
	return findings
}

// runsAt reports whether a hook runs at a moment, "pre" or "post", of the tenant's event.
func (h Hooks) runsAt(o manifest.Object, moment string) bool {
	return h.Event != "upgrade" && o.HasHookEvent(moment+"-install") || h.Event != "install" && o.HasHookEvent(moment+"-upgrade")
}

func (h Hooks) earlierPostHook(hook manifest.Object, objects []manifest.Object) (manifest.Object, bool) {
	weight := func(o manifest.Object) int {
		number, _ := strconv.Atoi(o.Annotation("helm.sh/hook-weight")) // to Helm, anything else is 0
		return number
	}
	for _, o := range objects {
		if o.IsHookTask() && h.runsAt(o, "post") && o.HasHookEvent(hook.HookEvents()...) && weight(o) < weight(hook) {
			return o, true
		}
	}
	return manifest.Object{}, false
}

// stillNamed reports the fields that name a hook Job or Pod as it was called before
// it got its hash. An init container that waits for that name would wait for ever.
func stillNamed(before, after []manifest.Object) (findings diag.List) {
	for i, hook := range before {
		name := hook.Name()
		if name == "" || name == after[i].Name() {
			continue
		}
		if slices.ContainsFunc(after, func(o manifest.Object) bool { return o.ID() == hook.ID() }) {
			continue // an ordinary Job has that name
		}
		// A word such as "migrate", or a name that a ServiceAccount has too, may mean something else.
		isAmbiguous := !strings.Contains(name, "-") || slices.ContainsFunc(after, func(o manifest.Object) bool { return o.Name() == name })
		for j, o := range after {
			if j == i || o.Namespace() != "" && o.Namespace() != hook.Namespace() {
				continue
			}
			eachMention(o, func(field fieldpath.Path, text, context string) {
				context = strings.ToLower(strings.ReplaceAll(context+" "+text, name, ""))
				if namesObject(text, name) && (!isAmbiguous || strings.Contains(context, strings.ToLower(hook.Kind()))) {
					findings = append(findings, o.Diagnose(diag.Hook, field, "this names %s, but a hook gets a hash after its name", hook.ID()).
						WithNoteAt(hook.OriginOf(nil), "the hook comes from").
						WithHint("find the hook by a label instead of its name, or "+useHelm))
				}
			})
		}
	}
	return findings
}

// eachMention visits the texts of an object in which it may name a Job or a Pod.
// context is the words next to the text that tell what it names.
func eachMention(o manifest.Object, visit func(field fieldpath.Path, text, context string)) {
	eachItem := func(field fieldpath.Path, list any, context string) {
		for i, item := range manifest.Items(list) {
			visit(field.Index(i), manifest.String(item), context)
		}
	}
	switch spec := o.PodSpecPath(); {
	case spec != nil:
		for _, list := range []string{"initContainers[]", "containers[]"} {
			manifest.Each(manifest.Get(o.Data, spec...), fieldpath.Of(spec...), list, func(field fieldpath.Path, container any) {
				commandLine := fmt.Sprint(manifest.Get(container, "command"), manifest.Get(container, "args"))
				eachItem(field.Key("command"), manifest.Get(container, "command"), commandLine)
				eachItem(field.Key("args"), manifest.Get(container, "args"), commandLine)
				for i, variable := range manifest.Items(container, "env") {
					visit(field.Key("env").Index(i).Key("value"), manifest.String(variable, "value"), manifest.String(variable, "name"))
				}
			})
		}
	case o.Is("rbac.authorization.k8s.io", "Role"), o.Is("rbac.authorization.k8s.io", "ClusterRole"):
		manifest.Each(o.Data, nil, "rules[]", func(field fieldpath.Path, rule any) {
			eachItem(field.Key("resourceNames"), manifest.Get(rule, "resourceNames"), fmt.Sprint(manifest.Get(rule, "resources")))
		})
	case o.Is("", "ConfigMap"):
		data := manifest.Fields(o.Data, "data")
		for _, key := range slices.Sorted(maps.Keys(data)) {
			for line := range strings.Lines(manifest.String(data, key)) {
				visit(fieldpath.Of("data", key), line, key)
			}
		}
	default: // a Service or a NetworkPolicy can select a Job's pods by its name
		for _, selector := range [][]string{{"spec", "selector"}, {"spec", "podSelector", "matchLabels"}} {
			for _, label := range []string{"job-name", "batch.kubernetes.io/job-name"} {
				field := fieldpath.Of(selector...).Key(label)
				visit(field, manifest.String(field.Lookup(o.Data)), label)
			}
		}
	}
}
