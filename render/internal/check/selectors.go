package check

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

var selectorField = fieldpath.Of("spec", "selector")

// selectorOf returns an object's spec.selector as a label selector, or nil if it has none.
func selectorOf(o manifest.Object) manifest.Map {
	selector := manifest.Fields(o.Data, "spec", "selector")
	if o.Group() != "" && o.Kind() != "DeploymentConfig" {
		return selector
	}
	if len(selector) == 0 {
		return nil
	}
	return manifest.Map{"matchLabels": selector}
}

func selects(selector, labels manifest.Map) bool {
	for key := range manifest.Fields(selector, "matchLabels") {
		if _, present := labels[key]; !present || manifest.String(labels, key) != manifest.String(selector, "matchLabels", key) {
			return false
		}
	}
	for _, expression := range manifest.Items(selector, "matchExpressions") {
		key := manifest.String(expression, "key")
		_, present := labels[key]
		isListed := present && slices.Contains(manifest.Items(expression, "values"), any(manifest.String(labels, key)))
		if !map[string]bool{"In": isListed, "NotIn": !isListed, "Exists": present, "DoesNotExist": !present}[manifest.String(expression, "operator")] {
			return false
		}
	}
	return selector != nil
}

// usesControllerLabel reports whether a selector depends on a label that pods only get at run time.
func usesControllerLabel(selector manifest.Map) bool {
	return slices.ContainsFunc(controllerLabels, func(key string) bool {
		return manifest.Get(selector, "matchLabels", key) != nil ||
			slices.ContainsFunc(manifest.Items(selector, "matchExpressions"), func(e any) bool { return manifest.String(e, "key") == key })
	})
}

// selectedBy lists the workloads whose pods an object's selector matches.
func (ws workloads) selectedBy(o manifest.Object) (selected []workload) {
	selector := selectorOf(o)
	if usesControllerLabel(selector) {
		return nil
	}
	for _, w := range ws.pods.candidates(manifest.Fields(selector, "matchLabels")) {
		if w.Namespace() == o.Namespace() && selects(selector, w.labels) {
			selected = append(selected, *w)
		}
	}
	return selected
}

const narrowSelector = "give each workload's pods a label of their own, such as app.kubernetes.io/component, and select by it"

// checkSelector reports a workload that selects the pods of another. A controller leaves
// alone the pods that another owns, so most overlaps do no harm and are not reported.
func (ws workloads) checkSelector(w workload) diag.List {
	if w.Kind() == "Pod" || w.runsToCompletion() {
		return nil
	}
	selected := ws.selectedBy(w.Object)
	position := slices.IndexFunc(selected, func(other workload) bool { return other.ID() == w.ID() })
	for i, other := range selected {
		var effect string
		switch {
		case other.ID() == w.ID():
			continue
		case other.Kind() == "Pod" && slices.Contains([]string{"ReplicaSet", "ReplicationController", "DaemonSet"}, w.Kind()):
			effect = "it will adopt that pod, and may delete it"
		case !other.runsToCompletion() && slices.ContainsFunc(ws.autoscalersOf(w), autoscaler.readsPods):
			effect = "its autoscaler measures those pods too"
		case i < position && !other.runsToCompletion() && selects(selectorOf(other.Object), w.labels):
			effect = "neither selector tells the two apart"
		default:
			continue
		}
		return diag.List{w.Diagnose(diag.Workload, selectorField, "%s also selects the pods of %s: %s", w.ID(), other.ID(), effect).
			WithHint(narrowSelector + "; a workload must be created again to change its selector")}
	}
	return nil
}

