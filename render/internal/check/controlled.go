package check

import (
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// revisionLabels are the labels that each kind's controller changes with every revision.
var revisionLabels = map[string]string{
	"Deployment": "pod-template-hash", "Rollout": "rollouts-pod-template-hash",
	"StatefulSet": "controller-revision-hash", "DaemonSet": "controller-revision-hash",
}

// checkControlledFields reports the fields over which the deployer and a controller undo each other's work.
func (ws workloads) checkControlledFields(w workload) (findings diag.List) {
	if owner, found := ws.otherOwnerOfReplicas(w); found {
		findings = append(findings, w.Diagnose(diag.Workload, fieldpath.Of("spec", "replicas"), "%s sets replicas, so each deployment undoes the work of %s", w.ID(), owner.ID()).
			WithHint("leave replicas out; the deployment that removes the field may scale to 1 for a moment"))
	}
	if label := revisionLabels[w.Kind()]; manifest.Get(w.Data, "spec", "selector", "matchLabels", label) != nil {
		findings = append(findings, w.Diagnose(diag.Workload, selectorField, "%s selects by the label %s, which its controller overwrites, so it will not find its pods", w.ID(), label).
			WithHint("remove that label from the selector and the template"))
	}
	if tool := ws.recreatesJob(w); tool != "" {
		findings = append(findings, w.Diagnose(diag.Workload, fieldpath.Of("spec", "ttlSecondsAfterFinished"),
			"%s is deleted when it has finished, so %s creates and runs it again, for ever", w.ID(), tool).
			WithHint("remove ttlSecondsAfterFinished; to run it regularly, use a CronJob"))
	}
	return findings
}

// otherOwnerOfReplicas finds what changes the replicas that a workload states.
func (ws workloads) otherOwnerOfReplicas(w workload) (manifest.Object, bool) {
	replicas := manifest.Count(w.Data, -1, "spec", "replicas")
	if replicas < 0 {
		return manifest.Object{}, false
	}
	for _, a := range ws.autoscalersOf(w) {
		isSwitchedOff := replicas == 0 && a.Kind() == "HorizontalPodAutoscaler"
		if !isSwitchedOff && (a.replicas.Fewest != replicas || a.replicas.Most != replicas) {
			return a.Object, true
		}
	}
	for _, o := range ws.byKind["Rollout"] {
		if reference := manifest.Get(o.Data, "spec", "workloadRef"); o.Is("argoproj.io", "Rollout") && replicas > 0 &&
			w.address() == (address{manifest.String(reference, "kind"), o.Namespace(), manifest.String(reference, "name")}) &&
			slices.Contains([]string{"onsuccess", "progressively"}, manifest.String(reference, "scaleDown")) {
			return o, true
		}
	}
	return manifest.Object{}, false
}

// recreatesJob names the sync tool that brings back a Job after its time to live, if any does.
func (ws workloads) recreatesJob(w workload) string {
	switch {
	case !w.Is("batch", "Job") || manifest.Get(w.Data, "spec", "ttlSecondsAfterFinished") == nil:
		return ""
	case ws.tenant.ByFlux:
		return "Flux"
	case ws.tenant.ByArgoCD && w.Annotation("argocd.argoproj.io/hook") == "":
		return "Argo CD"
	}
	return ""
}
