package gitops

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

const (
	argoHook         = "argocd.argoproj.io/hook"
	argoWave         = "argocd.argoproj.io/sync-wave"
	argoDeletePolicy = "argocd.argoproj.io/hook-delete-policy"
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

// CheckOwnHooks finds data in hooks that are written for Argo CD alone. AdaptHooks leaves those as they are.
func CheckOwnHooks(objects []manifest.Object) (findings diag.List) {
	for _, o := range objects {
		isOwnHook := o.Annotation(argoHook) != "" && o.Annotation(argoHook) != "Skip" && !o.IsHook()
		if isOwnHook && o.ID().Contents() != "" && !strings.Contains(o.Annotation(argoDeletePolicy), "HookSucceeded") {
			findings = append(findings, o.Diagnose(diag.Hook, fieldpath.Of("metadata", "annotations", argoHook), "Argo CD deletes the hook %s, with %s", o.ID(), o.ID().Contents()).
				WithHint("use %s instead; if it is only scratch space, set %s to HookSucceeded", argoWave, argoDeletePolicy))
		}
	}
	return findings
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
// Argo CD applies those in the Sync phase, and waits for each wave to be healthy. A claim
// may stay pending until a pod mounts it, so it joins the wave of its first user.
func keepData(objects []manifest.Object) []manifest.Object {
	objects = slices.Clone(objects)
	var claims []int
	var earlyHooksNeedData, lateHooksNeedData bool
	for i, o := range objects {
		switch {
		case isDataClaim(o):
			users := usersOf(o, objects)
			claims = append(claims, i)
			earlyHooksNeedData = earlyHooksNeedData || slices.ContainsFunc(users, runsFirst)
			lateHooksNeedData = lateHooksNeedData || users != nil && !slices.ContainsFunc(users, func(user manifest.Object) bool { return !runsLast(user) })
		case o.IsHookWithData():
			earlyHooksNeedData = earlyHooksNeedData || runsFirst(o)
		}
	}

	// The hooks keep their order, before or after all other objects.
	others, early, late := []int{0}, map[int]int{}, map[int]int{}
	for i, o := range objects {
		switch {
		case isDataClaim(o):
		case runsFirst(o) && earlyHooksNeedData:
			early[i] = wave(o)
		case runsLast(o) && lateHooksNeedData:
			late[i] = wave(o)
		case len(phases(o)) == 0:
			others = append(others, wave(o))
		}
		if o.IsHookWithData() {
			objects[i] = withoutHookAnnotations(o)
		}
	}
	if len(early) > 0 {
		moveToSync(objects, early, "PreSync", slices.Min(others)-1-slices.Max(slices.Collect(maps.Values(early))))
	}
	if len(late) > 0 {
		moveToSync(objects, late, "PostSync", slices.Max(others)+1-slices.Min(slices.Collect(maps.Values(late))))
	}
	for _, i := range claims {
		users := slices.DeleteFunc(usersOf(objects[i], objects), runsLast)
		if len(users) > 0 {
			objects[i] = inWave(objects[i], wave(slices.MinFunc(users, byWave)))
		}
	}
	return objects
}

// moveToSync takes some objects out of a phase. waves has the wave of each, by its index.
func moveToSync(objects []manifest.Object, waves map[int]int, from string, shift int) {
	for i, number := range waves {
		if objects[i].IsHook() || objects[i].Annotation(argoHook) != "" {
			kept := slices.DeleteFunc(phases(objects[i]), func(phase string) bool { return phase == from || phase == "Sync" })
			objects[i] = objects[i].With(strings.Join(append([]string{"Sync"}, kept...), ","), "metadata", "annotations", argoHook)
		}
		objects[i] = inWave(objects[i], number+shift)
	}
}

func inWave(o manifest.Object, number int) manifest.Object {
	if number == wave(o) {
		return o
	}
	return o.With(strconv.Itoa(number), "metadata", "annotations", argoWave)
}

func isDataClaim(o manifest.Object) bool {
	return o.Is("", "PersistentVolumeClaim") && o.IsHookWithData()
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

func runsLast(o manifest.Object) bool { return slices.Equal(phases(o), []string{"PostSync"}) }

// wave is the one that Argo CD gives an object.
func wave(o manifest.Object) int {
	number, err := strconv.Atoi(o.Annotation(argoWave))
	if err != nil {
		number, _ = strconv.Atoi(o.Annotation("helm.sh/hook-weight"))
	}
	return number
}

func byWave(a, b manifest.Object) int { return wave(a) - wave(b) }

func usersOf(claim manifest.Object, objects []manifest.Object) (users []manifest.Object) {
	for _, o := range objects {
		if o.Namespace() == claim.Namespace() && slices.ContainsFunc(o.PodReferences(), func(use manifest.PodReference) bool {
			return use.Kind == claim.Kind() && use.Name == claim.Name()
		}) {
			users = append(users, o)
		}
	}
	return users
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
