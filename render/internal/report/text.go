package report

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
)

// style is the parameters of a terminal's "select graphic rendition" sequence.
type style string

const (
	styleError   style = "1;31"
	styleWarning style = "1;33"
	styleMessage style = "1"
	styleFrame   style = "1;34"
)

func (p Printer) styled(s style, text string) string {
	if !p.Color || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func severityStyle(severity diag.Severity) style {
	if severity == diag.Warning {
		return styleWarning
	}
	return styleError
}

// Text writes findings for a person, with an empty line between two.
func (p Printer) Text(w io.Writer, findings diag.List) error {
	out := bufio.NewWriter(w)
	sources := map[string]*sourceLines{"": newSourceLines(p.Source, findings)}
	for i, d := range findings {
		if i > 0 {
			fmt.Fprintln(out)
		}
		if sources[d.FleetDir] == nil {
			sources[d.FleetDir] = newSourceLines(p.Sources[d.FleetDir], findings)
		}
		p.writeFinding(out, p.forText(d, sources[d.FleetDir].source.FS), sources[d.FleetDir].line(d.Pos))
	}
	return out.Flush()
}

// writeFinding quotes the line, unless it is "".
func (p Printer) writeFinding(out io.Writer, d diag.Diagnostic, line string) {
	accent := severityStyle(d.Severity)
	number := strconv.Itoa(d.Line)
	margin := strings.Repeat(" ", len(number)+1)

	message := safeLines(d.Message)
	fmt.Fprintf(out, "%s%s\n", p.styled(accent, fmt.Sprintf("%s[%s]", d.Severity, d.Code)), p.styled(styleMessage, ": "+message[0]))
	writeIndented(out, margin+"   ", message[1:])

	if d.File != "" {
		fmt.Fprintf(out, "%s%s %s\n", margin, p.styled(styleFrame, "-->"), Safe(d.String()))
	}
	if line != "" {
		shown, caret := excerpt(line, d.Column)
		bar := p.styled(styleFrame, "|")
		fmt.Fprintf(out, "%s %s\n", margin, bar)
		fmt.Fprintf(out, " %s %s %s\n", p.styled(styleFrame, number), bar, shown)
		if d.Column > 0 {
			fmt.Fprintf(out, "%s %s %s%s\n", margin, bar, strings.Repeat(" ", caret), p.styled(accent, "^"))
		}
	}
	for _, entry := range details(d) {
		lines := safeLines(entry)
		fmt.Fprintf(out, "%s %s %s\n", margin, p.styled(styleFrame, "="), lines[0])
		writeIndented(out, margin+"   ", lines[1:])
	}
}

// writeIndented adds no frame, so that a suggested snippet can be pasted.
func writeIndented(out io.Writer, indent string, lines []string) {
	for _, line := range lines {
		fmt.Fprintln(out, strings.TrimRight(indent+line, " "))
	}
}
