package cli

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/adopt"
	"github.com/fleetgen/fleetgen/render/internal/adopt/factor"
	"github.com/fleetgen/fleetgen/render/internal/diag"
)

// sayWhatIsLeft lists what an import cannot decide for the user, the most urgent first.
func sayWhatIsLeft(in *invocation, imported *adopt.Imported) {
	var tasks []string
	add := func(format string, args ...any) { tasks = append(tasks, fmt.Sprintf(format, args...)) }
	count := func(findings diag.List, level diag.Severity) (n int, codes string) {
		seen := map[string]bool{}
		for _, d := range findings {
			if d.Severity == level {
				n, seen[string(d.Code)] = n+1, true
			}
		}
		return n, diag.Some(slices.Sorted(maps.Keys(seen)), len(seen))
	}
	if n, codes := count(imported.Findings, diag.Error); n > 0 {
		add(`the fleet will not render until its errors are fixed or waived; "fleetgen validate" lists them again (%s)`, codes)
	}
	if n, codes := count(imported.Remarks, diag.Warning); n > 0 {
		add("read %s about the values files (%s), which no other command repeats", diag.Plural(n, "warning"), codes)
	}
	if n, codes := count(imported.Findings, diag.Warning); n > 0 {
		add(`read %s about the fleet (%s), which "fleetgen validate" repeats`, diag.Plural(n, "warning"), codes)
	}
	if imported.Lookup > 0 {
		add(`compare with "helm get manifest" for the %s whose chart calls lookup`, diag.Plural(imported.Lookup, "tenant"))
	}
	if secrets := imported.Elsewhere.Secrets; len(secrets) > 0 {
		var names []string
		for _, name := range slices.Sorted(maps.Keys(secrets)) {
			names = append(names, fmt.Sprintf("%s (%s)", name, diag.Plural(len(secrets[name]), "tenant")))
		}
		add("check that the clusters have the Secrets that %s lists as external: %s", factor.ElsewhereFile, diag.Some(names, 3))
	}
	if kinds := imported.Elsewhere.Kinds; len(kinds) > 0 {
		add(`get the CRD of %s with "fleetgen vendor --crds", and remove the waiver from %s`, diag.Some(kinds, 3), factor.ElsewhereFile)
	}
	for _, key := range []string{"cluster", "namespace"} {
		if n := imported.OwnPlaces[key]; 2*n > len(imported.Tenants) {
			add("set %s in each tenant that you add, as in %d of these %d: no default gives their names", key, n, len(imported.Tenants))
		}
	}
	if tasks != nil {
		in.say("left to do:")
	}
	for _, task := range tasks {
		in.say("  - %s", task)
	}
}
