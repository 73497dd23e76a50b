package adopt

import (
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/secret"
)

// secretsIn points out each field that looks secret once, at the first file that has it.
func secretsIn(tenants []sourceTenant) (findings diag.List) {
	first := map[string]diag.Pos{}
	for _, t := range tenants {
		known := t.secrets()
		for _, file := range t.files {
			exposed := secret.Exposed(file.values, known.NamesSecret)
			for _, e := range file.written {
				if !slices.ContainsFunc(exposed, func(x secret.Exposure) bool { return x.Field.Equal(e.at) }) {
					continue
				}
				what := e.field()
				if e.name != "" && e.name != e.key.Value {
					what += " of " + e.name
				}
				if _, known := first[what]; !known {
					first[what] = diag.Pos{File: file.name, Line: e.key.Line}
				}
				d := diag.New(diag.PlaintextSecret, first[what], "%s looks like a secret, and is now in the fleet as plain text", what).
					WithHint("before you commit, move it to a Secret in the cluster, and use the chart's setting for an existing Secret")
				if e.at.Lookup(t.Values) == nil {
					d = diag.New(diag.PlaintextSecret, first[what], "%s looks like a secret in plain text, though it is left out of the fleet", what).
						WithHint("remove it from this file, and change it if others can read the file")
				}
				d.Severity, d.Tenants = diag.Warning, []string{t.Name}
				findings = append(findings, d)
			}
		}
	}
	return findings
}

func (t sourceTenant) secrets() *secret.Values {
	var values []any
	for _, file := range t.files {
		values = append(values, file.values)
	}
	return secret.Of(nil, values...)
}
