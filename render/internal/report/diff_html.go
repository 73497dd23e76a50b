package report

import (
	_ "embed" // for the page
	"encoding/json"
	"html"
	"io"
	"strconv"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/diff"
)

var (
	//go:embed diff_page.html
	pageHTML string
	//go:embed diff_page.css
	pageCSS string
	//go:embed diff_page.js
	pageScript string
)

// page is what the script draws. It holds each change once, with placeholders,
// and the script fills them in for a tenant, so its size hardly grows with the fleet.
type page struct {
	// ID starts the ID of everything in the page, which keeps a preview's apart.
	ID       string        `json:"id"`
	Headline string        `json:"headline,omitempty"`
	Summary  string        `json:"summary,omitempty"`
	Notes    []string      `json:"notes,omitempty"`
	Findings []pageFinding `json:"findings,omitempty"`
	Risks    []pageRisk    `json:"risks,omitempty"`
	Tenants  []jsonTenant  `json:"tenants,omitempty"`
	Cohorts  []pageCohort  `json:"cohorts,omitempty"`
	Changes  []pageChange  `json:"changes,omitempty"`
	Preview  *page         `json:"preview,omitempty"`
	// Fleets take the place of all else, in a run over several.
	Fleets []*page `json:"fleets,omitempty"`
}

type pageAudience struct {
	Tenants []string `json:"tenants,omitempty"`
	Who     string   `json:"who,omitempty"`
	Rare    bool     `json:"rare,omitempty"`
}

type pageFinding struct {
	Severity diag.Severity `json:"severity"`
	Code     diag.Code     `json:"code"`
	Place    string        `json:"place"`
	Lines    []string      `json:"lines"`
	pageAudience
}

type pageRisk struct {
	Hazard string `json:"hazard"`
	Severe bool   `json:"severe,omitempty"`
	Object string `json:"object"`
	Detail string `json:"detail"`
	// Uncounted replaces a Detail that counts over the fleet, when only some tenants are shown.
	Uncounted string `json:"uncounted,omitempty"`
	pageAudience
}

type pageCohort struct {
	ID       string         `json:"id"`
	Variants map[string]int `json:"variants"` // by the ID of the change
	pageAudience
}

// DiffHTML writes a report as one page that needs no other file.
func DiffHTML(w io.Writer, r *diff.Report) error {
	return writePage(w, newPageWithPreview(r, ""), reportTitle(r))
}

func reportTitle(r *diff.Report) string {
	return Safe(strings.TrimPrefix(r.Fleet+": "+headline(r), ": "))
}

func writePage(w io.Writer, p *page, title string) error {
	data, err := json.Marshal(p) // escapes "<", so no text can end the script element
	if err != nil {
		return err
	}
	_, err = strings.NewReplacer("{{title}}", html.EscapeString(title), "{{style}}", pageCSS, "{{script}}", pageScript, "{{data}}", string(data)).WriteString(w, pageHTML)
	return err
}

func newPageWithPreview(r *diff.Report, id string) *page {
	p := newPage(r, id)
	if !r.Failed {
		p.Summary = Safe("Compared with " + r.Baseline + ".")
	}
	if r.Preview != nil {
		p.Preview = newPage(r.Preview, id+"preview-")
		p.Preview.Headline, p.Preview.Summary = "Preview: "+headline(r.Preview), Safe(previewSummary(r.Preview))
	}
	return p
}

func newPage(r *diff.Report, id string) *page {
	p := &page{ID: id, Notes: safeAll(r.Notes), Risks: pageRisks(r), Tenants: pageTenants(r), Changes: pageChanges(r.Entries, id)}
	for _, d := range r.Diagnostics {
		d = fromRoot(d)
		finding := pageFinding{d.Severity, d.Code, Safe(d.String()), nil, listedAudience(d.Tenants)}
		d.Tenants = nil // the page lists them as links
		finding.Lines = safeLines(summary(d))
		p.Findings = append(p.Findings, finding)
	}
	for i, cohort := range r.Cohorts() {
		variants := map[string]int{}
		for entry, variant := range cohort.Variants {
			variants[p.Changes[entry].ID] = variant
		}
		p.Cohorts = append(p.Cohorts, pageCohort{id + strconv.Itoa(i), variants, newPageAudience(cohort.Audience)})
	}
	return p
}

// pageTenants includes those that errors left out of the comparison, so that the filter finds them.
func pageTenants(r *diff.Report) (tenants []jsonTenant) {
	listed := map[string]bool{}
	for _, t := range r.Tenants {
		listed[t.Name] = true
		tenants = append(tenants, jsonTenant{Safe(t.Name), t.Action, Safe(t.Namespace), Safe(t.Cluster), Safe(t.Wave), t.Restarts})
	}
	for _, d := range r.Diagnostics {
		for _, name := range d.Tenants {
			if !listed[name] {
				listed[name] = true
				tenants = append(tenants, jsonTenant{Name: Safe(name), Action: "not compared"})
			}
		}
	}
	return tenants
}

func pageRisks(r *diff.Report) (risks []pageRisk) {
	uncounted := map[diff.Hazard]string{diff.RemovedTenant: "the tenant's whole output is removed", diff.Restart: "workloads will restart"}
	for _, risk := range r.Alerts {
		risks = append(risks, pageRisk{risk.Hazard.String(), risk.Hazard.Severe(), gapped(riskObject(risk)), gapped(risk.Detail), uncounted[risk.Hazard], newPageAudience(risk.Audience)})
	}
	if added := tenantsThatAre(r, diff.Added); added != nil {
		risks = append(risks, pageRisk{Hazard: "new-tenant", Detail: diag.Plural(len(added), "tenant") + " added", Uncounted: "the tenant is added", pageAudience: listedAudience(added)})
	}
	if outliers := r.Outliers(); len(outliers) > 0 {
		risks = append(risks, pageRisk{Hazard: "rare", Detail: "changes that few other tenants get", pageAudience: listedAudience(outliers)})
	}
	return risks
}

func listedAudience(tenants []string) pageAudience {
	return pageAudience{Tenants: safeAll(tenants), Who: Safe(diag.Some(tenants, tenantsNamed))}
}

func newPageAudience(a diff.Audience) pageAudience {
	return pageAudience{safeAll(a.Tenants), Safe(a.Who), a.Rare}
}

func safeAll(texts []string) []string {
	out := make([]string, len(texts))
	for i, text := range texts {
		out[i] = Safe(text)
	}
	return out
}

// gapped puts each placeholder's name, or a hash's number, between two line
// feeds, of which safe text has none.
func gapped(text diff.Text) string {
	return diff.Text(Safe(string(text))).Fill(func(p diff.Placeholder) string {
		if p.Name == "hash" {
			return "\n" + strconv.Itoa(p.Hash) + "\n"
		}
		return "\n" + p.Name + "\n"
	})
}
