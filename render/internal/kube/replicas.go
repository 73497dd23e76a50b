package kube

import (
	"math"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// load is how hard a namespace's workloads are running. The zero value is at rest.
type load struct{ rollingOut, scaledUp bool }

// autoscalers has the range of each workload that has one.
type autoscalers map[manifest.ScaleTarget]manifest.ReplicaRange

func autoscalersOf(objects []manifest.Object) autoscalers {
	ranges := autoscalers{}
	for _, o := range objects {
		if o.ID().IsAutoscaler() {
			ranges[o.ScaleTarget()] = o.ReplicaRange()
		}
	}
	return ranges
}

// countUnder returns how many objects like this one exist under a load.
func (c *creation) countUnder(l load, ranges autoscalers) int {
	count := c.Count
	if !c.byController || c.Kind() == "ReplicaSet" {
		if c.byController && l.rollingOut {
			return 2
		}
		return count
	}
	// A HorizontalPodAutoscaler leaves a workload with no replicas alone.
	if scaling, found := ranges[c.workload.ID().AsScaleTarget()]; found && (count > 0 || scaling.Fewest == 0) {
		if count = max(count, scaling.Fewest); l.scaledUp {
			count = max(count, scaling.Most)
		}
	}
	if l.rollingOut {
		count += surgeOf(c.workload, count)
	}
	return count
}

// surgeOf returns how many pods a rollout adds to a workload's replicas.
func surgeOf(o manifest.Object, replicas int) int {
	strategy := manifest.Fields(o.Data, "spec", "strategy")
	var written any
	surge := intstr.FromString("25%")
	switch o.Group() + "/" + o.Kind() {
	case "apps/Deployment":
		written = manifest.Get(strategy, "rollingUpdate", "maxSurge")
	case "apps.openshift.io/DeploymentConfig":
		written = manifest.Get(strategy, "rollingParams", "maxSurge")
	case "argoproj.io/Rollout":
		if written = manifest.Get(strategy, "canary", "maxSurge"); strategy["blueGreen"] != nil {
			return replicas
		}
	case "apps/DaemonSet":
		written, surge = manifest.Get(o.Data, "spec", "updateStrategy", "rollingUpdate", "maxSurge"), intstr.FromInt32(0)
	default:
		return 0
	}
	if strategy["type"] == "Recreate" {
		return 0
	}
	switch written := written.(type) {
	case string:
		surge = intstr.FromString(written)
	case int64:
		surge = intstr.FromInt32(int32(min(written, math.MaxInt32)))
	}
	extra, _ := intstr.GetScaledValueFromIntOrPercent(&surge, replicas, true) // Create reports a malformed one
	return min(max(extra, 0), replicas)
}

// isBrief reports whether the object goes or ends soon, and then frees its share of a quota.
func (c *creation) isBrief() bool {
	switch w := c.workload; {
	case w.IsHook():
		return true
	case c.byController && (w.Is("batch", "Job") || w.Is("batch", "CronJob")):
		return true
	default:
		restarts := manifest.String(w.Data, "spec", "restartPolicy")
		return w.Is("", "Pod") && (restarts == "Never" || restarts == "OnFailure")
	}
}
