package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
)

// GitHub writes findings as workflow commands, which GitHub Actions shows
// beside the lines of a pull request.
func (p Printer) GitHub(w io.Writer, findings diag.List) error {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	out := bufio.NewWriter(w)
	for _, d := range annotationOrder(findings) {
		d = fromRoot(d)
		fmt.Fprintf(out, "::%s ", d.Severity)
		if d.File != "" {
			fmt.Fprintf(out, "file=%s,%s", property.Replace(Safe(p.inRepository(d.File))), lineAndColumn(d.Pos, "line=%d,", "col=%d,"))
			// The log, where all but the first few are read, shows no properties.
			d.Message = d.String() + ": " + d.Message
		}
		fmt.Fprintf(out, "title=%s::%s\n", strings.TrimSpace("fleetgen "+string(d.Code)), data.Replace(safeSummary(d)))
	}
	return out.Flush()
}

// Azure writes findings as the logging commands of Azure Pipelines.
func (p Printer) Azure(w io.Writer, findings diag.List) error {
	data := strings.NewReplacer("%", "%AZP25", "\n", "%0A")
	property := strings.NewReplacer("%", "%AZP25", ";", "%3B", "]", "%5D")
	out := bufio.NewWriter(w)
	for _, d := range annotationOrder(findings) {
		d = fromRoot(d)
		fmt.Fprintf(out, "##vso[task.logissue type=%s;", d.Severity)
		if d.File != "" {
			fmt.Fprintf(out, "sourcepath=%s;%s", property.Replace(Safe(p.inRepository(d.File))), lineAndColumn(d.Pos, "linenumber=%d;", "columnnumber=%d;"))
		}
		if d.Code != "" {
			fmt.Fprintf(out, "code=%s;", d.Code)
		}
		fmt.Fprintf(out, "]%s\n", data.Replace(safeSummary(d)))
	}
	return out.Flush()
}

func safeSummary(d diag.Diagnostic) string { return strings.Join(safeLines(summary(d)), "\n") }

func lineAndColumn(pos diag.Pos, lineFormat, columnFormat string) string {
	switch {
	case pos.Line == 0:
		return ""
	case pos.Column == 0:
		return fmt.Sprintf(lineFormat, pos.Line)
	}
	return fmt.Sprintf(lineFormat+columnFormat, pos.Line, pos.Column)
}

// Both hosts show a step's first ten errors and first ten warnings, and leave
// the rest in its log.
const annotationsShown = 10

// annotationOrder makes the most of the annotations that are shown. Where there
// are too many, the codes take turns, and the last one shown counts the rest.
func annotationOrder(findings diag.List) diag.List {
	var ordered diag.List
	for _, severity := range []diag.Severity{diag.Error, diag.Warning} {
		same := slices.DeleteFunc(slices.Clone(findings), func(d diag.Diagnostic) bool { return d.Severity != severity })
		if len(same) > annotationsShown {
			same = codesInTurn(same)
			same = slices.Insert(same, annotationsShown-1, countOf(same[annotationsShown-1:]))
		}
		ordered = append(ordered, same...)
	}
	return ordered
}

// codesInTurn puts the first finding of every code before the second of any.
func codesInTurn(findings diag.List) diag.List {
	var rounds []diag.List
	turns := map[diag.Code]int{}
	for _, d := range findings {
		if turns[d.Code] == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[turns[d.Code]] = append(rounds[turns[d.Code]], d)
		turns[d.Code]++
	}
	return slices.Concat(rounds...)
}

func countOf(rest diag.List) diag.Diagnostic {
	counts := map[diag.Code]int{}
	for _, d := range rest {
		counts[d.Code]++
	}
	var parts []string
	for _, code := range slices.SortedFunc(maps.Keys(counts), func(a, b diag.Code) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	}) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[code], code))
	}
	severity := rest[0].Severity
	return diag.Diagnostic{
		Severity: severity,
		Message:  fmt.Sprintf("%d more %ss are in this step's log: %s", len(rest), severity, strings.Join(parts, ", ")),
	}
}
