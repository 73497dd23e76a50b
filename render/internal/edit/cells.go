package edit

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/describe"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

func (e *editor) setCell(t *fleet.Tenant, l *layer, r row, a Assignment, separator rune) {
	accepted, known := scalarTypes(e.typeOf(a.Path)), len(e.findings)
	switch {
	case formulaError.MatchString(a.Text):
		e.findings = append(e.findings, r.refuse("the cell for %s is %s, the error of a spreadsheet's formula", a.Path, a.Text).
			WithHint(`correct the formula; if this text is meant, type it in quotes: "%s"`, a.Text))
	case separator == ';' && !accepted.String && thousandsPoint.MatchString(a.Text):
		e.findings = append(e.findings, r.refuse("%s is ambiguous: in a file with semicolons, the point in %s may separate thousands", a.Path, a.Text).
			WithHint("write a whole number without a separator, and a fraction with more or fewer than three decimals"))
	default:
		e.set(t, l, Assignment{a.Path, e.asChoice(a.Path, cellText(a.Text, accepted))})
	}
	for i := known; i < len(e.findings); i++ {
		if e.findings[i].File == "" {
			e.findings[i].Pos, e.findings[i].HideLine = r.pos, true
		}
	}
}

var (
	// "fleetgen list" puts an apostrophe before a cell that a spreadsheet would take for a formula.
	guardedFormula = regexp.MustCompile(`(?s)^'[ ']*[-=+@]`)
	singleQuoted   = regexp.MustCompile(`^'(?:[^']|'')*'$`)
	// Each language has its own words: #REF! is #BEZUG! in German, and #N/A is #NV.
	formulaError = regexp.MustCompile(`^(?:#(?:N/[ABD]|NV|[¡¿]?\p{Lu}[\p{Lu}./0]+[!?])|Err:5\d\d)$`)
	// With three digits after it, a comma may also separate thousands.
	decimalComma   = regexp.MustCompile(`^-?(?:0,\d+|\d+,(?:\d\d?|\d{4,}))$`)
	thousandsPoint = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}$`)
	wholeWithPoint = regexp.MustCompile(`^(-?\d+)[.,]00?$`)
)

// cellText undoes what a spreadsheet does to a value.
func cellText(cell string, accepted node.Types) string {
	if whole := wholeWithPoint.FindStringSubmatch(cell); whole != nil && !accepted.Float && !accepted.String {
		return whole[1]
	}
	if decimalComma.MatchString(cell) && accepted.Float && !accepted.String {
		return strings.Replace(cell, ",", ".", 1)
	}
	if guardedFormula.MatchString(cell) && !singleQuoted.MatchString(cell) {
		return cell[1:]
	}
	return cell
}

// asChoice gives a cell the letter case of the wave, or of the schema's choice, that it names.
func (e *editor) asChoice(at fieldpath.Path, cell string) string {
	var choices []string
	if at.Equal(fieldpath.Of("wave")) {
		for _, wave := range e.fleet.Waves {
			choices = append(choices, wave.Name)
		}
	} else if t := e.typeOf(at); t != nil {
		for _, form := range t.Forms {
			if form.Kind == describe.String && form.Only == nil {
				return cell // any text will do
			} else if form.Kind == describe.String {
				choices = append(choices, fmt.Sprint(*form.Only))
			}
		}
	}
	if found := spellings(cell, choices); len(found) == 1 {
		return found[0]
	}
	return cell
}
