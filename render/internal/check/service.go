package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// controllerLabels are put on pods at run time, so no template has them.
var controllerLabels = []string{
	"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index", "controller-revision-hash",
	"pod-template-hash", "rollouts-pod-template-hash", "job-name", "batch.kubernetes.io/job-name", "deploymentconfig",
}

var workloadKinds = []string{"Pod", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "CronJob", "ReplicationController", "Rollout", "DeploymentConfig"}

// idleService reports a Service that leads nowhere: it selects no pod, or
// targets a port name that none of its pods has.
func (inv inventory) idleService(o manifest.Object) diag.List {
	selector := manifest.Fields(o.Data, "spec", "selector")
	if !o.Is("", "Service") || len(selector) == 0 || manifest.String(o.Data, "spec", "type") == "ExternalName" {
		return nil
	}
	// The labels of an external workload are unknown.
	if slices.ContainsFunc(workloadKinds, func(kind string) bool { return len(inv.tenant.External[kind]) > 0 }) {
		return nil
	}
	var selected []manifest.Map
	hint, fewest := "render the workload or, if it is made elsewhere, declare it: app: external: Deployment: [\"NAME\"]", len(selector)+1
	isSelected := func(workload manifest.Object) bool {
		return workload.Namespace() == o.Namespace() && len(unmetKeys(selector, manifest.Fields(podOf(workload), "metadata", "labels"))) == 0
	}
	candidates := inv.withPods.candidates(selector)
	if !slices.ContainsFunc(candidates, isSelected) {
		if !inv.maySearch() {
			return diag.List{selectsNoPod(o, hint)}
		}
		candidates = inv.withPods.all // to find the closest
	}
	for _, workload := range candidates {
		pod := podOf(workload)
		if workload.Namespace() != o.Namespace() {
			continue
		}
		labels := manifest.Fields(pod, "metadata", "labels")
		switch unmet := unmetKeys(selector, labels); {
		case len(unmet) == 0:
			selected = append(selected, pod)
		case len(unmet) < fewest:
			fewest, hint = len(unmet), fmt.Sprintf("the pods of %s come closest, but have no label %s", workload.ID(), unmet[0])
			if value, ok := labels[unmet[0]]; ok {
				hint = fmt.Sprintf("the pods of %s come closest, but their label %s is %q", workload.ID(), unmet[0], fmt.Sprint(value))
			}
		}
	}
	if len(selected) == 0 {
		return diag.List{selectsNoPod(o, hint)}
	}
	return missingTargetPorts(o, selected)
}

func selectsNoPod(service manifest.Object, hint string) diag.Diagnostic {
	return service.Diagnose(diag.DanglingReference, fieldpath.Of("spec", "selector"), "%s selects no pod", service.ID()).WithHint("%s", hint)
}

// podOf returns a workload's pod or pod template. Most custom workloads keep it where a Deployment does.
func podOf(o manifest.Object) manifest.Map {
	if path := o.PodSpecPath(); path != nil {
		return manifest.Fields(o.Data, path[:len(path)-1]...)
	}
	return manifest.Fields(o.Data, "spec", "template")
}

func unmetKeys(selector, labels manifest.Map) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(selector)), func(key string) bool {
		_, present := labels[key]
		return present && manifest.String(labels, key) == manifest.String(selector, key) || !present && slices.Contains(controllerLabels, key)
	})
}

func missingTargetPorts(service manifest.Object, pods []manifest.Map) (findings diag.List) {
	var names []string
	for _, pod := range pods {
		if manifest.Get(pod, "spec", "containers") == nil {
			return nil // a custom workload's controller supplies them
		}
		for _, pattern := range []string{"spec.containers[].ports[].name", "spec.initContainers[].ports[].name"} {
			manifest.Each(pod, nil, pattern, func(_ fieldpath.Path, name any) { names = append(names, manifest.String(name)) })
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	manifest.Each(service.Data, nil, "spec.ports[].targetPort", func(field fieldpath.Path, port any) {
		if name := manifest.String(port); name != "" && !slices.Contains(names, name) {
			findings = append(findings, service.Diagnose(diag.DanglingReference, field, "%s targets port %q, which none of its pods has", service.ID(), name).
				WithHint("%s", diag.Suggest(name, names, "named ports")))
		}
	})
	return findings
}
