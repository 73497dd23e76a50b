package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/plan"
)

const (
	// longestValue is how much of a value a list of all settings shows.
	longestValue = 60
	// widestSetting keeps one long line from pushing every source to the right.
	widestSetting = 56
)

// explainRow is a line of text, and where it comes from.
type explainRow struct {
	text, source string
	style        style
}

// ExplainText writes one tenant's settings. Unless whole, long values are cut short.
func (p Printer) ExplainText(w io.Writer, explanation *plan.Explanation, whole bool) error {
	var rows []explainRow
	for _, setting := range explanation.Settings {
		rows = append(rows, explainRow{text: setting.Path + ": " + shownValue(setting.Shown, whole)})
		for _, source := range setting.Sources {
			row := explainRow{source: p.sourcePlace(source), style: styleFaint}
			switch value := shownValue(source.Shown, whole); {
			case source.Effect == plan.Sets:
				rows[len(rows)-1].source = row.source
				continue
			case source.Effect == plan.Adds:
				row.text, row.style = "  has "+value, ""
			case source.Effect == plan.Contributes:
				row.text, row.style = "  in part from "+value, ""
			case source.Effect == plan.Removes:
				row.text = "  cleared"
			case source.Effect == plan.Overridden:
				row.text = "  instead of " + value
			case source.Shown == plan.Shown{}:
				row.text = "  on other releases cleared"
			default:
				row.text = "  on other releases " + value
			}
			rows = append(rows, row)
		}
	}
	return p.writeRows(w, rows)
}

func (p Printer) writeRows(w io.Writer, rows []explainRow) error {
	width := 0
	for i := range rows {
		rows[i].text = Safe(rows[i].text)
		if n := utf8.RuneCountInString(rows[i].text); n <= widestSetting && rows[i].source != "" {
			width = max(width, n)
		}
	}
	out := bufio.NewWriter(w)
	for _, row := range rows {
		line := row.text
		if row.source != "" {
			line = fmt.Sprintf("%-*s  %s", width, row.text, Safe(row.source))
		}
		if row.style != "" {
			line = p.styled(row.style, line)
		}
		fmt.Fprintln(out, line)
	}
	return out.Flush()
}

func shownValue(shown plan.Shown, whole bool) string {
	switch {
	case shown.Hidden:
		return "(hidden)"
	case shown.LeftToApp:
		return "(left to the app)"
	case shown.Value == nil:
		return "(not set)"
	}
	text := compactJSON(*shown.Value)
	if !whole && utf8.RuneCountInString(text) > longestValue {
		return string([]rune(text)[:longestValue-3]) + "..."
	}
	return text
}

// compactJSON is for plain data, which always encodes.
func compactJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n")
}

func (p Printer) sourcePlace(source plan.Source) string {
	if source.File != "" {
		source.File = p.FromHere(source.File)
	}
	place := diag.Pos{File: source.File, Line: source.Line}.String()
	switch {
	case source.As != "":
		return strings.TrimSpace(place + " (" + string(source.From) + ", as " + source.As + ")")
	case source.When != "":
		return place + " (when " + source.When + ")"
	case source.From == plan.FromLayer:
		return place
	}
	return strings.TrimSpace(place + " (" + string(source.From) + ")")
}
