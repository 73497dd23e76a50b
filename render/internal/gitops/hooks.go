package gitops

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

const (
	argoHook = "argocd.argoproj.io/hook"
	argoWave = "argocd.argoproj.io/sync-wave"
)

// AdaptHooks changes a tenant's Helm hooks where Argo CD would lose data or miss a change.
//
// Argo CD deletes a hook under each of its delete policies, so a hook that holds data
// becomes an ordinary object. It compares no hook, so a ConfigMap holds their checksum.
func AdaptHooks(objects []manifest.Object, fleetName, tenant, namespace string, mayAddConfigMap bool) ([]manifest.Object, diag.List) {
	if !slices.ContainsFunc(objects, manifest.Object.IsHook) {
		return objects, nil
	}
	objects = keepData(objects)
	first := slices.IndexFunc(objects, manifest.Object.IsHookTask)
	if first < 0 {
		return objects, nil
	}
	task := objects[first]
	marker := manifest.Object{Origin: task.OriginOf(nil), Data: manifest.Map{
		"apiVersion": "v1", "kind": "ConfigMap", "metadata": manifest.Map{
			"name": name(fleetName, tenant) + "-hooks", "namespace": namespace, "annotations": manifest.Map{"checksum/hooks": checksumOfHooks(objects)},
		},
	}}
	const missed = "Argo CD does not sync when only %s changes, and fleetgen cannot add the ConfigMap that would make it"
	switch taken := slices.IndexFunc(objects, func(o manifest.Object) bool { return o.ID() == marker.ID() }); {
	case !mayAddConfigMap:
		return objects, diag.List{task.Diagnose(diag.Hook, nil, missed, task.ID()).WithHint("take ConfigMap off deniedKinds, or sync by hand after such a change")}
	case taken >= 0:
		return objects, diag.List{task.Diagnose(diag.Hook, nil, missed, task.ID()).
			WithNoteAt(objects[taken].OriginOf(nil), "its name is taken by").WithHint("rename that ConfigMap, or sync by hand after such a change")}
	}
	return append(objects, marker), nil
}

// checksumOfHooks leaves out Secrets: diffs hide their values, and a hash would let a reader test guesses.
func checksumOfHooks(objects []manifest.Object) string {
	var texts []string
	for _, o := range objects {
		if o.IsHook() && !o.Is("", "Secret") {
			texts = append(texts, string(o.YAML()))
		}
	}
	slices.Sort(texts)
	sum := sha256.Sum256([]byte(strings.Join(texts, "---\n")))
	return hex.EncodeToString(sum[:])
}

// keepData makes ordinary objects of the hooks that hold data.
//
// Argo CD applies those only after every PreSync hook. If such a hook may need one,
// all that Helm would run first moves to the sync's earliest waves, in the same order.
func keepData(objects []manifest.Object) []manifest.Object {
	early := slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool { return !runsFirst(o) })
	// A claim may stay pending until a pod uses it, and Argo CD waits for each wave.
	// So it joins the wave of its first user, and is not early if it has none there.
	waves := map[manifest.ID]int{}
	isNeeded := false
	for _, o := range early {
		users := []manifest.Object{o}
		if o.IsHookWithData() && o.Is("", "PersistentVolumeClaim") {
			users = slices.DeleteFunc(slices.Clone(early), func(user manifest.Object) bool { return !mounts(user, o) })
		}
		if len(users) > 0 {
			waves[o.ID()] = wave(slices.MinFunc(users, byWave))
			isNeeded = isNeeded || o.IsHookWithData()
		}
	}
	if !isNeeded {
		waves = nil
	}
	shift := 0
	for _, o := range objects {
		if !o.IsHook() {
			shift = min(shift, wave(o))
		}
	}
	if waves != nil {
		shift -= 1 + slices.Max(slices.Collect(maps.Values(waves)))
	}

	objects = slices.Clone(objects)
	for i, o := range objects {
		number, isEarly := waves[o.ID()]
		if o.IsHookWithData() {
			o = withoutHookAnnotations(o)
		} else if isEarly {
			o = o.With(phasesWithoutPreSync(o), "metadata", "annotations", argoHook)
		}
		if isEarly {
			o = o.With(strconv.Itoa(number+shift), "metadata", "annotations", argoWave)
		}
		objects[i] = o
	}
	return objects
}

// phases lists those in which Argo CD runs a hook. Its own annotation wins over Helm's.
func phases(o manifest.Object) (found []string) {
	if own := o.Annotation(argoHook); own != "" {
		return strings.FieldsFunc(own, func(r rune) bool { return r == ',' || r == ' ' })
	}
	if o.HasHookEvent("pre-install", "pre-upgrade") {
		found = append(found, "PreSync")
	}
	if o.HasHookEvent("post-install", "post-upgrade") {
		found = append(found, "PostSync")
	}
	return found
}

func runsFirst(o manifest.Object) bool { return slices.Contains(phases(o), "PreSync") }

func phasesWithoutPreSync(o manifest.Object) string {
	others := slices.DeleteFunc(phases(o), func(phase string) bool { return phase == "PreSync" || phase == "Sync" })
	return strings.Join(append([]string{"Sync"}, others...), ",")
}

// wave is the one that Argo CD gives an object.
func wave(o manifest.Object) int {
	number, err := strconv.Atoi(o.Annotation(argoWave))
	if err != nil {
		number, _ = strconv.Atoi(o.Annotation("helm.sh/hook-weight"))
	}
	return number
}

func byWave(a, b manifest.Object) int { return wave(a) - wave(b) }

func mounts(user, claim manifest.Object) bool {
	return user.Namespace() == claim.Namespace() && slices.ContainsFunc(user.PodReferences(), func(use manifest.PodReference) bool {
		return use.Kind == claim.Kind() && use.Name == claim.Name()
	})
}

// withoutHookAnnotations also removes the weight, which Argo CD reads as the wave of any object.
func withoutHookAnnotations(o manifest.Object) manifest.Object {
	for key := range manifest.Fields(o.Data, "metadata", "annotations") {
		if strings.HasPrefix(key, manifest.HookAnnotation) || strings.HasPrefix(key, argoHook) || key == argoWave {
			o.Data = manifest.Delete(o.Data, "metadata", "annotations", key)
		}
	}
	if len(manifest.Fields(o.Data, "metadata", "annotations")) == 0 {
		o.Data = manifest.Delete(o.Data, "metadata", "annotations")
	}
	return o
}