// checkService reports a Service that sends traffic where nothing takes it.
func (ws workloads) checkService(service manifest.Object) (findings diag.List) {
	if manifest.String(service.Data, "spec", "type") == "ExternalName" || selectorOf(service) == nil {
		return nil
	}
	if endpoints := ws.rendered(address{"Endpoints", service.Namespace(), service.Name()}); endpoints != nil && len(manifest.Items(endpoints.Data, "subsets")) > 0 {
		findings = append(findings, service.Diagnose(diag.Workload, selectorField, "%s has a selector, so Kubernetes overwrites the Endpoints of that name", service.ID()).
			WithHint("remove the selector, or the Endpoints"))
	}
	selected := ws.selectedBy(service)
	// A headless Service forwards nothing, and often has a port only because one was once required.
	if len(selected) == 0 || manifest.String(service.Data, "spec", "clusterIP") == "None" {
		return findings
	}
	var unserved diag.List
	ports := manifest.Items(service.Data, "spec", "ports")
	for i, port := range ports {
		field := fieldpath.Of("spec", "ports").Index(i)
		if name := manifest.String(port, "targetPort"); name != "" {
			findings = append(findings, checkProtocol(service, field, selected)...)
			continue
		}
		target := cmp.Or(manifest.Count(port, 0, "targetPort"), manifest.Count(port, 0, "port"))
		serving := slices.IndexFunc(selected, func(w workload) bool { return w.mentionsPort(target) })
		if serving < 0 && !slices.ContainsFunc(selected, func(w workload) bool { return !w.runsToCompletion() && w.hasContainerWithoutPorts() }) {
			if manifest.Get(port, "targetPort") != nil {
				field = field.Key("targetPort")
			}
			unserved = append(unserved, service.Diagnose(diag.Workload, field, "%s sends traffic to port %s, which none of its pods has", service.ID(), diag.Value(strconv.Itoa(target))).
				WithHint("set targetPort to a port of %s, or add this one to its container's ports", selected[0].ID()))
			continue
		}
		hasServer := slices.ContainsFunc(selected, func(w workload) bool { return !w.runsToCompletion() })
		stray := slices.IndexFunc(selected, func(w workload) bool {
			return (serving >= 0 || hasServer && w.runsToCompletion()) && !w.mentionsPort(target)
		})
		if stray >= 0 {
			return append(findings, service.Diagnose(diag.Workload, selectorField, "%s also selects the pods of %s, which do not have port %d, so some requests will fail",
				service.ID(), selected[stray].ID(), target).WithHint(narrowSelector))
		}
	}
	// A container need not list its ports, so one unlisted port among listed ones proves nothing.
	if len(unserved) == len(ports) {
		findings = append(findings, unserved...)
	}
	return findings
}

func (w workload) hasContainerWithoutPorts() bool {
	return slices.ContainsFunc(w.containers, func(c container) bool { return c.keepsRunning && len(manifest.Items(c.data, "ports")) == 0 })
}

// mentionsPort reports whether a pod lists a port, or has its number in a probe, its command line or a variable.
func (w workload) mentionsPort(port int) bool {
	for _, c := range w.containers {
		if slices.ContainsFunc(manifest.Items(c.data, "ports"), func(p any) bool { return manifest.Count(p, 0, "containerPort") == port }) {
			return true
		}
	}
	return slices.ContainsFunc(w.containers, func(c container) bool {
		if !c.keepsRunning || w.runsToCompletion() { // these name the port as its clients
			return false
		}
		parts := []any{c.data["command"], c.data["args"], c.data["env"]}
		for _, handler := range handlers {
			for _, action := range []string{"httpGet", "tcpSocket", "grpc"} {
				parts = append(parts, manifest.Get(manifest.Get(c.data, handler...), action, "port"))
			}
		}
		return slices.Contains(strings.FieldsFunc(fmt.Sprintln(parts...), func(r rune) bool { return r < '0' || r > '9' }), strconv.Itoa(port))
	})
}

// checkProtocol reports a target port's name that pods have only for another protocol.
func checkProtocol(service manifest.Object, field fieldpath.Path, selected []workload) diag.List {
	protocolOf := func(port any) string { return cmp.Or(manifest.String(port, "protocol"), "TCP") }
	port, other := field.Lookup(service.Data), ""
	name := manifest.String(port, "targetPort")
	for _, w := range selected {
		for _, c := range w.containers {
			for _, offered := range manifest.Items(c.data, "ports") {
				if manifest.String(offered, "name") != name {
					continue
				}
				if other = protocolOf(offered); other == protocolOf(port) {
					return nil
				}
			}
		}
	}
	if other == "" {
		return nil // a dangling reference
	}
	return diag.List{service.Diagnose(diag.Workload, field.Key("targetPort"), "%s sends %s to port %q, which its pods have only for %s", service.ID(), protocolOf(port), name, other).
		WithHint("give both ports the same protocol")}
}
