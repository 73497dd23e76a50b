package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/fleetgen/fleetgen/render/internal/diff"
)

const (
	styleAdded   style = "32"
	styleRemoved style = "31"
	styleField   style = "36"
	styleFaint   style = "2"

	variantsInText = 20
	// A value that is only added or removed is cut to its first lines if it is long.
	longestWhole = 20
	firstLines   = 12
	widestColumn = 48
)

// DiffText writes reports for a terminal. Their diagnostics are left to Text.
func (p Printer) DiffText(w io.Writer, reports ...*diff.Report) error {
	out := bufio.NewWriter(w)
	for i, r := range reports {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintln(out, p.styled(styleMessage, reportTitle(r)))
		if !r.Failed {
			fmt.Fprintln(out, p.styled(styleFaint, Safe("compared with "+r.Baseline)))
		}
		p.writeComparison(out, r)
		if r.Preview != nil {
			if err := p.writePreview(out, r.Preview); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

func (p Printer) writeComparison(out io.Writer, r *diff.Report) {
	for _, note := range r.Notes {
		fmt.Fprintln(out, p.styled(styleWarning, "note:"), Safe(note))
	}
	p.writeAlerts(out, alerts(r, variantsInText))
	for _, s := range sections(r) {
		p.writeSection(out, s, r.Partial)
	}
}

func (p Printer) writeAlerts(out io.Writer, list []alert) {
	width := 0
	for _, a := range list {
		width = max(width, len(a.label))
	}
	for i, a := range list {
		if i == 0 {
			fmt.Fprintln(out)
		}
		accent, what := styleWarning, a.detail
		if a.severe {
			accent = styleError
		}
		if a.kind != "" {
			what = strings.TrimSuffix(a.objects+": "+a.detail, ": ")
		}
		if a.who != "" {
			a.who = " · " + a.who
		}
		fmt.Fprintf(out, "%s  %s%s\n", p.styled(accent, padded(a.label, width)), Safe(what), p.styled(styleFaint, Safe(a.who)))
	}
}

// writeSection cuts no value if whole is set.
func (p Printer) writeSection(out io.Writer, s section, whole bool) {
	action := objectAction(s[0].Change)
	sign := map[diff.Action]string{diff.Added: p.styled(styleAdded, "+"), diff.Removed: p.styled(styleRemoved, "-"), diff.Changed: "~"}[action]
	fmt.Fprintf(out, "\n%s %s · %s%s\n", sign, p.styled(styleMessage, Safe(entryTitle(s[0]).String())), Safe(s[0].Who), p.tagged(s.tags()...))
	if action == diff.Removed {
		return
	}
	for _, e := range s {
		if field := entryField(e); field != "" {
			fmt.Fprintf(out, "  %s\n", p.styled(styleField, Safe(field.String())))
		} else if spansObjects(e) {
			fmt.Fprintf(out, "  %s\n", p.styled(styleFaint, Safe("in "+someObjects(e.Parts))))
		}
		if rows := table(e.Change); rows != nil {
			p.writeTable(out, rows)
		} else {
			p.writeVariants(out, e.Change, whole || e.WithTenant())
		}
		if summary := followerSummary(e); summary != "" {
			fmt.Fprintf(out, "    %s%s\n", p.styled(styleFaint, Safe(summary)), p.tagged(followerRisks(e)...))
		}
	}
}

func (p Printer) tagged(tags ...string) string {
	if len(tags) == 0 {
		return ""
	}
	return "  " + p.styled(styleWarning, "["+Safe(strings.Join(tags, ", "))+"]")
}

func (p Printer) audience(a diff.Audience) string {
	if a.Rare {
		return Safe(a.Who) + p.tagged("rare")
	}
	return Safe(a.Who)
}

func (p Printer) writeTable(out io.Writer, rows []row) {
	shown := ends(len(rows), variantsInText)
	fromWidth, toWidth := 0, 0
	for _, i := range shown {
		if i >= 0 {
			r := &rows[i]
			r.from, r.to = Safe(cmp.Or(r.from, "(none)")), Safe(cmp.Or(r.to, "(none)"))
			fromWidth, toWidth = max(fromWidth, utf8.RuneCountInString(r.from)), max(toWidth, utf8.RuneCountInString(r.to))
		}
	}
	for _, i := range shown {
		if i < 0 {
			p.writeLeftOut(out, fmt.Sprint(len(rows)-variantsInText, " more"))
			continue
		}
		from, to := padded(rows[i].from, min(fromWidth, widestColumn)), padded(rows[i].to, min(toWidth, widestColumn))
		fmt.Fprintf(out, "    %s → %s  %s\n", p.styled(styleRemoved, from), p.styled(styleAdded, to), p.audience(rows[i].Audience))
	}
}

func (p Printer) writeVariants(out io.Writer, c diff.Change, whole bool) {
	for _, i := range ends(len(c.Variants), variantsInText) {
		if i < 0 {
			p.writeLeftOut(out, fmt.Sprint(len(c.Variants)-variantsInText, " more"))
			continue
		}
		v := c.Variants[i]
		lines, relative := variantLines(c, i)
		if relative {
			fmt.Fprintf(out, "    as the first, but in %s\n", p.audience(v.Audience))
		} else if len(c.Variants) > 1 {
			fmt.Fprintf(out, "    in %s\n", p.audience(v.Audience))
		}
		if text := briefRemark(v); text != "" {
			fmt.Fprintf(out, "    %s\n", p.styled(styleFaint, text))
			continue
		}
		leftOut := 0
		if !whole && !relative && v.Action != diff.Changed && len(lines) > longestWhole {
			lines, leftOut = lines[:firstLines], len(lines)-firstLines
		}
		for _, line := range lines {
			accent := cmp.Or(map[byte]style{'-': styleRemoved, '+': styleAdded}[line.Sign], styleFaint)
			fmt.Fprintf(out, "    %s\n", p.styled(accent, signed(line)))
		}
		if leftOut > 0 {
			p.writeLeftOut(out, fmt.Sprint(leftOut, " more lines"))
		}
	}
}

func (p Printer) writeLeftOut(out io.Writer, what string) {
	fmt.Fprintf(out, "    %s\n", p.styled(styleFaint, "... and "+what+"; see --tenant NAME, or --format html"))
}

func padded(text string, width int) string { return fmt.Sprintf("%-*s", width, text) }
