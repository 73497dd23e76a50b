package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// dangling reports each thing that an object needs and nothing provides, once.
func (inv inventory) dangling(o manifest.Object) diag.List {
	var findings diag.List
	missing := map[address]bool{}
	for _, r := range referencesOf(o) {
		// What other namespaces hold is out of sight.
		if r.namespace != o.Namespace() && r.namespace != inv.tenant.Deployer.Namespace {
			continue
		}
		target, exists := inv.find(r.address)
		switch {
		case target != nil:
			findings = append(findings, inv.missingParts(o, r, target)...)
		case !exists && !missing[r.address]:
			missing[r.address] = true
			d := o.Diagnose(diag.DanglingReference, r.field, "%s refers to %s %q, which nothing provides", o.ID(), r.kind, r.name)
			if slices.Contains(inv.presumed, r.address) {
				d.Severity = diag.Off
			}
			findings = append(findings, lacking(d, r.address, "").WithHint("%s", inv.wayOut(r.address)))
		}
	}
	return findings
}

// lacking makes one mistake of a missing object or key, however many refer to it.
func lacking(d diag.Diagnostic, at address, part string) diag.Diagnostic {
	d.Subject, d.AnyPlace = strings.Join([]string{at.kind, at.namespace, at.name, part}, " "), true
	return d
}

func (inv inventory) wayOut(at address) string {
	declare := fmt.Sprintf("if it is made elsewhere, declare it: app: external: %s: [%q]", at.kind, at.name)
	if elsewhere := inv.byName[address{kind: at.kind, name: at.name}]; elsewhere != nil {
		o := elsewhere[0]
		return fmt.Sprintf("%s is in namespace %s, not %s; put both in one namespace", o.ID(), o.Namespace(), at.namespace)
	}
	if inv.maySearch() {
		if nearest := diag.Nearest(at.name, inv.namesLike(at)); nearest != "" {
			return fmt.Sprintf("did you mean %q? Or, %s", nearest, declare)
		}
	}
	return "render it or, " + declare
}

// offeredParts is what partsOf returns, with the names in order.
type offeredParts struct {
	noun  string
	names []string
}

func (inv inventory) missingParts(o manifest.Object, r reference, target *manifest.Object) (findings diag.List) {
	if len(r.parts) == 0 {
		return nil
	}
	offered, known := inv.parts[target]
	if !known {
		offered.noun, offered.names = partsOf(*target)
		slices.Sort(offered.names)
		inv.parts[target] = offered
	}
	noun := offered.noun
	for _, p := range r.parts {
		if _, found := slices.BinarySearch(offered.names, p.name); noun != "" && !found {
			hint := "add it there, or correct the reference"
			if inv.maySearch() {
				hint = diag.Suggest(p.name, offered.names, noun+"s")
			}
			d := o.Diagnose(diag.DanglingReference, p.field, "%s refers to %s %q of %s, which has no such %s", o.ID(), noun, p.name, target.ID(), noun)
			findings = append(findings, lacking(d, r.address, p.name).WithHint("%s", hint))
		}
	}
	return findings
}

// partsOf lists an object's keys or ports. The noun is "" where they cannot be known.
func partsOf(o manifest.Object) (noun string, names []string) {
	switch {
	case o.Is("", "Service") && manifest.String(o.Data, "spec", "type") != "ExternalName":
		for _, pattern := range []string{"spec.ports[].port", "spec.ports[].name"} {
			manifest.Each(o.Data, nil, pattern, func(_ fieldpath.Path, port any) { names = append(names, fmt.Sprint(port)) })
		}
		return "port", names
	case o.Is("", "ConfigMap") || o.Is("", "Secret"):
		for _, field := range []string{"data", "binaryData", "stringData"} {
			names = slices.AppendSeq(names, maps.Keys(manifest.Fields(o.Data, field)))
		}
		// One with no keys is a placeholder that a controller fills.
		if len(names) > 0 && manifest.String(o.Data, "type") != "kubernetes.io/service-account-token" {
			return "key", names
		}
	}
	return "", nil
}
