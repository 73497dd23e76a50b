package adopt

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/adopt/proof"
	"github.com/fleetgen/fleetgen/render/internal/diag"
)

// countVerdicts counts the verdicts. It returns errors for the tenants that Helm
// itself cannot render: for them there is nothing to compare with.
func (out *Comparison) countVerdicts(tenants []sourceTenant, verdicts []proof.Verdict, findings diag.List) (refusals diag.List) {
	for i, v := range verdicts {
		t := tenants[i]
		switch {
		case v.HelmError != nil:
			refusals = append(refusals, t.refusal(v.HelmError, findings))
		case v.Failed:
			d := diag.New(diag.Render, diag.Pos{}, "the fleet yields no objects to compare")
			d.Tenants = []string{t.Name}
			out.Differences = append(out.Differences, d.WithHint("fix the errors above"))
		case v.Same():
			out.Same++
			if v.Random {
				out.Random++
			}
			if slices.ContainsFunc(findings, func(d diag.Diagnostic) bool {
				return d.Reason == diag.CallsLookup && slices.Contains(d.Tenants, t.Name)
			}) {
				out.Lookup++
			}
		}
		for _, difference := range v.Differences {
			out.Differences = append(out.Differences, t.describe(difference))
		}
	}
	out.Findings, out.Differences = findings, out.Differences.Merge()
	return refusals.Merge()
}

// refusal prefers the fleet's finding about a failure. That has the template's
// line and no secrets, and is the same for all tenants with the same cause.
func (t sourceTenant) refusal(cause error, findings diag.List) diag.Diagnostic {
	d := diag.New(diag.Render, diag.Pos{File: t.own().name}, "%s", t.secrets().Hide(cause.Error()))
	if i := slices.IndexFunc(findings, func(f diag.Diagnostic) bool { return f.Code.Fixed() && slices.Contains(f.Tenants, t.Name) }); i >= 0 {
		pos := d.Pos
		d = findings[i]
		d.Code, d.Notes, d.Kind, d.Name, d.Field = diag.Render, nil, "", "", nil
		if strings.HasPrefix(d.File, "schema/chart") {
			d = d.WithNoteAt(pos, "with the values in")
		} else {
			d.Pos = pos
		}
	}
	d = d.WithPrefix("Helm cannot render the chart")
	d.Tenants = []string{t.Name}
	return d.WithHint("fix the values; put what you pass with --set, or in another file, in a file for --shared")
}

func (t sourceTenant) describe(difference proof.Difference) diag.Diagnostic {
	show := func(side []any) string {
		const longest = 80
		switch {
		case side == nil:
			return "nothing"
		case len(difference.Field) == 0:
			return "the object"
		case difference.ID.Kind == "Secret" || t.secrets().Covers(difference.Field, side[0]):
			return "a secret value"
		}
		data, _ := json.Marshal(side[0]) // it was read from JSON
		text := []rune(string(data))
		if len(text) > longest {
			return string(text[:longest]) + "..."
		}
		return string(text)
	}
	d := diag.New(diag.Render, diag.Pos{}, "%s differs from what Helm renders", difference.ID).
		WithNote("Helm has %s", show(difference.Helm)).WithNote("the fleet has %s", show(difference.Fleet))
	d.Kind, d.Name, d.Field, d.Tenants = difference.ID.Kind, difference.ID.Name, difference.Field, []string{t.Name}
	d.Subject = cmp.Or(difference.Field.String(), show(difference.Helm))
	return d
}
