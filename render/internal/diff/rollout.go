package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

var podTemplate = keyPath("spec", "template")

// rollout knows which of an owner's workloads replace their pods.
type rollout struct {
	owner    *owner
	restarts map[manifest.ID]bool
	pods     []manifest.Object // all that run pods, read when first needed
}

// isService reports whether a kind keeps pods running.
func isService(id manifest.ID) bool {
	return id.Group == "apps" && (id.Kind == "Deployment" || id.Kind == "StatefulSet" || id.Kind == "DaemonSet") ||
		id.Group == "argoproj.io" && id.Kind == "Rollout" || isDeploymentConfig(id)
}

func isDeploymentConfig(id manifest.ID) bool {
	return id.Group == "apps.openshift.io" && id.Kind == "DeploymentConfig"
}

func isStopped(o manifest.Object) bool { return manifest.Get(o.Data, "spec", "replicas") == int64(0) }

// rollsOut reports whether a new pod template replaces running pods.
func rollsOut(o manifest.Object) bool {
	if isDeploymentConfig(o.ID()) && manifest.Get(o.Data, "spec", "triggers") != nil &&
		!slices.ContainsFunc(manifest.Items(o.Data, "spec", "triggers"), func(t any) bool { return manifest.String(t, "type") == "ConfigChange" }) {
		return false
	}
	return isService(o.ID()) && !isStopped(o) && manifest.Get(o.Data, "spec", "paused") != true &&
		manifest.String(o.Data, "spec", "updateStrategy", "type") != "OnDelete"
}

// unnoticedBy says which workloads will not notice a change to a ConfigMap's or Secret's data.
func (r *rollout) unnoticedBy(p pair, d delta) string {
	isData := d.path.within(keyPath("data")) || d.path.within(keyPath("binaryData")) || d.path.within(keyPath("stringData"))
	if !isConfig(p.id) || !isData || p.before.Name() != p.after.Name() {
		return ""
	}
	var stale []string
	used := false
	for _, w := range r.workloads() {
		if w.Namespace() != p.id.Namespace || !uses(w.Data["spec"], "", p.id) {
			continue
		}
		used = true
		if isService(w.ID()) && !r.restarts[w.ID()] && !isStopped(w) && !hasReloader(w) && !r.isNew(w.ID()) {
			stale = append(stale, w.ID().String())
		}
	}
	switch {
	case len(stale) > 0:
		slices.Sort(stale)
		return "changes, but does not restart " + diag.Some(stale, 3)
	case !used:
		return "changes, and restarts nothing"
	}
	return ""
}

// droppedReplicas describes a workload that no longer states its replicas. The
// deployer then removes the field, and the server sets it to 1.
func (r *rollout) droppedReplicas(p pair, d delta) string {
	before, _ := d.from.(int64)
	if d.path != replicasPath || d.to != nil || before <= 1 || !isService(p.id) {
		return ""
	}
	detail := fmt.Sprintf("replicas is no longer set, so applying it goes from %d replicas to 1", before)
	if slices.ContainsFunc(r.owner.current(manifest.ID.IsAutoscaler), func(o manifest.Object) bool { return o.ScaleTarget() == p.id.AsScaleTarget() }) {
		detail += ", until its autoscaler scales it up"
	}
	return detail
}

func (r *rollout) isNew(id manifest.ID) bool {
	return slices.ContainsFunc(r.owner.pairs, func(p pair) bool { return p.id == id && p.before == nil })
}

func (r *rollout) workloads() []manifest.Object {
	if r.pods == nil {
		r.pods = r.owner.current(func(id manifest.ID) bool { return isService(id) || id.Group == "batch" })
	}
	return r.pods
}

// uses reports whether a value under some key refers to a ConfigMap or Secret,
// as a volume, a projection, envFrom or a variable does.
func uses(value any, key string, config manifest.ID) bool {
	prefix := strings.ToLower(config.Kind[:1]) + config.Kind[1:]
	if key == prefix || key == prefix+"Ref" || key == prefix+"KeyRef" {
		return manifest.String(value, "name") == config.Name || manifest.String(value, "secretName") == config.Name
	}
	for key, field := range manifest.Fields(value) {
		if uses(field, key, config) {
			return true
		}
	}
	return slices.ContainsFunc(manifest.Items(value), func(item any) bool { return uses(item, "", config) })
}

// hasReloader reports whether a workload asks Reloader to restart it when its config changes.
func hasReloader(o manifest.Object) bool {
	for key, value := range manifest.Fields(o.Data, "metadata", "annotations") {
		if strings.Contains(key, "reloader.stakater.com/") && value != "false" {
			return true
		}
	}
	return false
}
