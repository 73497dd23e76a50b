package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

const gatewayGroup = "gateway.networking.k8s.io"

func isOpenShiftRoute(o manifest.Object) bool { return o.Is("route.openshift.io", "Route") }

func isGatewayRoute(o manifest.Object) bool {
	return o.Group() == gatewayGroup && slices.Contains([]string{"HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"}, o.Kind())
}

// claimOpenShiftRoute claims nothing without a host, since the router then makes one from the namespace.
func claimOpenShiftRoute(route manifest.Object, claim func(field fieldpath.Path, what string)) {
	for _, key := range []string{"host", "subdomain"} {
		if host := manifest.String(route.Data, "spec", key); host != "" {
			path := cmp.Or(manifest.String(route.Data, "spec", "path"), "/")
			claim(fieldpath.Of("spec", key), fmt.Sprintf("%s %s and path %s of the OpenShift router", key, strings.ToLower(host), path))
			return
		}
	}
}

// claimGatewayRoute claims each match for each host on each Gateway. Of two routes with
// the same match, the older one gets all the traffic.
func claimGatewayRoute(route manifest.Object, claim func(field fieldpath.Path, what string)) {
	manifest.Each(route.Data, nil, "spec.parentRefs[]", func(parentField fieldpath.Path, parent any) {
		kind := cmp.Or(manifest.String(parent, "kind"), "Gateway")
		if kind == "Service" {
			return // in a mesh, each namespace may have its own route to a Service
		}
		gateway := fmt.Sprintf("%s %s/%s", kind, cmp.Or(manifest.String(parent, "namespace"), route.Namespace()), manifest.String(parent, "name"))
		if section := manifest.String(parent, "sectionName"); section != "" {
			gateway = fmt.Sprintf("listener %s of %s", section, gateway)
		} else if port := manifest.Count(parent, 0, "port"); port != 0 {
			gateway = fmt.Sprintf("port %d of %s", port, gateway)
		}
		for _, match := range matchesOf(route) {
			if len(manifest.Items(route.Data, "spec", "hostnames")) == 0 {
				claim(parentField, fmt.Sprintf("host * and %s of %s", match, gateway))
			}
			manifest.Each(route.Data, nil, "spec.hostnames[]", func(field fieldpath.Path, host any) {
				claim(field, fmt.Sprintf("host %s and %s of %s", host, match, gateway))
			})
		}
	})
}

// matchesOf describes the requests that a Gateway API route takes.
func matchesOf(route manifest.Object) (matches []string) {
	rules := manifest.Items(route.Data, "spec", "rules")
	if len(rules) == 0 {
		rules = []any{nil}
	}
	for _, rule := range rules {
		list := manifest.Items(rule, "matches")
		if len(list) == 0 {
			list = []any{nil}
		}
		for _, match := range list {
			matches = append(matches, describeMatch(route.Kind(), match))
		}
	}
	return matches
}

func describeMatch(kind string, match any) string {
	var text string
	switch kind {
	case "HTTPRoute":
		path := cmp.Or(manifest.String(match, "path", "value"), "/")
		if pathType := cmp.Or(manifest.String(match, "path", "type"), "PathPrefix"); pathType == "PathPrefix" {
			text = "path " + cmp.Or(strings.TrimRight(path, "/"), "/") // a prefix matches whole segments
		} else {
			text = fmt.Sprintf("path %s (%s)", path, pathType)
		}
		if method := manifest.String(match, "method"); method != "" {
			text += " for " + method
		}
	case "GRPCRoute":
		text = fmt.Sprintf("gRPC method %s/%s", cmp.Or(manifest.String(match, "method", "service"), "*"), cmp.Or(manifest.String(match, "method", "method"), "*"))
	default:
		return "all " + strings.TrimSuffix(kind, "Route") + " traffic"
	}
	var conditions []string
	for _, header := range manifest.Items(match, "headers") {
		conditions = append(conditions, fmt.Sprintf("header %s=%s", strings.ToLower(manifest.String(header, "name")), manifest.String(header, "value")))
	}
	for _, parameter := range manifest.Items(match, "queryParams") {
		conditions = append(conditions, fmt.Sprintf("parameter %s=%s", manifest.String(parameter, "name"), manifest.String(parameter, "value")))
	}
	if slices.Sort(conditions); len(conditions) > 0 {
		text += " with " + strings.Join(conditions, ", ")
	}
	return text
}

// missingRoutePort reports an OpenShift Route's port that its Service lacks. The
// router takes the name of a Service's port, but the number of a pod's.
func (inv inventory) missingRoutePort(route manifest.Object) diag.List {
	field := fieldpath.Of("spec", "port", "targetPort")
	if !isOpenShiftRoute(route) || field.Lookup(route.Data) == nil {
		return nil
	}
	service, _ := inv.find(address{"Service", route.Namespace(), manifest.String(route.Data, "spec", "to", "name")})
	if service == nil || len(manifest.Items(service.Data, "spec", "ports")) == 0 {
		return nil
	}
	wanted := fmt.Sprint(field.Lookup(route.Data))
	_, byNumber := field.Lookup(route.Data).(int64)
	var offered []string
	for _, port := range manifest.Items(service.Data, "spec", "ports") {
		if name := manifest.String(port, "name"); name != "" {
			offered = append(offered, name)
		}
		if manifest.String(port, "targetPort") == "" {
			offered = append(offered, fmt.Sprint(cmp.Or(manifest.Count(port, 0, "targetPort"), manifest.Count(port, 0, "port"))))
		} else if byNumber {
			return nil // the pods decide which number that name has
		}
	}
	if slices.Contains(offered, wanted) {
		return nil
	}
	return diag.List{route.Diagnose(diag.DanglingReference, field, "%s refers to port %q of %s, which has no port with that name or target", route.ID(), wanted, service.ID()).
		WithHint("%s", diag.Suggest(wanted, offered, "ports"))}
}
