package manifest

import "maps"

// Get returns the value under a path of keys, or nil.
func Get(value any, path ...string) any {
	for _, key := range path {
		fields, _ := value.(Map)
		value = fields[key]
	}
	return value
}

// String returns the string under a path of keys, or "".
func String(value any, path ...string) string {
	text, _ := Get(value, path...).(string)
	return text
}

// Count returns the whole number at a path, or else fallback. A negative one counts as 0.
func Count(value any, fallback int, path ...string) int {
	if n, ok := Get(value, path...).(int64); ok {
		return max(int(n), 0)
	}
	return fallback
}

// Fields returns the map under a path of keys, or nil.
func Fields(value any, path ...string) Map {
	fields, _ := Get(value, path...).(Map)
	return fields
}

// Items returns the list under a path of keys, or nil.
func Items(value any, path ...string) []any {
	items, _ := Get(value, path...).([]any)
	return items
}

// Set returns a copy of data with a value under a path of keys. Only the maps
// along the path are copied.
func Set(data Map, value any, path ...string) Map {
	if len(path) > 1 {
		value = Set(Fields(data, path[0]), value, path[1:]...)
	}
	out := make(Map, len(data)+1)
	maps.Copy(out, data)
	out[path[0]] = value
	return out
}

// Delete returns data less the value under a path of keys, copying as Set does.
func Delete(data Map, path ...string) Map {
	parents, key := path[:len(path)-1], path[len(path)-1]
	parent := Fields(data, parents...)
	if _, ok := parent[key]; !ok {
		return data
	}
	parent = maps.Clone(parent)
	delete(parent, key)
	if len(parents) == 0 {
		return parent
	}
	return Set(data, parent, parents...)
}

// MapScalars returns a deep copy of a value, with each scalar as change gives it.
func MapScalars(value any, change func(scalar any) any) any {
	switch value := value.(type) {
	case Map:
		fields := make(Map, len(value))
		for key, field := range value {
			fields[key] = MapScalars(field, change)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = MapScalars(item, change)
		}
		return items
	}
	return change(value)
}

// PodSpecPath returns the keys that lead to the pod spec of a workload, or nil
// for any other object. The pod's metadata is beside it.
func (o Object) PodSpecPath() []string {
	switch o.Group() + "/" + o.Kind() {
	case "/Pod":
		return []string{"spec"}
	case "/PodTemplate":
		return []string{"template", "spec"}
	case "apps/Deployment", "apps/StatefulSet", "apps/DaemonSet", "apps/ReplicaSet", "batch/Job", "/ReplicationController":
		return []string{"spec", "template", "spec"}
	case "batch/CronJob":
		return []string{"spec", "jobTemplate", "spec", "template", "spec"}
	}
	// A Rollout has no template if it takes its pods from a Deployment.
	if o.IsCustomWorkload() && Fields(o.Data, "spec", "template", "spec") != nil {
		return []string{"spec", "template", "spec"}
	}
	return nil
}

// IsCustomWorkload reports whether the object is an Argo Rollout or an OpenShift DeploymentConfig.
func (o Object) IsCustomWorkload() bool {
	return o.Is("argoproj.io", "Rollout") || o.Is("apps.openshift.io", "DeploymentConfig")
}
