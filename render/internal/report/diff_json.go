package report

import (
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/diff"
	"github.com/fleetgen/fleetgen/render/internal/output"
)

// The types below are a public format.

type jsonDiff struct {
	Fleet       string        `json:"fleet,omitempty"`
	FleetDir    string        `json:"fleetDir,omitempty"`
	Baseline    string        `json:"baseline,omitempty"`
	Notes       []string      `json:"notes,omitempty"`
	Held        []output.Held `json:"held,omitempty"`
	Summary     *jsonSummary  `json:"summary,omitempty"`
	Diagnostics diag.List     `json:"diagnostics"`
	Risks       []jsonRisk    `json:"risks,omitempty"`
	Changes     []jsonChange  `json:"changes"`
	Groups      []jsonGroup   `json:"groups,omitempty"`
	Tenants     []jsonTenant  `json:"tenants,omitempty"`
	Preview     *jsonDiff     `json:"preview,omitempty"`
}

type jsonSummary struct {
	Tenants  int `json:"tenants"`
	Added    int `json:"added"`
	Removed  int `json:"removed"`
	Changed  int `json:"changed"`
	Files    int `json:"files"`
	Restarts int `json:"restarts"`
	Errors   int `json:"errors,omitempty"`
	Warnings int `json:"warnings,omitempty"`
}

// jsonGroup is an entry that stands for several changes, which it names by their indexes.
type jsonGroup struct {
	Title     string   `json:"title"`
	Changes   []int    `json:"changes"`
	Followers []int    `json:"followers,omitempty"`
	Tenants   []string `json:"tenants"`
}

type jsonRisk struct {
	Risk    string   `json:"risk"`
	Kind    string   `json:"kind,omitempty"`
	Name    string   `json:"name,omitempty"`
	Detail  string   `json:"detail,omitempty"`
	Tenants []string `json:"tenants,omitempty"`
}

type jsonChange struct {
	Action     diff.Action         `json:"action"`
	Group      string              `json:"group,omitempty"`
	Kind       string              `json:"kind,omitempty"`
	Namespace  string              `json:"namespace,omitempty"`
	Name       string              `json:"name,omitempty"`
	Field      string              `json:"field,omitempty"`
	From       json.RawMessage     `json:"from,omitempty"`
	To         json.RawMessage     `json:"to,omitempty"`
	Lines      []string            `json:"lines,omitempty"`
	Reordered  bool                `json:"reordered,omitempty"`
	Secret     bool                `json:"secret,omitempty"`
	Equivalent bool                `json:"equivalent,omitempty"`
	Risk       string              `json:"risk,omitempty"`
	Rare       bool                `json:"rare,omitempty"`
	Tenants    []string            `json:"tenants"`
	Hashes     map[string][]string `json:"hashes,omitempty"`
}

type jsonTenant struct {
	Name      string      `json:"name"`
	Action    diff.Action `json:"action"`
	Namespace string      `json:"namespace,omitempty"`
	Cluster   string      `json:"cluster,omitempty"`
	Wave      string      `json:"wave,omitempty"`
	Restarts  int         `json:"restarts,omitempty"`
}

// DiffJSON writes a report as one object, with an entry in "changes" for each variant.
func DiffJSON(w io.Writer, r *diff.Report) error { return WriteJSON(w, newJSONDiff(r)) }

func newJSONDiff(r *diff.Report) jsonDiff {
	out := jsonDiff{Fleet: r.Fleet, FleetDir: r.Dir, Baseline: r.Baseline, Notes: r.Notes, Held: r.Held, Diagnostics: append(diag.List{}, r.Diagnostics...), Changes: jsonChanges(r)}
	if !r.Failed {
		out.Summary = &jsonSummary{
			len(r.Tenants), r.Count(diff.Added), r.Count(diff.Removed), r.Count(diff.Changed), r.Files, r.Restarts,
			r.Diagnostics.Count(diag.Error), r.Diagnostics.Count(diag.Warning),
		}
	}
	for _, risk := range r.Risks {
		out.Risks = append(out.Risks, jsonRisk{risk.Hazard.String(), risk.Kind, risk.Name.String(), risk.Detail.String(), risk.Tenants})
	}
	for _, e := range r.Entries {
		if len(e.Parts) > 1 || e.Followers != nil || e.Details != nil {
			title := strings.TrimSpace(entryTitle(e).String() + " " + entryField(e).String())
			out.Groups = append(out.Groups, jsonGroup{title, sourcesOf(e.Parts), sourcesOf(e.Followers), e.Tenants})
		}
	}
	for _, t := range r.Tenants {
		if t.Action != diff.Unchanged {
			out.Tenants = append(out.Tenants, jsonTenant{t.Name, t.Action, t.Namespace, t.Cluster, t.Wave, t.Restarts})
		}
	}
	if r.Preview != nil {
		out.Preview = new(newJSONDiff(r.Preview))
	}
	return out
}

// jsonChanges has an entry for each variant, and is an array even when empty.
func jsonChanges(r *diff.Report) []jsonChange {
	changes := []jsonChange{}
	for _, c := range r.Changes {
		for _, v := range c.Variants {
			changes = append(changes, newJSONChange(c, v))
		}
	}
	return changes
}

func sourcesOf(changes []diff.Change) (indexes []int) {
	for _, c := range changes {
		indexes = append(indexes, c.Sources()...)
	}
	slices.Sort(indexes)
	return slices.Compact(indexes)
}

func newJSONChange(c diff.Change, v diff.Variant) jsonChange {
	out := jsonChange{
		Action: v.Action, Group: c.Group, Kind: c.Kind, Namespace: c.Namespace.String(), Name: c.Name.String(), Field: c.Field.String(),
		Reordered: v.Reordered, Secret: v.Secret, Equivalent: v.Equivalent, Risk: v.Hazard.String(), Rare: v.Rare, Tenants: append([]string{}, v.Tenants...),
	}
	if !v.Secret {
		out.From, out.To = json.RawMessage(v.From.String()), json.RawMessage(v.To.String())
	}
	texts := []diff.Text{c.Name, c.Field, v.From, v.To}
	if v.Hunks != nil {
		lines := v.Lines()
		for _, line := range lines {
			out.Lines = append(out.Lines, strings.Replace(string(line.Sign), "@", "@@", 1)+line.Text.String())
		}
		if v.From == "" {
			for _, line := range lines {
				texts = append(texts, line.Text)
			}
		}
	}
	// Each tenant's hashes are listed in the order in which <hash> stands in the entry.
	var order []int
	for _, text := range texts {
		text.Fill(func(p diff.Placeholder) string {
			if p.Name == "hash" {
				order = append(order, p.Hash)
			}
			return ""
		})
	}
	if len(order) > 0 {
		out.Hashes = map[string][]string{}
		for _, m := range v.Members {
			hashes := slices.Grow([]string(nil), len(order))
			for _, i := range order {
				hashes = append(hashes, m.Hashes[i])
			}
			out.Hashes[m.Tenant.Name] = hashes
		}
	}
	return out
}
