package manifest

import "cmp"

// ScaleTarget names a workload as an autoscaler does, without a group.
type ScaleTarget struct{ Kind, Namespace, Name string }

// AsScaleTarget returns how an autoscaler would name the object.
func (id ID) AsScaleTarget() ScaleTarget { return ScaleTarget{id.Kind, id.Namespace, id.Name} }

// ScaleTarget returns the workload that the object scales. Its Name is "" if there is none.
// Custom autoscalers use the same field.
func (o Object) ScaleTarget() ScaleTarget {
	target := Fields(o.Data, "spec", "scaleTargetRef")
	return ScaleTarget{cmp.Or(String(target, "kind"), "Deployment"), o.Namespace(), String(target, "name")}
}

// IsAutoscaler reports whether the object is a HorizontalPodAutoscaler or a KEDA ScaledObject.
func (id ID) IsAutoscaler() bool {
	return id.Group == "autoscaling" && id.Kind == "HorizontalPodAutoscaler" || id.Group == "keda.sh" && id.Kind == "ScaledObject"
}

// ReplicaRange is the range in which an autoscaler keeps its target.
type ReplicaRange struct{ Fewest, Most int }

// ReplicaRange returns an autoscaler's range, with its kind's defaults.
func (o Object) ReplicaRange() ReplicaRange {
	spec := o.Data["spec"]
	if o.Group() == "keda.sh" {
		return ReplicaRange{Count(spec, 0, "minReplicaCount"), Count(spec, 100, "maxReplicaCount")}
	}
	return ReplicaRange{Count(spec, 1, "minReplicas"), Count(spec, 1, "maxReplicas")}
}
