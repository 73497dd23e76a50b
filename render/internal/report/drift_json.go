package report

import (
	"io"

	"github.com/fleetgen/fleetgen/render/internal/diff"
)

// The types below are a public format.

type jsonDrift struct {
	Fleet   string        `json:"fleet"`
	Output  string        `json:"output"`
	Notes   []string      `json:"notes,omitempty"`
	Tenants []jsonOutcome `json:"tenants"`
	Changes []jsonChange  `json:"changes"`
}

type jsonOutcome struct {
	Name   string `json:"name"`
	Result string `json:"result"`
	Reason string `json:"reason,omitempty"`
}

// DriftJSON writes a report with outcomes as one object. Its changes are those of DiffJSON.
func DriftJSON(w io.Writer, r *diff.Report) error {
	out := jsonDrift{Fleet: r.Fleet, Output: r.Baseline, Notes: r.Notes, Tenants: []jsonOutcome{}, Changes: jsonChanges(r)}
	for _, o := range r.Outcomes {
		out.Tenants = append(out.Tenants, jsonOutcome{o.Tenant, o.Result(), o.Reason})
	}
	return WriteJSON(w, out)
}
