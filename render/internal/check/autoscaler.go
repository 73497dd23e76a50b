package check

import (
	"slices"
	"strconv"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// autoscaler is an object that sets a workload's replicas.
type autoscaler struct {
	manifest.Object
	replicas manifest.ReplicaRange
	target   address
}

var targetField = fieldpath.Of("spec", "scaleTargetRef", "name")

func autoscalerOf(o manifest.Object) (autoscaler, bool) {
	if !o.ID().IsAutoscaler() {
		return autoscaler{}, false
	}
	target := o.ScaleTarget()
	return autoscaler{o, o.ReplicaRange(), address{target.Kind, target.Namespace, target.Name}}, true
}

func (w workload) address() address { return address{w.Kind(), w.Namespace(), w.Name()} }

func (ws workloads) autoscalersOf(w workload) []autoscaler {
	return ws.autoscalers[w.address()]
}

// fewestReplicas is the smallest size at which a workload runs.
func (ws workloads) fewestReplicas(w workload) int {
	if scalers := ws.autoscalersOf(w); len(scalers) > 0 {
		return max(scalers[0].replicas.Fewest, 1)
	}
	return manifest.Count(w.Data, 1, "spec", "replicas")
}

// resourceMetric is a HorizontalPodAutoscaler's use of the CPU or memory of pods.
type resourceMetric struct {
	field               fieldpath.Path
	resource, container string
	// ofRequest says that the target is a percentage of the request.
	ofRequest bool
}

func (a autoscaler) resourceMetrics() (metrics []resourceMetric) {
	if a.Kind() != "HorizontalPodAutoscaler" {
		return nil
	}
	if len(manifest.Items(a.Data, "spec", "metrics")) == 0 && a.Annotation("autoscaling.alpha.kubernetes.io/metrics") == "" {
		return []resourceMetric{{field: targetField, resource: "cpu", ofRequest: true}} // the default
	}
	for _, pattern := range []string{"spec.metrics[].resource", "spec.metrics[].containerResource"} {
		manifest.Each(a.Data, nil, pattern, func(field fieldpath.Path, metric any) {
			ofRequest := manifest.Get(metric, "target", "averageUtilization") != nil
			metrics = append(metrics, resourceMetric{field, manifest.String(metric, "name"), manifest.String(metric, "container"), ofRequest})
		})
	}
	return metrics
}

func (a autoscaler) readsPods() bool { return len(a.resourceMetrics()) > 0 }

// checkAutoscaler reports an autoscaler that cannot scale its target.
func (ws workloads) checkAutoscaler(a autoscaler) (findings diag.List) {
	target := ws.byAddress[a.target]
	if target == nil {
		return nil // a dangling reference, or an external workload
	}
	w := *target
	if !w.isScalable() {
		return diag.List{a.Diagnose(diag.Workload, targetField, "%s has no replicas, so %s cannot scale it", w.ID(), a.ID()).WithHint("remove the autoscaler")}
	}
	// KEDA can take over a HorizontalPodAutoscaler.
	if first := ws.autoscalersOf(w)[0]; first.ID() != a.ID() && a.Annotation(kedaTakesOver) != "true" && first.Annotation(kedaTakesOver) != "true" {
		return diag.List{a.Diagnose(diag.Workload, targetField, "%s and %s both scale %s, so neither works", a.ID(), first.ID(), w.ID()).
			WithHint("keep one, with the metrics of both")}
	}
	for _, metric := range a.resourceMetrics() {
		if metric.container != "" && !slices.Contains(w.containerNames(), metric.container) {
			findings = append(findings, a.Diagnose(diag.Workload, metric.field.Key("container"), "%s has no container %s, so %s cannot measure it",
				w.ID(), diag.Value(strconv.Quote(metric.container)), a.ID()).WithHint("%s", diag.Suggest(metric.container, w.containerNames(), "containers")))
		}
		if !metric.ofRequest {
			continue
		}
		if c, found := w.containerWithoutRequest(metric); found && !ws.mayDefaultRequests(w.Namespace()) {
			findings = append(findings, a.Diagnose(diag.Workload, metric.field, "%s needs a %s request to compare with, but container %s of %s has none",
				a.ID(), metric.resource, c.name(), w.ID()).WithHint("set resources.requests.%s in that container", metric.resource))
		}
		if vertical, found := ws.verticalAutoscalerOf(w, metric.resource); found {
			findings = append(findings, a.Diagnose(diag.Workload, metric.field, "%s scales on the share of the %s request in use, while %s changes that request",
				a.ID(), metric.resource, vertical.ID()).WithHint(`set its updateMode to "Off", or leave %s out of its controlledResources`, metric.resource))
		}
	}
	return findings
}

const kedaTakesOver = "scaledobject.keda.sh/transfer-hpa-ownership"

func (w workload) containerWithoutRequest(metric resourceMetric) (container, bool) {
	hasRequest := func(holder any) bool { // a limit is the default of a request
		return manifest.Get(holder, "resources", "requests", metric.resource) != nil || manifest.Get(holder, "resources", "limits", metric.resource) != nil
	}
	for _, c := range w.containers {
		isMeasured := metric.container == c.name() || metric.container == "" && c.keepsRunning && !hasRequest(w.spec)
		if isMeasured && !hasRequest(c.data) {
			return c, true
		}
	}
	return container{}, false
}

func (ws workloads) mayDefaultRequests(namespace string) bool {
	return len(ws.namesLike(address{kind: "LimitRange", namespace: namespace})) > 0
}

// verticalAutoscalerOf finds one that changes the requests of running pods for a resource.
func (ws workloads) verticalAutoscalerOf(w workload, resource string) (manifest.Object, bool) {
	controls := func(policy any) bool {
		resources := manifest.Items(policy, "controlledResources")
		return manifest.String(policy, "mode") != "Off" && (resources == nil || slices.Contains(resources, any(resource)))
	}
	for _, o := range ws.byKind["VerticalPodAutoscaler"] {
		if !o.Is("autoscaling.k8s.io", "VerticalPodAutoscaler") {
			continue
		}
		spec := o.Data["spec"]
		target := address{manifest.String(spec, "targetRef", "kind"), o.Namespace(), manifest.String(spec, "targetRef", "name")}
		policies := manifest.Items(spec, "resourcePolicy", "containerPolicies")
		if target == w.address() && manifest.String(spec, "updatePolicy", "updateMode") != "Off" && (len(policies) == 0 || slices.ContainsFunc(policies, controls)) {
			return o, true
		}
	}
	return manifest.Object{}, false
}
