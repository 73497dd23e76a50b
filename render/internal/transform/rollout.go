package transform

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

const (
	checksumAnnotation   = "checksum/fleetgen"
	longestConfigMapName = 253
)

// reach lists the kinds of custom workload that the user has chosen configRollout for.
// It is a choice, because the first release of fleetgen left them as they were.
type reach []string

func (r reach) includes(o manifest.Object) bool {
	return !o.IsCustomWorkload() || slices.Contains(r, o.Kind())
}

// ConfigRollout makes a change to a ConfigMap restart the pods that use it.
// Mode "checksum" annotates their templates. Mode "hash" renames the ConfigMap,
// and falls back on the annotation where a new name could break something.
//
// An encrypted Secret always uses the annotation. Other Secrets take no part: diffs
// hide their values, and a hash beside them would let a reader test guesses.
func ConfigRollout(objects []manifest.Object, mode string, hooks Hooks, customKinds ...string) ([]manifest.Object, diag.List) {
	switch mode {
	case "", "none":
		return objects, nil
	case "checksum", "hash":
	default:
		return objects, diag.List{diag.New(diag.Config, diag.Pos{}, "app.configRollout cannot be %q", mode).
			WithHint(`write "none", "checksum" or "hash"`)}
	}
	r := reach(customKinds)
	contents := r.usedConfigMaps(objects)
	renamed := map[manifest.ID]string{}
	if mode == "hash" {
		mentions, needed := r.findMentions(objects), hooks.neededNames(objects)
		for _, o := range objects {
			if content, used := contents[o.ID()]; used && mentions.mayRename(o) && !needed[o.ID()] {
				renamed[o.ID()] = withHash(o.Name(), content, longestConfigMapName)
			}
		}
		maps.DeleteFunc(contents, func(id manifest.ID, _ []byte) bool { return renamed[id] != "" })
	}
	findings := r.warnOfOthers(objects)
	for _, o := range objects {
		if o.IsEncrypted() {
			contents[o.ID()] = EncryptedContent(o)
		}
	}
	objects = slices.Clone(objects)
	for i, o := range objects {
		if !r.includes(o) {
			continue
		}
		if name, ok := renamed[o.ID()]; ok {
			o = o.With(name, "metadata", "name")
		}
		if !hooks.ByHelm || !o.IsHook() { // Helm runs a hook again by itself
			o = withChecksum(o, contents)
		}
		objects[i] = o.RenamePodReferences("ConfigMap", func(name string) string {
			if hashed, ok := renamed[configMapID(o, name)]; ok {
				return hashed
			}
			return name
		})
	}
	return objects, findings
}

// warnOfOthers reports the workloads that use a rendered ConfigMap, and will not restart for it.
func (r reach) warnOfOthers(objects []manifest.Object) (findings diag.List) {
	for _, o := range objects {
		if r.includes(o) {
			continue
		}
		for _, use := range o.PodReferences() {
			id := configMapID(o, use.Name)
			if use.Kind == id.Kind && Unhashed(use.Name) == use.Name && slices.ContainsFunc(objects, func(other manifest.Object) bool { return other.ID() == id }) {
				findings = append(findings, o.Diagnose(diag.Workload, use.Field, "configRollout does not reach %s, so its pods do not restart when %s changes", o.ID(), id).
					WithHint("add %q to app.configRolloutKinds; its pods then restart once", o.Kind()))
				break
			}
		}
	}
	return findings
}

// neededNames finds the ConfigMaps that must keep their names for Helm: those that are hooks,
// and those that a hook uses which runs before Helm could create them under a new name.
func (h Hooks) neededNames(objects []manifest.Object) map[manifest.ID]bool {
	needed := map[manifest.ID]bool{}
	for _, o := range objects {
		if !h.ByHelm || !o.IsHook() {
			continue
		}
		needed[o.ID()] = true
		if o.HasHookEvent("pre-install", "pre-upgrade", "pre-rollback") {
			for _, name := range configMapsOf(o) {
				needed[configMapID(o, name)] = true
			}
		}
	}
	return needed
}

func configMapID(user manifest.Object, name string) manifest.ID {
	return manifest.ID{Kind: "ConfigMap", Namespace: user.Namespace(), Name: name}
}

func configMapsOf(o manifest.Object) []string {
	var names []string
	for _, reference := range o.PodReferences() {
		if reference.Kind == "ConfigMap" {
			names = append(names, reference.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// usedConfigMaps returns the name and payload, as bytes to hash, of each
// ConfigMap that a pod uses.
func (r reach) usedConfigMaps(objects []manifest.Object) map[manifest.ID][]byte {
	used := map[manifest.ID]bool{}
	for _, o := range objects {
		for _, name := range configMapsOf(o) {
			if r.includes(o) {
				used[configMapID(o, name)] = true
			}
		}
	}
	contents := map[manifest.ID][]byte{}
	for _, o := range objects {
		if used[o.ID()] && (!o.IsHook() || contents[o.ID()] == nil) { // of twins, pods get the ordinary one
			contents[o.ID()] = manifest.YAML([]any{o.Name(), manifest.Fields(o.Data, "data"), manifest.Fields(o.Data, "binaryData")})
		}
	}
	return contents
}

// withChecksum annotates the workloads that act on a new template. A plain Job
// or Pod cannot take one, and a CronJob's next pods read the new config anyway.
func withChecksum(o manifest.Object, contents map[manifest.ID][]byte) manifest.Object {
	if !o.Is("apps", "Deployment") && !o.Is("apps", "StatefulSet") && !o.Is("apps", "DaemonSet") && !o.IsCustomWorkload() && !o.IsHookTask() {
		return o
	}
	var all []byte
	for _, name := range configMapsOf(o) {
		all = append(all, contents[configMapID(o, name)]...)
	}
	for _, id := range secretsOf(o) {
		all = append(all, contents[id]...)
	}
	if len(all) == 0 {
		return o
	}
	sum := sha256.Sum256(all)
	pod := o.PodSpecPath()
	return o.With(hex.EncodeToString(sum[:]), slices.Concat(pod[:len(pod)-1], []string{"metadata", "annotations", checksumAnnotation})...)
}
