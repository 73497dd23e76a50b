package adopt

import (
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/adopt/factor"
	"github.com/fleetgen/fleetgen/render/internal/adopt/proof"
	"github.com/fleetgen/fleetgen/render/internal/check"
	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/kube"
)

// findElsewhere lists the kinds and Secrets that the tenants need from their clusters.
// They run today, so the clusters are taken to have them.
func findElsewhere(result *compile.Result, version kube.Version) (factor.Elsewhere, error) {
	var e factor.Elsewhere
	// An unknown kind in one of Kubernetes' own groups is a mistake, which no CRD mends.
	isCustom := func(group string) bool {
		return strings.Contains(group, ".") && !slices.ContainsFunc(kube.APIVersions(version), func(api string) bool { return strings.HasPrefix(api, group+"/") })
	}
	hasDangling := map[string]bool{}
	for _, d := range result.Diagnostics {
		switch d.Code {
		case diag.UnknownKind:
			if slices.ContainsFunc(result.Files, func(f compile.File) bool { return f.ID.Kind == d.Kind && isCustom(f.ID.Group) }) {
				e.Kinds = append(e.Kinds, d.Kind)
			}
		case diag.DanglingReference:
			for _, tenant := range d.Tenants {
				hasDangling[tenant] = true
			}
		}
	}
	slices.Sort(e.Kinds)
	e.Kinds = slices.Compact(e.Kinds)

	files, missing := proof.FilesByTenant(result), map[string][]string{}
	for _, t := range result.Tenants {
		if !hasDangling[t.Name] {
			continue
		}
		objects, err := proof.Parse(files[t.Name])
		if err != nil {
			return e, err
		}
		missing[t.Name] = check.MissingSecrets(t.Namespace, objects)
	}
	e.Secrets = factor.SecretsByPattern(missing)
	return e, nil
}
