package check

import (
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// workload is an object that is a pod, or that pods are made from.
type workload struct {
	manifest.Object
	// field is the path of spec, the pod spec.
	field        fieldpath.Path
	spec, labels manifest.Map
	containers   []container
}

// container is one of a pod's containers or init containers.
type container struct {
	field fieldpath.Path
	data  manifest.Map
	// keepsRunning is false for an init container that is not a sidecar.
	keepsRunning bool
}

func (c container) name() string { return manifest.String(c.data, "name") }

// workloads is what the checks for the code "workload" know of a tenant. They report
// what the server accepts and cannot work. Where it may work, they are silent.
type workloads struct {
	inventory
	pods *labelIndex[*workload]
	// byAddress has the first workload of each address, and autoscalers those of each target.
	byAddress   map[address]*workload
	autoscalers map[address][]autoscaler
	// firstBudget gives the place in byKind of the first budget that selects a workload.
	firstBudget map[manifest.ID]int
}

func newWorkloads(inv inventory) workloads {
	ws := workloads{inv, new(labelIndex[*workload]), map[address]*workload{}, map[address][]autoscaler{}, map[manifest.ID]int{}}
	for _, o := range inv.objects {
		if path := o.PodSpecPath(); path != nil && o.Kind() != "PodTemplate" {
			w := new(newWorkload(o, path))
			if ws.pods.add(w, w.labels); ws.byAddress[w.address()] == nil {
				ws.byAddress[w.address()] = w
			}
		} else if a, ok := autoscalerOf(o); ok {
			ws.autoscalers[a.target] = append(ws.autoscalers[a.target], a)
		}
	}
	for i, budget := range slices.Backward(inv.byKind["PodDisruptionBudget"]) {
		for _, w := range ws.selectedBy(budget) {
			if budget.Group() == "policy" {
				ws.firstBudget[w.ID()] = i
			}
		}
	}
	return ws
}

func newWorkload(o manifest.Object, specPath []string) workload {
	pod := podOf(o)
	w := workload{Object: o, field: fieldpath.Of(specPath...), spec: manifest.Fields(pod, "spec"), labels: manifest.Fields(pod, "metadata", "labels")}
	for _, list := range []string{"initContainers", "containers"} {
		for i, data := range manifest.Items(w.spec, list) {
			keepsRunning := list == "containers" || manifest.String(data, "restartPolicy") == "Always"
			w.containers = append(w.containers, container{w.field.Key(list).Index(i), manifest.Fields(data), keepsRunning})
		}
	}
	return w
}

// cannotWork reports what is wrong with one object that the server accepts.
func (ws workloads) cannotWork(o manifest.Object) diag.List {
	switch {
	case o.Is("", "Service"):
		return ws.checkService(o)
	case o.Is("policy", "PodDisruptionBudget"):
		return ws.checkBudget(o)
	}
	if a, ok := autoscalerOf(o); ok {
		return ws.checkAutoscaler(a)
	}
	path := o.PodSpecPath()
	if path == nil {
		return nil
	}
	w := newWorkload(o, path)
	findings := slices.Concat(ws.checkSelector(w), ws.checkControlledFields(w), ws.checkPullSecrets(w), checkImageVolumes(w))
	for _, c := range w.containers {
		findings = slices.Concat(findings, checkImage(w, c.field.Key("image")), checkProbes(w, c), checkUser(w, c),
			ws.checkVariables(w, c), ws.checkMounts(w, c))
	}
	return append(findings, checkDownwardAPI(w)...)
}

// rendered finds one of the tenant's own objects. Unlike find, it leaves out the cluster's facts.
func (ws workloads) rendered(at address) *manifest.Object {
	for _, o := range ws.byName[address{kind: at.kind, name: at.name}] {
		if o.Namespace() == at.namespace {
			return o
		}
	}
	return nil
}

// runsToCompletion reports whether a workload's pods are meant to end.
func (w workload) runsToCompletion() bool {
	policy := manifest.String(w.spec, "restartPolicy")
	return policy == "Never" || policy == "OnFailure"
}

// isScalable reports whether a workload has replicas, which an autoscaler can set.
func (w workload) isScalable() bool {
	return !slices.Contains([]string{"Pod", "DaemonSet", "Job", "CronJob"}, w.Kind())
}

func (w workload) containerNames() []string {
	names := make([]string, len(w.containers))
	for i, c := range w.containers {
		names[i] = c.name()
	}
	return names
}
