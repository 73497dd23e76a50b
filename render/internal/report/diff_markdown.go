package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/diff"
)

const (
	findingsInMarkdown = 10
	risksInMarkdown    = 8 // of one hazard
	footnoteRoom       = 300
)

// passage is a part of a comment, with a shorter form for when room runs out.
type passage struct {
	full, brief string
	changes     int
}

// DiffMarkdown returns a report as a comment of at most limit bytes, which is
// within the limit however a host counts characters. Detail is dropped from the
// end, where the least risky changes are, and a last line says how much.
func DiffMarkdown(r *diff.Report, limit int) string {
	heading := fmt.Sprintf("### %s: %s\n", prose(strings.TrimSpace("fleetgen "+r.Fleet)), headline(r))
	if !r.Failed {
		heading += fmt.Sprintf("\nCompared with %s.\n", prose(r.Baseline))
	}
	// The real changes come first, but leave a preview up to a third of the room.
	comparison := fitMarkdown(r, heading, limit-len(previewMarkdown(r.Preview, limit/3)))
	return comparison + previewMarkdown(r.Preview, limit-len(comparison))
}

func fitMarkdown(r *diff.Report, heading string, limit int) string {
	var out strings.Builder
	out.WriteString(heading)
	passages := slices.Concat(summaryPassages(r), changePassages(r), warningPassages(r))

	fullSize, briefSize := 0, 0
	for _, p := range passages {
		fullSize, briefSize = fullSize+len(p.full), briefSize+len(p.brief)
	}
	if out.Len()+fullSize > limit {
		limit -= footnoteRoom
	}
	shortened, dropped, droppedAlerts := 0, 0, 0
	inFull, inBrief := true, true
	for _, p := range passages {
		// Room is kept to name the changes to come, but never at the cost of most detail.
		fullSize, briefSize = fullSize-len(p.full), briefSize-len(p.brief)
		inFull = inFull && out.Len()+len(p.full)+min(fullSize, briefSize, limit/3) <= limit
		inBrief = inBrief && (inFull || out.Len()+len(p.brief) <= limit)
		switch {
		case inFull:
			out.WriteString(p.full)
		case inBrief:
			if p.changes > 0 && shortened == 0 {
				out.WriteString("\n#### Further changes\n\n")
			}
			out.WriteString(p.brief)
			shortened += p.changes
		case p.changes == 0:
			droppedAlerts++
		default:
			dropped += p.changes
		}
	}
	out.WriteString(footnote(shortened, dropped, droppedAlerts))
	return out.String()
}

func footnote(shortened, dropped, droppedAlerts int) string {
	var lost []string
	if shortened > 0 {
		lost = append(lost, "the values of "+diag.Plural(shortened, "change"))
	}
	if dropped > 0 {
		lost = append(lost, diag.Plural(dropped, "whole change"))
	}
	if droppedAlerts > 0 {
		lost = append(lost, diag.Plural(droppedAlerts, "line")+" of findings and risks")
	}
	if lost == nil {
		return ""
	}
	return fmt.Sprintf("\n> **Left out to fit, least risky first:** %s. `fleetgen diff --format html` shows everything.\n", diag.Some(lost, len(lost)))
}

func summaryPassages(r *diff.Report) []passage {
	var passages []passage
	add := func(format string, args ...any) {
		text := fmt.Sprintf(format, args...)
		passages = append(passages, passage{full: text, brief: text})
	}
	for _, note := range r.Notes {
		add("\n> **Note:** %s\n", prose(note))
	}
	heading := fmt.Sprintf("\n#### ❌ %s\n\n", diag.Plural(r.Diagnostics.Count(diag.Error), "error"))
	for _, item := range markdownFindings(r.Diagnostics, diag.Error) {
		add("%s%s", heading, item)
		heading = ""
	}
	heading = "\n#### Look at first\n\n"
	for _, a := range alerts(r, risksInMarkdown) {
		add("%s%s", heading, markdownAlert(a))
		heading = ""
	}
	return passages
}

// warningPassages go last and folded: most warnings are older than the pull request.
func warningPassages(r *diff.Report) []passage {
	items := markdownFindings(r.Diagnostics, diag.Warning)
	if items == nil {
		return nil
	}
	count := diag.Plural(r.Diagnostics.Count(diag.Warning), "warning")
	return []passage{{
		full:  fmt.Sprintf("\n<details><summary>⚠️ %s</summary>\n\n%s\n</details>\n", count, strings.Join(items, "")),
		brief: fmt.Sprintf("\n⚠️ %s, left out here: see the job's log.\n", count),
	}}
}

func markdownFindings(findings diag.List, severity diag.Severity) (items []string) {
	for _, d := range findings {
		if d.Severity != severity {
			continue
		}
		if len(items) == findingsInMarkdown {
			return append(items, fmt.Sprintf("- and %d more, which the job's log has\n", findings.Count(severity)-len(items)))
		}
		items = append(items, markdownFinding(fromRoot(d)))
	}
	return items
}

func markdownFinding(d diag.Diagnostic) string {
	text := fmt.Sprintf("- **%s**", d.Code)
	if d.File != "" {
		text += " at " + code(d.String())
	}
	items := []string{text + ": " + prose(d.Message)}
	for _, entry := range details(d) {
		items = append(items, prose(strings.Join(strings.Fields(entry), " ")))
	}
	return strings.Join(items, "\n  - ") + "\n"
}

func markdownAlert(a alert) string {
	text := "- **" + a.label + "**"
	if a.severe {
		text = "- 🔴" + text[1:]
	}
	if a.objects == a.kind+" "+a.name {
		text += " · " + prose(a.kind) + " " + code(a.name)
	} else if a.kind != "" {
		text += " · " + prose(a.objects)
	}
	if from, to, ok := strings.Cut(a.detail, " → "); ok {
		text += " · " + code(from) + " → " + code(to)
	} else if a.detail != "" {
		text += " · " + prose(a.detail)
	}
	if a.who != "" {
		text += " · " + prose(a.who)
	}
	return text + "\n"
}
