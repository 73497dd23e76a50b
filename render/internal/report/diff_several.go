package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/diff"
)

// leastRoom is enough for a fleet's heading, and for the line that says what was left out.
const leastRoom = 1000

// DiffsMarkdown returns the reports of several fleets as one comment of at most limit
// bytes. Fleets with errors come first, and those with no change last.
func DiffsMarkdown(reports []*diff.Report, limit int) string {
	rank := func(r *diff.Report) int {
		return slices.Index([]bool{r.Diagnostics.HasErrors(), r.Files > 0 || r.Preview != nil, true}, true)
	}
	reports = slices.SortedStableFunc(slices.Values(reports), func(a, b *diff.Report) int { return cmp.Compare(rank(a), rank(b)) })
	rest := ""
	if fit := limit/leastRoom - 1; len(reports) > fit {
		rest = fmt.Sprintf("\n> **Left out to fit:** %s. `fleetgen diff --format html` shows everything.\n", diag.Plural(len(reports)-fit, "more fleet"))
		reports = reports[:fit]
	}
	// The shortest take what they need, and the others share what is left.
	sections, order := make([]string, len(reports)), make([]int, len(reports))
	for i, r := range reports {
		sections[i], order[i] = DiffMarkdown(r, limit), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(sections[a]), len(sections[b])) })
	room := limit - len(rest) - (len(reports) - 1)
	for done, i := range order {
		if share := room / (len(order) - done); len(sections[i]) > share {
			sections[i] = DiffMarkdown(reports[i], share)
		}
		room -= len(sections[i])
	}
	return strings.Join(sections, "\n") + rest
}

// DiffsJSON writes the reports of several fleets as one object, with the findings of all beside them.
func DiffsJSON(w io.Writer, reports []*diff.Report) error {
	out := struct {
		Fleets      []jsonDiff `json:"fleets"`
		Diagnostics diag.List  `json:"diagnostics"`
	}{[]jsonDiff{}, diag.List{}}
	for _, r := range reports {
		if out.Diagnostics = append(out.Diagnostics, r.Diagnostics...); r.Dir != "" {
			out.Fleets = append(out.Fleets, newJSONDiff(r))
		}
	}
	return WriteJSON(w, out)
}

// DiffsHTML writes the reports of several fleets as one page.
func DiffsHTML(w io.Writer, reports []*diff.Report) error {
	var all page
	for i, r := range reports {
		p := newPageWithPreview(r, fmt.Sprintf("fleet%d-", i))
		p.Headline = reportTitle(r)
		all.Fleets = append(all.Fleets, p)
	}
	return writePage(w, &all, "Changes in "+diag.Plural(len(reports), "fleet"))
}
