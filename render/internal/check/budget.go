package check

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// checkBudget reports a PodDisruptionBudget that protects nothing, or that never lets a node be drained.
func (ws workloads) checkBudget(budget manifest.Object) diag.List {
	selected := ws.selectedBy(budget)
	if len(selected) == 0 {
		if usesControllerLabel(selectorOf(budget)) || ws.mayHaveOtherPods() {
			return nil
		}
		return diag.List{budget.Diagnose(diag.Workload, selectorField, "%s selects no pod, so it protects nothing", budget.ID()).
			WithHint("give it the selector of its workload")}
	}
	// A drain does not evict a DaemonSet's pods.
	evicted := slices.DeleteFunc(slices.Clone(selected), func(w workload) bool { return w.Kind() == "DaemonSet" })
	if len(evicted) == 0 {
		return nil
	}
	// Of two budgets, the later one is reported.
	w := slices.MinFunc(evicted, func(a, b workload) int { return ws.firstBudget[a.ID()] - ws.firstBudget[b.ID()] })
	if other := ws.byKind["PodDisruptionBudget"][ws.firstBudget[w.ID()]]; other.ID() != budget.ID() {
		return diag.List{budget.Diagnose(diag.Workload, selectorField, "%s and %s both select the pods of %s, and a pod with two budgets cannot be evicted",
			budget.ID(), other.ID(), w.ID()).WithHint("remove one of them, or " + narrowSelector)}
	}
	return ws.checkAllowance(budget, selected)
}

func (ws workloads) checkAllowance(budget manifest.Object, selected []workload) diag.List {
	field := fieldpath.Of("spec", "maxUnavailable")
	if field.Lookup(budget.Data) == nil {
		field = fieldpath.Of("spec", "minAvailable")
	}
	value := field.Lookup(budget.Data)
	if value == nil {
		return nil
	}
	limit, isMinimum := intstr.Parse(fmt.Sprint(value)), field.Last().Key == "minAvailable"
	pods := 0
	for _, w := range selected {
		switch {
		case w.isScalable():
			pods += ws.fewestReplicas(w)
		case (!isMinimum || limit.Type == intstr.String) && w.Kind() != "Pod" && (!w.IsHook() || !ws.tenant.ByHelm):
			// The controller needs the replicas of every pod's owner to apply such a limit.
			return diag.List{budget.Diagnose(diag.Workload, selectorField, "%s also selects the pods of %s, which has no replicas to count, so it allows no eviction while they exist",
				budget.ID(), w.ID()).WithHint(narrowSelector)}
		case w.Kind() == "DaemonSet":
			return nil // the number of its pods is unknown
		case !w.runsToCompletion():
			pods++
		}
	}
	count, err := intstr.GetScaledValueFromIntOrPercent(&limit, pods, true)
	if err != nil || pods == 0 || isMinimum && count < pods || !isMinimum && count > 0 {
		return nil
	}
	d := budget.Diagnose(diag.Workload, field, "%s is %s, so no pod of %s can be evicted, and a node drain never ends", field.Last().Key, diag.Value(limit.String()), selected[0].ID())
	if !isMinimum {
		return diag.List{d.WithHint("allow at least one pod to be unavailable")}
	}
	return diag.List{d.WithNote("it runs as few as %s", diag.Plural(pods, "pod")).WithHint("set maxUnavailable: 1 instead, or run more replicas")}
}

// kindsWithoutPods are common custom kinds for which no operator starts pods.
var kindsWithoutPods = []string{
	"ServiceMonitor", "PodMonitor", "PrometheusRule", "Certificate", "Issuer", "ExternalSecret", "SealedSecret", "SecretProviderClass",
	"Route", "HTTPRoute", "GRPCRoute", "VirtualService", "DestinationRule", "ScaledObject",
}

// mayHaveOtherPods reports whether the tenant may have pods whose labels are unknown.
func (ws workloads) mayHaveOtherPods() bool {
	return slices.ContainsFunc(workloadKinds, func(kind string) bool { return len(ws.tenant.External[kind]) > 0 }) ||
		slices.ContainsFunc(ws.objects, func(o manifest.Object) bool {
			isCustom := strings.Contains(o.Group(), ".") && !strings.HasSuffix(o.Group(), ".k8s.io") || o.Kind() == "Gateway"
			return isCustom && o.PodSpecPath() == nil && !slices.Contains(kindsWithoutPods, o.Kind())
		})
}
